import dataclasses

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.annotation.similarity import intersection
from indexer.features.sift import cell_edges, describe_patches
from indexer.features.vocabulary import Vocabulary, fit_vocabulary


def drawing(seed):
    chance = np.random.default_rng(seed)
    pixels = np.full((384, 512, 3), 235, np.uint8)
    for _ in range(25):
        x, y, far_x, far_y, radius = chance.integers(0, [512, 384, 512, 384, 70]).tolist()
        cv2.line(pixels, (x, y), (far_x, far_y), (30, 25, 20), 3, cv2.LINE_AA)
        cv2.circle(pixels, (far_x, y), radius, chance.integers(0, 255, 3).tolist(), -1, cv2.LINE_AA)
    return pixels


def resaved(pixels):
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], cv2.IMREAD_COLOR)


def shrunk(pixels):
    return cv2.resize(pixels, (160, 120), interpolation=cv2.INTER_AREA)


def faded(pixels):
    return pixels // 2 + 100


def cosines(first, second):
    first, second = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (first, second))
    return (first * second).sum(axis=1)


@pytest.fixture(scope="module")
def described():
    return [describe_patches(drawing(seed)) for seed in range(24)]


@pytest.fixture(scope="module")
def vocabulary(described):
    return fit_vocabulary(described)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(*[st.sampled_from([1, 2, 5, 17, 160, 511, 512])] * 2)
def test_any_shape_gives_a_thousand_descriptors_and_a_whole_histogram(vocabulary, height, width):
    descriptors = describe_patches(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))
    assert (descriptors.shape, descriptors.dtype) == ((1000, 128), np.uint8)
    assert vocabulary.histogram(descriptors).sum() == pytest.approx(1)


def test_equal_pictures_get_equal_descriptors(described):
    assert np.array_equal(describe_patches(np.asfortranarray(drawing(0))), described[0])


def test_a_blank_picture_has_no_gradients():
    assert not describe_patches(np.full((90, 70, 3), 201, np.uint8)).any()


@pytest.mark.parametrize(("turns", "orientation"), [(0, 0), (1, 6), (2, 4), (3, 2)])
def test_a_ramp_fills_one_orientation_of_every_cell_alike(turns, orientation):
    ramp = np.broadcast_to(2 * np.arange(128, dtype=np.uint8)[None, :, None], (128, 128, 3))
    cells = describe_patches(np.rot90(ramp, turns)).reshape(1000, 16, 8)
    assert np.median(cells[:, :, orientation]) == 512 / 4  # sixteen equal entries of a unit vector
    assert not np.delete(cells, orientation, axis=2).any()


def test_descriptors_resemble_opencvs_for_the_same_patches(described):
    grey = cv2.cvtColor(cv2.resize(drawing(0), (128, 96), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    rows, columns = (edges[:100] for edges in cell_edges(*grey.shape))
    points = [cv2.KeyPoint(x.mean(), y.mean(), (y[-1] - y[0]) / 6, 0) for y, x in zip(rows, columns, strict=True)]
    theirs = cv2.SIFT.create().compute(grey, points)[1].reshape(-1, 16, 8)
    theirs = theirs[:, :, -np.arange(8)].reshape(-1, 128)  # OpenCV counts its angles the other way round
    ours = described[0][:100]
    assert cosines(ours, theirs).mean() > max(0.8, cosines(ours, theirs[::-1]).mean() + 0.1)


@pytest.mark.parametrize("copied", [resaved, shrunk, faded])
def test_a_copy_is_described_like_its_original(described, vocabulary, copied):
    descriptors = describe_patches(copied(drawing(0)))
    assert cosines(descriptors, described[0]).min() > 0.98
    originals = np.array([vocabulary.histogram(picture) for picture in described])
    to_original, *to_others = intersection(vocabulary.histogram(descriptors)[None], originals)[0]
    assert to_original > 0.8 > 2 * max(to_others)


def test_each_descriptor_walks_to_the_nearest_child_three_times(vocabulary):
    descriptors = describe_patches(drawing(99))
    expected = np.zeros(1111, int)
    for descriptor in descriptors.astype(int):
        path = [0]
        for _ in range(3):
            children = 10 * path[-1] + np.arange(1, 11)
            path.append(children[((vocabulary.centres[children] - descriptor) ** 2).sum(axis=1).argmin()])
        expected[path] += 1
    assert np.array_equal(vocabulary.visits(descriptors), expected)
    weighted = expected * vocabulary.weights
    assert vocabulary.histogram(descriptors) == pytest.approx(weighted / weighted.sum(), rel=1e-5)


def test_words_that_more_pictures_use_weigh_less():
    dark, light = np.zeros((1000, 128), np.uint8), np.full((1000, 128), 45, np.uint8)
    vocabulary = fit_vocabulary([dark, dark, light])
    assert vocabulary.weights[vocabulary.visits(dark) > 0] == pytest.approx(np.log([4 / 3.5, *[4 / 2.5] * 3]) ** 2)
    assert vocabulary.weights[vocabulary.visits(light) > 0] == pytest.approx(np.log([4 / 3.5, *[4 / 1.5] * 3]) ** 2)


def test_nearly_every_leaf_is_used(described, vocabulary):
    assert np.count_nonzero(sum(map(vocabulary.visits, described))[111:]) > 950


@pytest.mark.parametrize("pixels", [drawing(0), np.zeros((1, 1, 3), np.uint8)], ids=["drawn", "blank"])
def test_one_picture_is_enough_for_a_vocabulary(described, pixels):
    vocabulary = fit_vocabulary([describe_patches(pixels)])
    assert (vocabulary.weights > 0).all()
    for descriptors in (describe_patches(pixels), described[1]):
        assert vocabulary.histogram(descriptors).sum() == pytest.approx(1)


def test_a_vocabulary_is_the_same_when_fitted_again_or_read_back(described, vocabulary, tmp_path):
    np.savez(tmp_path / "words.npz", **dataclasses.asdict(vocabulary))
    with np.load(tmp_path / "words.npz") as stored:
        for other in (Vocabulary(**stored), fit_vocabulary(described)):
            assert np.array_equal(other.histogram(described[3]), vocabulary.histogram(described[3]))
