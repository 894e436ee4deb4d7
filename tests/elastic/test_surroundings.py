"""What may stand between printroom and the server, and what a server may be short of."""

import http.client
import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from indexer.errors import ServerError
from indexer.store.elastic import indices

SHARD_SETTINGS = ("number_of_shards", "number_of_replicas", "auto_expand_replicas")


@contextmanager
def proxy(target, refusal=lambda method, body: None, tls=None):
    """Passes requests on to the real server, but for those to which `refusal` gives a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if not (answer := refusal(self.command, body)):
                onward = http.client.HTTPConnection(target.removeprefix("http://"))
                onward.request(self.command, self.path, body or None, dict(self.headers))
                answer = (response := onward.getresponse()).status, response.read()
            self.send_response(answer[0])
            self.send_header("Content-Type", "application/json" if answer[1].startswith(b"{") else "text/html")
            self.send_header("X-Elastic-Product", "Elasticsearch")
            self.end_headers()
            self.wfile.write(answer[1])

        do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_request_that_a_proxy_finds_too_large_is_split(unsent):
    with proxy(unsent.url, lambda _, body: body.count(b"\n") > 6 and (413, b"<html>Too large</html>")) as url:
        assert unsent.index(elasticsearch=url).sent == unsent.total() == 12
    with (
        proxy(unsent.url, lambda _, body: b"\n" in body and (413, b"")) as url,
        pytest.raises(ServerError, match="413"),
    ):
        unsent.index(elasticsearch=url, rebuild=True)


def test_settings_that_serverless_refuses_are_left_out(unsent):
    def serverless(method, body):
        if method == "PUT" and (named := [f"index.{name}" for name in SHARD_SETTINGS if name.encode() in body]):
            reason = f"Settings [{','.join(named)}] are not available when running in serverless mode"
            return 400, json.dumps({"error": {"type": "illegal_argument_exception", "reason": reason}}).encode()
        return None

    with proxy(unsent.url, serverless) as url:
        assert unsent.index(elasticsearch=url).sent == unsent.total() == 12


def test_a_shard_that_finds_no_place_is_told_of_soon(unsent, monkeypatch):
    monkeypatch.setattr(indices, "SHARDS_TIMEOUT", "100ms")
    monkeypatch.setattr(indices, "ALLOCATION_SECONDS", 1)
    unsent.client.cluster.put_settings(transient={"cluster.routing.allocation.enable": "none"})
    try:
        with pytest.raises(ServerError, match="free some space"):
            unsent.index()
    finally:
        unsent.client.cluster.put_settings(transient={"cluster.routing.allocation.enable": None})
    assert unsent.indices() == []


def test_an_authority_without_a_key_usage_is_trusted_and_a_refusal_gives_its_reason(unsent, tmp_path, monkeypatch):
    def certify(name, *more):
        key = "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"
        command = "openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.pem", *more
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    certify("ca")
    certify("node", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "node.pem", tmp_path / "node.key")
    with proxy(unsent.url, tls=tls) as url:
        with pytest.raises(ServerError, match="unable to get local issuer"):
            unsent.index(elasticsearch=url)
        monkeypatch.setenv("ELASTICSEARCH_CA_CERTS", str(tmp_path / "ca.pem"))
        assert unsent.index(elasticsearch=url).sent == 12
