from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from indexer.features.networks import DINO, SIGLIP, sessions
from indexer.features.networks.graph import Affine, Graph
from tests.networks.reference import FILE, PICTURES, TEXTS, WIDE_GRID

pytestmark = pytest.mark.usefixtures("models")
RINGS = np.asarray(PICTURES["rings"])
with np.load(FILE) as stored:
    REFERENCE = {name: vectors.astype(float) for name, vectors in stored.items()}


def cosines(first, second):
    return np.vecdot(first, second) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)


@pytest.mark.parametrize(
    ("see", "name", "shape"),
    [(SIGLIP.embed_image, "subject", (14, 14, 768)), (DINO.embed_image, "structure", (16, 16, 384))],
)
def test_pictures_agree_with_pytorch_even_when_blank(see, name, shape):
    for picture, expected in zip(PICTURES.values(), REFERENCE[name], strict=True):
        vector, patches, _ = see(np.asarray(picture))
        assert (vector.dtype, patches.dtype, patches.shape) == (np.float32, np.float32, shape)
        assert cosines(vector, expected) > 0.99
        assert np.linalg.norm(vector) == pytest.approx(np.linalg.norm(expected), rel=0.03)


def test_patches_lie_where_pytorch_puts_them_on_any_grid():
    assert cosines(DINO.embed_image(RINGS, grid=WIDE_GRID).patches, REFERENCE["wide_patches"]).min() > 0.99
    assert np.median(cosines(SIGLIP.embed_image(RINGS).patches[3], REFERENCE["subject_row"])) > 0.99


def test_a_single_pixel_and_a_mirrored_view_can_be_seen():
    assert np.isfinite(DINO.embed_image(RINGS[:1, :1], grid=(1, 1)).patches).all()
    mirrored = RINGS[:, ::-1]
    assert np.array_equal(DINO.embed_image(mirrored).vector, DINO.embed_image(mirrored.copy()).vector)


def test_texts_agree_with_pytorch():
    assert cosines(SIGLIP.embed_texts(TEXTS), REFERENCE["texts"]).min() > 0.99


def test_each_picture_is_nearest_its_own_caption():
    captions = SIGLIP.embed_texts(["black circles", "red horizontal lines", "blue crosses"])
    pictures = np.array([SIGLIP.embed_image(np.asarray(PICTURES[name])).vector for name in ("rings", "bars", "stars")])
    assert (pictures @ captions.T).argmax(axis=1).tolist() == [0, 1, 2]


@settings(max_examples=8)
@given(st.text())
@example("\udcff\0")
@example("ship " * 100_000)
def test_any_text_gives_a_unit_vector(text):
    assert np.linalg.norm(SIGLIP.embed_texts([text])) == pytest.approx(1, abs=1e-5)


def test_a_text_is_read_alike_in_any_case_and_any_company():
    assert np.array_equal(SIGLIP.embed_texts(["a king", "A SHIP"])[1], SIGLIP.embed_texts(["a ship"])[0])
    assert SIGLIP.embed_texts([]).shape == (0, 768)


def test_threads_get_the_same_answers_as_one_caller():
    pictures = [np.asarray(picture) for picture in PICTURES.values()]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(DINO.embed_image, pictures))
    for pixels, embedding in zip(pictures, together, strict=True):
        assert np.array_equal(embedding.patches, DINO.embed_image(pixels).patches)


def test_this_processor_multiplies_the_largest_levels_without_overflow(tmp_path):
    graph, ones = Graph(), np.ones((1, 16, 64), np.float32)
    mean = Affine(np.full((16, 64), 1 / 64, np.float32), np.zeros(16))
    graph.save(tmp_path / "mean.onnx", graph.product(graph.quantise(graph.input("ones", ones.shape)), mean))
    assert sessions.run("mean", tmp_path, sessions.CPU, ones=ones)[0] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("after_gelu", [False, True])
def test_a_huge_token_does_not_flatten_the_others(tmp_path, after_gelu):
    chance = np.random.default_rng(0)
    weight, tokens = chance.normal(size=(32, 64)).astype("f"), chance.normal(size=(1, 4, 64)).astype("f")
    tokens *= np.array([1e4, 1, 0.1, 0], "f")[:, None]
    if after_gelu:
        tokens = tokens.clip(min=-0.17)
    graph = Graph()
    levels = graph.quantise(graph.input("tokens", tokens.shape), after_gelu=after_gelu)
    graph.save(tmp_path / "product.onnx", graph.product(levels, Affine(weight, np.zeros(32))))
    session = sessions._open_session(tmp_path / "product.onnx", DINO.device)
    (product,) = session.run(None, {"tokens": tokens})
    assert cosines(product[0, :3], tokens[0, :3] @ weight.T).min() > 0.999
    assert not product[0, 3].any()
