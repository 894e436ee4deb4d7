import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.fft import dctn
from scipy.stats import wasserstein_distance

from indexer.features.aspects import aspect_distance
from indexer.features.mpeg7 import DESCRIPTORS, KINDS, describe_tiles, describe_whole, fit_codebook, quantise
from indexer.features.mpeg7.colour_structure import cells_of
from indexer.features.mpeg7.edge_histogram import EDGES
from mappings.fields import SPACES

RED, GREEN, BLUE, BLACK, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)


def plain(colour, side=64):
    return np.full((side, side, 3), colour, np.uint8)


def grey(levels):
    return np.repeat(np.rint(levels).astype(np.uint8)[..., None], 3, axis=2)


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def measured(name, picture):
    return KINDS[name].measure(picture[None])[0]


def apart(name, one, other):
    return KINDS[name].distance(measured(name, one), measured(name, other)[None])[0]


def test_scalable_colour_begins_with_the_sum_of_the_compressed_shares():
    halves = np.hstack([plain(RED), plain(BLUE)])
    assert measured("scalable-colour", plain(RED))[0] == pytest.approx(1 / 16)
    assert measured("scalable-colour", halves)[0] == pytest.approx(2 * 0.5**0.4 / 16)
    assert apart("scalable-colour", halves, halves[:, ::-1].copy()) == 0


def test_scalable_colour_keeps_eight_hues_two_saturations_and_four_values():
    # Each kept cell pools four bins, so a plain picture keeps a quarter of its energy, and cells are orthogonal.
    found = np.stack([measured("scalable-colour", plain(one)) for one in (RED, GREEN, (100, 0, 0), (255, 200, 200))])
    assert found @ found.T == pytest.approx(np.eye(4) / 4)


def test_colour_layout_is_the_start_of_the_cosine_transform_in_zigzag_order():
    levels = noise(8, 8)[..., 0]
    found = measured("colour-layout", grey(np.kron(levels, np.ones((8, 8)))))
    expected = dctn(levels - 128.0, norm="ortho").ravel()[[0, 1, 8, 16, 9, 2]]  # JPEG's zigzag
    assert found == pytest.approx([*expected, 0, 0, 0, 0, 0, 0], abs=1e-3)


def test_colour_layout_weighs_each_channel_by_itself():
    # Blue is (29, 255, 107) in JPEG's YCbCr, and black is (0, 128, 128).
    assert apart("colour-layout", plain(BLUE), plain(BLACK)) == pytest.approx(8 * (2**0.5 * (29 + 127) + 2 * 21))


def test_colour_structure_counts_a_colour_once_for_each_window_that_holds_it():
    patch, scattered = plain(WHITE), plain(WHITE)
    patch[20:28, 20:28] = RED
    scattered[4::8, 4::8] = RED
    red = cells_of(plain(RED)[None])[0, 0, 0]
    assert measured("colour-structure", patch)[red] == pytest.approx(15**2 / 57**2)
    assert measured("colour-structure", patch).sum() == pytest.approx((15**2 + 57**2 - 1) / 57**2)
    assert measured("colour-structure", scattered)[red] == 1
    assert apart("scalable-colour", patch, scattered) == 0


def test_the_colours_fill_64_cells_in_rings_cut_at_the_standards_differences():
    assert np.unique(cells_of(noise(800, 800)[None])).tolist() == list(range(64))
    reds = np.array([[[(level, 0, 0) for level in (5, 6, 19, 20, 59, 60, 109, 110)]]], np.uint8)
    assert cells_of(reds).ravel().tolist() == [0, 8, 8, 24, 24, 40, 40, 56]


def test_dominant_colours_have_their_published_coordinates_and_true_shares():
    clusters = measured("dominant-colour", np.hstack([plain(RED)] * 3 + [plain(BLUE)])).reshape(8, 4)
    assert clusters[:2, :3] == pytest.approx(np.array([[53.24, 175.01, 37.76], [32.30, -9.40, -130.34]]), abs=0.1)
    assert clusters[:, 3].tolist() == [0.75, 0.25, 0, 0, 0, 0, 0, 0]


def test_shades_of_one_colour_are_one_dominant_colour():
    assert measured("dominant-colour", plain((120, 80, 40)) + noise(64, 64) // 32)[3] == pytest.approx(1)


def test_dominant_colours_over_16_apart_are_unrelated():
    assert apart("dominant-colour", plain(RED), plain(BLUE)) == pytest.approx(2**0.5)
    # These greys have an L of 50.03 and 60.17.
    near = apart("dominant-colour", plain((119,) * 3), plain((145,) * 3))
    assert near == pytest.approx((2 * 10.14 / 19.2) ** 0.5, abs=0.01)


@pytest.mark.parametrize(
    ("edge", "block"),
    [
        ("vertical", [[0, 200], [0, 200]]),
        ("horizontal", [[0, 0], [200, 200]]),
        ("rising", [[0, 100], [100, 200]]),
        ("falling", [[100, 0], [200, 100]]),
        ("undirected", [[0, 200], [200, 0]]),
    ],
)
def test_each_kind_of_edge_is_counted_in_its_own_region(edge, block):
    levels = np.zeros((64, 64))
    levels[16:32, 32:48] = np.tile(block, (8, 8))
    expected = np.zeros((4, 4, 5))
    expected[1, 2, EDGES.index(edge)] = 1
    assert measured("edge-histogram", grey(levels)).tolist() == expected.ravel().tolist()
    # The region itself; a row, a column and two squares of four regions; five times the whole.
    assert apart("edge-histogram", grey(levels), plain(BLACK)) == pytest.approx(1 + 4 / 4 + 5 / 16)


@pytest.mark.parametrize(("step", "regions"), [(5, 0), (6, 16)])
def test_an_edge_weaker_than_11_is_no_edge(step, regions):
    assert measured("edge-histogram", grey(np.tile([0, step], (64, 32)))).sum() == regions


@pytest.mark.parametrize("scale", range(5))
@pytest.mark.parametrize("direction", range(6))
def test_a_grating_falls_in_the_channel_of_its_scale_and_direction(scale, direction):
    down, across = np.mgrid[:256, :384]
    along = across * np.cos(direction * np.pi / 6) - down * np.sin(direction * np.pi / 6)
    found = measured("homogeneous-texture", grey(128 + 100 * np.sin(2 * np.pi * 0.375 / 2**scale * along)))
    assert found[:2] == pytest.approx([128, 100 / 2**0.5], abs=2)
    assert found[2:32].argmax() == found[32:].argmax() == 6 * scale + direction
    assert found[2:32].max() == pytest.approx(np.log10(100**2 / 2), abs=0.1)


def test_a_plain_picture_has_no_texture():
    assert measured("homogeneous-texture", plain((90, 90, 90))).tolist() == [90] + [0] * 61


def test_tiles_run_row_by_row_and_each_is_described_as_if_alone():
    parts = [noise(64, 64, seed) // (seed + 1) for seed in range(6)]
    tiles = describe_tiles(np.vstack([np.hstack(parts[:3]), np.hstack(parts[3:])]), 2, 3)
    for name, kind in KINDS.items():
        alone = kind.embed(np.stack([measured(name, part) for part in parts]))
        assert tiles[name] == pytest.approx(alone, rel=1e-3, abs=1e-3)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(1, 512), st.integers(1, 512), st.integers(1, 8), st.integers(1, 8))
def test_a_picture_of_any_shape_is_described_and_lies_at_no_distance_from_itself(height, width, rows, columns):
    picture = noise(height, width)
    whole, tiles = describe_whole(picture), describe_tiles(picture, rows, columns)
    for name in DESCRIPTORS:
        assert tiles[name].shape == (rows * columns, KINDS[name].dimensions)
        assert np.isfinite(tiles[name]).all()
        assert KINDS[name].direction(whole[name]).shape == (SPACES[name].dimensions,)
        assert KINDS[name].distance(whole[name], whole[name][None]) == pytest.approx([0], abs=1e-3)


def test_a_codebook_finds_the_clusters_and_numbers_the_commonest_first():
    truth = np.repeat([2, 0, 1], [10, 50, 30])
    tiles = np.eye(12)[truth] + np.random.default_rng(0).normal(0, 0.02, (90, 12))
    codebook = fit_codebook("colour-layout", tiles, size=3)
    assert quantise("colour-layout", tiles.reshape(9, 10, 12), codebook).ravel().tolist() == truth.tolist()


def test_a_codebook_has_no_more_codes_than_there_are_distinct_tiles():
    assert fit_codebook("colour-layout", np.ones((40, 12))).tolist() == [[1] * 12]


def test_lightness_is_compared_by_the_earth_movers_distance():
    one, other = np.random.default_rng(0).dirichlet(np.ones(5), 2)
    expected = wasserstein_distance(range(5), range(5), one, other)
    assert aspect_distance("lightness", one, other[None]) == pytest.approx([expected])


def test_hues_are_compared_the_short_way_round_the_wheel():
    assert aspect_distance("hue", np.eye(13)[0], np.eye(13)) == pytest.approx([0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1, 3])
