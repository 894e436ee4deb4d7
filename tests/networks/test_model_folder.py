import filecmp
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from indexer.errors import PrintroomError
from indexer.features.networks import DINO, NETWORKS, SIGLIP, prepare
from indexer.features.networks.devices import checked
from indexer.features.networks.preparation import unprepared
from indexer.features.networks.sessions import model_folder
from mappings.vectors import to_unit
from printroom import Collection
from tests.drawing import save
from tests.networks.reference import FILE, PICTURES

ORIGINALS, TOKENISER = [*SIGLIP.originals, *DINO.originals], SIGLIP.tokeniser
CONVERTED = [*SIGLIP.files, *DINO.files]

# The hub's client reads its address once, on import, so each preparation gets a process of its own.
PREPARE = """
import json, sys
from indexer.errors import PrintroomError
from indexer.features.networks import prepare, NETWORKS
try:
    prepare(NETWORKS, None, lambda *report: print(json.dumps(report), flush=True))
except PrintroomError as error:
    sys.exit(str(error))
print(json.dumps(sorted({"onnx", "onnxruntime", "huggingface_hub"} & set(sys.modules))))
"""


@pytest.fixture
def start(tmp_path):
    """Starts preparing a folder, with no hub to be reached unless the port of one is given."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        def starting(folder, port=None, **more):
            endpoint = f"http://127.0.0.1:{port or closed.getsockname()[1]}"
            hub = {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path / "hub"), "NO_PROXY": "127.0.0.1"}
            environment = os.environ | hub | more | {"PRINTROOM_MODELS": str(folder)}
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            return subprocess.Popen([sys.executable, "-c", PREPARE], env=environment, text=True, **pipes)

        yield starting


def finish(process):
    output, complaint = process.communicate()
    return [json.loads(line) for line in output.splitlines()], complaint


def test_a_named_folder_outranks_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PRINTROOM_MODELS", str(tmp_path / "usual"))
    assert (model_folder(None), model_folder(tmp_path)) == (tmp_path / "usual", tmp_path)


def test_copied_models_need_no_network_and_no_heavy_library(models, tmp_path, start):
    copy = shutil.copytree(models, tmp_path / "copy")
    assert finish(start(copy)) == ([[]], "")
    assert np.array_equal(SIGLIP.embed_texts(["a ship"], copy), SIGLIP.embed_texts(["a ship"]))
    shutil.rmtree(copy)


def test_originals_are_converted_offline_once_despite_a_kill_and_a_race(models, tmp_path, start):
    folder = tmp_path / "models"
    for original in ORIGINALS:
        original.within(folder).parent.mkdir(parents=True, exist_ok=True)
        cached = hf_hub_download(original.repository, original.name, revision=original.revision)
        original.within(folder).symlink_to(cached)
    with start(folder) as killed:
        assert ["Converting the models", 1, 5] in map(json.loads, killed.stdout)
        killed.kill()
    assert unprepared(NETWORKS, folder)

    results = [finish(racer) for racer in [start(folder), start(folder)]]
    assert [complaint for _, complaint in results] == ["", ""]
    assert sum(["Converting the models", 5, 5] in reports for reports, _ in results) == 1
    assert all(filecmp.cmp(folder / name, models / name, shallow=False) for name in CONVERTED)
    assert all(original.within(folder).exists() for original in ORIGINALS)
    assert not (folder / ".preparing").exists()
    shutil.rmtree(folder)


def test_a_failed_download_names_both_ways_out_in_one_line(tmp_path, start):
    reports, complaint = finish(start(tmp_path))
    assert reports[0] == ["Downloading the models (1.6 GB, once)", 0, 1_593_291_867]
    assert complaint.startswith("Cannot download") and complaint.count("\n") == 1
    assert "--no-models" in complaint and "--model-folder" in complaint


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_socks_proxy_is_used_or_named(tmp_path, start, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        _, complaint = finish(start(tmp_path, ALL_PROXY=proxy, NO_PROXY=""))
    assert complaint.startswith("Cannot download") and complaint.count("\n") == 1


def test_a_hub_that_asks_for_a_pause_is_asked_again(tmp_path, start):
    statuses = [429, 429]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(statuses.pop() if statuses else 404)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        _, complaint = finish(start(tmp_path, server.server_port))
        server.shutdown()
    assert "404" in complaint and complaint.count("\n") == 1


def test_a_damaged_download_is_refused_and_not_kept(tmp_path, start):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("X-Repo-Commit", TOKENISER.revision)
            self.send_header("ETag", TOKENISER.sha256)
            self.send_header("Content-Length", TOKENISER.size)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(bytes(TOKENISER.size))

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        reports, complaint = finish(start(tmp_path, server.server_port))
        server.shutdown()
    assert reports[-1][1] == TOKENISER.size
    assert "arrived damaged" in complaint and complaint.count("\n") == 1
    assert not list(tmp_path.rglob(TOKENISER.name))


def test_an_original_of_another_revision_is_named_and_left_alone(tmp_path):
    path = DINO.weights.within(tmp_path)
    path.parent.mkdir()
    path.write_text("a pointer, not the weights")
    with pytest.raises(PrintroomError, match=DINO.weights.revision):
        prepare(NETWORKS, tmp_path)
    assert path.exists()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PrintroomError, match=r"Cannot prepare the models in .*file.*--model-folder"):
        prepare(NETWORKS, tmp_path / "file")


def test_reading_never_downloads(tmp_path):
    with pytest.raises(PrintroomError, match="lacks the models"):
        SIGLIP.embed_texts(["a ship"], tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damaged", DINO.files[:2])
def test_a_copy_cut_short_is_named(models, tmp_path, damaged):
    for name in CONVERTED:
        if not name.startswith("siglip"):
            shutil.copyfile(models / name, tmp_path / name)
    os.truncate(tmp_path / damaged, 5000)
    with pytest.raises(PrintroomError, match=r"dinov2.* cannot be read"):
        DINO.embed_image(np.zeros((8, 8, 3), np.uint8), tmp_path)


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """The GPU's graphs, to be run on the processor, in a folder that has the 8-bit ones too."""
    folder, networks = tmp_path_factory.mktemp("halves"), [replace(network, half=True) for network in NETWORKS]
    for original in ORIGINALS:
        original.within(folder).parent.mkdir(exist_ok=True)
        original.within(folder).symlink_to(
            hf_hub_download(original.repository, original.name, revision=original.revision)
        )
    prepare(networks, folder)
    yield folder, networks
    shutil.rmtree(folder)


@pytest.mark.xdist_group("halves")
def test_the_graphs_for_a_gpu_agree_with_pytorch_in_a_batch(halves):
    folder, networks = halves
    with np.load(FILE) as reference:
        for network, name in zip(networks, ("subject", "structure"), strict=True):
            found = checked(network, folder).embed_images(list(map(np.asarray, PICTURES.values())), folder)
            assert np.vecdot(to_unit(np.array([one.vector for one in found])), to_unit(reference[name])).min() > 0.999


@pytest.mark.xdist_group("halves")
def test_a_gpu_that_computes_wrongly_is_refused(halves, tmp_path):
    folder, (_, dino) = halves
    for name in dino.files:
        shutil.copy(folder / name, tmp_path)
    weights = tmp_path / f"{dino.graph}.weights"
    weights.write_bytes(bytes(weights.stat().st_size))
    with pytest.raises(PrintroomError, match="differ from the processor's"):
        checked(dino, tmp_path)


@pytest.mark.parametrize(("device", "message"), [("cuda", "onnxruntime-gpu"), ("tpu", "Choose cpu or cuda")])
def test_a_device_that_is_not_there_is_refused_before_any_work(tmp_path, device, message):
    with pytest.raises(PrintroomError, match=message):
        Collection(tmp_path / "collection").index(save(tmp_path / "one.png", "rings", 0), device=device)
