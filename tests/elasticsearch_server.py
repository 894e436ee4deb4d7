"""A real Elasticsearch for tests and benchmarks: fetched once with Maven, then started in a folder of its own.

`python -m tests.elasticsearch_server [PORT]` keeps one running, to be named in PRINTROOM_TEST_ELASTICSEARCH.
"""

import hashlib
import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from base64 import b64encode
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from elasticsearch import Elasticsearch
from filelock import FileLock

VERSION = "8.19.21"
ARTIFACT = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{VERSION}:zip"
SHA256 = "215d5f3dbf0609a149f6218a9e47b6ae2df34ebbff3c5754e35f15a5e5393c8a"
OLDEST_JAVA = 17
TIMEOUT_SECONDS = 180  # seconds that a start may take on a busy machine
ADMINISTRATOR = "administrator"

# Elasticsearch refuses to run as root, so root runs it as nobody, who cannot see into root's folders.
AS_ROOT = os.geteuid() == 0
CACHE = Path("/var/tmp/printroom-elasticsearch") if AS_ROOT else Path.home() / ".cache/printroom/elasticsearch"
RUN_AS = {"user": "nobody", "extra_groups": []} if AS_ROOT else {}


def newest_java():
    """The home of the newest Java installed: 17 works, but later ones compare vectors much faster."""
    homes = [*Path("/usr/lib/jvm").glob("*"), *Path("/Library/Java/JavaVirtualMachines").glob("*/Contents/Home")]
    homes += [Path(os.environ[name]) for name in ("ES_JAVA_HOME", "JAVA_HOME") if name in os.environ]
    if java := shutil.which("java"):
        homes.append(Path(java).resolve().parent.parent)
    versions = {
        home: int(re.search(r'JAVA_VERSION="(\d+)', (home / "release").read_text())[1])
        for home in homes
        if (home / "release").is_file() and (home / "bin/java").is_file()
    }
    if max(versions.values(), default=0) < OLDEST_JAVA:
        raise RuntimeError(f"Install Java {OLDEST_JAVA} or later, or name a server in PRINTROOM_TEST_ELASTICSEARCH.")
    return max(versions, key=versions.get)


def distribution():
    """The unpacked server, fetched and checked on first use."""
    CACHE.mkdir(parents=True, exist_ok=True)
    if CACHE.lstat().st_uid != os.geteuid():
        raise RuntimeError(f"{CACHE} belongs to another user, so nothing in it is run. Delete it.")
    CACHE.chmod(0o755)
    home = CACHE / f"elasticsearch-{VERSION}"
    with FileLock(CACHE / "lock"):
        if not home.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                _unpack(_fetch(Path(scratch)), Path(scratch))
                (Path(scratch) / home.name).rename(home)
    return home


def _fetch(folder):
    if not shutil.which("mvn"):
        raise RuntimeError("Install Maven, or name a server in PRINTROOM_TEST_ELASTICSEARCH.")
    command = ["mvn", "-q", "-B", "dependency:copy", f"-DoutputDirectory={folder}", f"-Dartifact={ARTIFACT}"]
    subprocess.run(command, cwd=folder, check=True)
    archive = folder / f"elasticsearch-{VERSION}.zip"
    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
            raise RuntimeError(f"{ARTIFACT} does not have the expected checksum.")
    return archive


def _unpack(archive, folder):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    for path in folder.rglob("*"):  # zipfile keeps no permissions
        path.chmod(0o755 if path.is_dir() or path.parent.name in ("bin", "tools") else 0o644)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Node:
    """One server. It keeps its address and its data when stopped and started again."""

    def __init__(self, folder, port, password, accounts, java_options, settings):
        self.home, self.folder, self.password = distribution(), folder, password
        self.url = f"{'https' if password else 'http'}://127.0.0.1:{port}"
        self.certificate = folder / "config/instance/instance.crt" if password else None
        self._process, self._log = None, folder / "logs/console.log"
        self._environment = {
            "PATH": os.environ["PATH"],
            "ES_JAVA_HOME": str(newest_java()),
            "ES_PATH_CONF": str(folder / "config"),
            "ES_TMPDIR": str(folder / "tmp"),
            "ES_JAVA_OPTS": java_options,
        }
        self._settings = {
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            "xpack.security.enabled": "false",
        }
        shutil.copytree(self.home / "config", folder / "config")
        for name in ("data", "logs", "tmp"):
            (folder / name).mkdir()
        if AS_ROOT:
            for path in (folder, *folder.rglob("*")):
                shutil.chown(path, "nobody")
        if password:
            self._secure(accounts)
        self._settings |= settings

    def _tool(self, name, *arguments):
        command = [self.home / "bin" / name, *arguments]
        subprocess.run(command, cwd=self.folder, env=self._environment, check=True, **RUN_AS)

    def _secure(self, accounts):
        archive = self.folder / "tmp/certificate.zip"
        options = ("--silent", "--self-signed", "--pem", "--ip", "127.0.0.1", "--out", archive)
        self._tool("elasticsearch-certutil", "cert", *options)
        _unpack(archive, self.folder / "tmp/certificate")
        (self.folder / "tmp/certificate/instance").rename(self.certificate.parent)
        # This distribution cannot keep users and roles in an index, so they go in files. JSON is YAML too.
        roles = [f"{user}: {json.dumps(role)}\n" for user, role in accounts.items()]
        (self.folder / "config/roles.yml").write_text("".join(roles))
        for user, role in [(ADMINISTRATOR, "superuser"), *zip(accounts, accounts, strict=True)]:
            self._tool("elasticsearch-users", "useradd", user, "-p", self.password, "-r", role)
        self._settings |= {
            "xpack.security.enabled": "true",
            "xpack.security.autoconfiguration.enabled": "false",
            "xpack.security.http.ssl.enabled": "true",
            "xpack.security.http.ssl.certificate": self.certificate,
            "xpack.security.http.ssl.key": self.certificate.with_suffix(".key"),
        }

    @property
    def running(self):
        return self._process is not None

    def start(self):
        """Returns once every index can be searched."""
        self.launch()
        self.await_ready()

    def launch(self):
        options = [f"-E{name}={value}" for name, value in self._settings.items() if value is not None]
        with self._log.open("ab") as output:
            self._process = subprocess.Popen(
                [self.home / "bin/elasticsearch", *options],
                cwd=self.folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,  # the launcher forks the server, and both must be stopped
                **RUN_AS,
            )

    def await_ready(self):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self._ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"Elasticsearch did not start:\n{self._log.read_text()[-3000:]}")
            time.sleep(0.2)

    def _ready(self):
        request = urllib.request.Request(f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=2s")
        if self.password:
            request.add_header(
                "Authorization", "Basic " + b64encode(f"{ADMINISTRATOR}:{self.password}".encode()).decode()
            )
        context = ssl.create_default_context(cafile=self.certificate)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # certutil's certificates lack extensions that this asks for
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        try:
            with direct.open(request, timeout=5):
                return True
        except OSError:
            return False

    def stop(self):
        """Kills the server, as a power cut would."""
        if self._process is None:
            return
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process = None
        while self._listening():
            time.sleep(0.05)

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._settings["http.port"])) == 0


@contextmanager
def running_server(port=None, password=None, accounts=None, heap="512m", settings=None):
    """With a `password`, the server speaks TLS under `.certificate`, and ADMINISTRATOR may do anything.

    `accounts` gives further users, who share that password, each with a role's definition.
    `settings` are added to the node's own, and None takes one away.
    """
    distribution()
    with tempfile.TemporaryDirectory(prefix="node-", dir=CACHE) as folder:
        node = Node(
            Path(folder), port or free_port(), password, accounts or {}, f"-Xms{heap} -Xmx{heap}", settings or {}
        )
        try:
            node.start()
            yield node
        finally:
            node.stop()


class Cluster:
    """Nodes that all hold data and may all be elected, so that three go on without any one."""

    def __init__(self, nodes):
        self.nodes, self.urls = nodes, [node.url for node in nodes]

    def ask(self, path):
        with Elasticsearch(self.urls, request_timeout=TIMEOUT_SECONDS + 10) as client:
            return client.perform_request("GET", path).body

    def master(self):
        name = self.ask("/_cat/master?format=json")[0]["node"]
        return self.nodes[int(name)]

    def mend(self):
        """Starts the nodes that are not running, and returns when every shard has its replicas."""
        stopped = [node for node in self.nodes if not node.running]
        for node in stopped:
            node.launch()
        for node in stopped:
            node.await_ready()
        whole = f"wait_for_nodes={len(self.nodes)}&wait_for_status=green&wait_for_no_relocating_shards"
        self.ask(f"/_cluster/health?{whole}&timeout={TIMEOUT_SECONDS}s")


@contextmanager
def running_cluster(size=3):
    """Java's optimising compiler is off: on a few cores, it would take up most of so short a life."""
    distribution()
    java_options = "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"
    ports = [free_port() for _ in range(size)]
    shared = {
        "discovery.type": None,
        "discovery.seed_hosts": ",".join(f"127.0.0.1:{port}" for port in ports),
        "cluster.initial_master_nodes": ",".join(map(str, range(size))),
    }
    with ExitStack() as stack:
        nodes = []
        for name, port in enumerate(ports):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="node-", dir=CACHE)))
            nodes.append(
                Node(folder, free_port(), None, {}, java_options, shared | {"node.name": name, "transport.port": port})
            )
            stack.callback(nodes[-1].stop)
        cluster = Cluster(nodes)
        cluster.mend()
        yield cluster


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_server(*map(int, sys.argv[1:]), heap="1g") as server:
        sys.stderr.write(f"Listening at {server.url}. Ctrl-C stops it.\n")
        signal.pause()
