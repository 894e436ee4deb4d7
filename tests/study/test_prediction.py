from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from indexer.features.mpeg7 import describe_tiles
from printroom import Collection
from printroom.study.prediction import predict_groups, tile_significance
from printroom.study.prediction.feature_sets import feature_sets
from printroom.study.prediction.sampling import Sample
from printroom.study.prediction.tile_words import look_words, looks_of
from tests.drawing import INKS, save

SKIES = {"day": (90, 150, 230), "sunset": (220, 40, 30)}
EACH = 12


@pytest.fixture(scope="module")
def landscapes(tmp_path_factory):
    """The sky tells the group, and the ground is drawn alike for both. Gives (published, rows, groups)."""
    folder, random = tmp_path_factory.mktemp("landscapes"), np.random.default_rng(0)
    (folder / "pictures").mkdir()
    for number in range(EACH):
        ground = random.integers(20, 200, (4, 8, 1)) * [0.8, 1, 0.4]
        for name, sky in SKIES.items():
            cells = np.vstack([sky * random.uniform(0.6, 1, (4, 8, 1)), ground]).astype(np.uint8)
            Image.fromarray(cells.repeat(16, 0).repeat(16, 1)).save(folder / "pictures" / f"{name}-{number}.png")
    collection = Collection(folder / "collection")
    collection.index(folder / "pictures", models=False, tiles=(2, 2))
    with collection._store.read() as snapshot:
        rows = snapshot.rows.in_id_order
        yield (
            snapshot,
            rows,
            ["day" if "day-" in work.file else "sunset" for _, work in snapshot.works(rows.tolist())],
        )


@pytest.fixture(scope="module")
def trials(landscapes):
    return {(trial.features, trial.classifier): trial for trial in predict_groups(*landscapes)}


def test_every_learner_meets_every_feature_set_and_judges_each_work_once(trials):
    assert len(trials) == 1 + 4 * (5 + 6)
    for trial in trials.values():
        assert trial.groups == list(SKIES)
        assert trial.confusion.sum(axis=1).tolist() == [EACH, EACH]
        assert trial.interval[0] <= trial.accuracy == trial.confusion.trace() / (2 * EACH) <= trial.interval[1]


def test_hue_tells_day_from_sunset_where_guessing_cannot(trials):
    assert trials["none", "majority guess"].accuracy == 0.5
    assert trials["none", "majority guess"].interval == pytest.approx((0.314, 0.686), abs=1e-3)
    assert trials["hue", "OneR"].accuracy > 0.9
    assert any("reds" in rule or "blue" in rule for rule in trials["hue", "decision tree"].rules)


def test_the_order_of_the_rows_does_not_matter(landscapes, trials):
    snapshot, rows, groups = landscapes
    for trial in predict_groups(snapshot, rows[::-1], groups[::-1]):
        first = trials[trial.features, trial.classifier]
        assert (trial.confusion.tolist(), trial.rules) == (first.confusion.tolist(), first.rules)


def test_cuts_and_codebooks_are_the_same_whichever_works_are_held_out(landscapes):
    snapshot = landscapes[0]
    sample = Sample.of(*landscapes, least=3)
    learning = np.arange(2 * EACH) < 16
    swapped = replace(sample, rows=np.where(learning, sample.rows, sample.rows[-1]))
    for one, other in zip(*(feature_sets(snapshot, given).values() for given in (sample, swapped)), strict=True):
        assert (one(learning).codes[learning] == other(learning).codes[learning]).all()


def test_tile_types_are_worded_by_their_colour(landscapes):
    sample = Sample.of(*landscapes, least=3)
    table = feature_sets(landscapes[0], sample)["colour-layout tiles"](np.ones(2 * EACH, bool))
    for group, label in zip(sample.truth, table.codes[:, 0].tolist(), strict=True):
        words = table.attributes[0].words(frozenset([label]))
        assert words.startswith("the top left tile is ")
        assert ("blue", "red")[group] in words


def test_the_sky_is_more_significant_than_the_ground(landscapes):
    found = tile_significance(*landscapes)
    assert len(found.by_descriptor) == 6
    assert found.by_descriptor["scalable-colour"][0].min() > found.by_descriptor["scalable-colour"][1].max() + 0.3
    assert {name: difference for name, difference, *_ in found.contrasts}["upper minus lower"] > 0.2


def test_three_works_to_a_group_are_enough_to_run_and_too_few_for_rules(landscapes):
    snapshot, rows, _ = landscapes
    found = predict_groups(snapshot, rows[:6], list("aaabbb"))
    assert {trial.confusion.sum() for trial in found} == {6}
    assert not any(trial.rules for trial in found)
    assert np.isfinite(tile_significance(snapshot, rows[:6], list("aaabbb")).overall).all()


def test_impressions_of_one_plate_cannot_vouch_for_each_other(tmp_path):
    """Each group is one plate, so holding out a plate holds out all that could be known of its group."""
    for number, ink in enumerate(np.repeat(list(INKS)[:2], 3)):
        save(tmp_path / "pictures" / f"{number // 3}-{number}.png", "rings", number, str(ink))
    collection = Collection(tmp_path / "collection")
    collection.index(tmp_path / "pictures", models=False)
    ids = [hit.work.id for hit in sorted(collection.export(), key=lambda hit: hit.work.file)]
    for first, second in ((0, 1), (0, 2), (3, 4), (3, 5)):
        collection.verdicts.record(ids[first], ids[second], "same-plate")
    with collection._store.read() as snapshot:
        rows = np.array([snapshot.row_of(work) for work in ids])
        assert {trial.accuracy for trial in predict_groups(snapshot, rows, list("aaabbb"))} == {0}
        assert predict_groups(snapshot, rows[:3], list("aab")) == []
        assert tile_significance(snapshot, rows, list("aaabbb")) is None  # it has no tiles


def test_a_tiles_look_is_read_from_its_stored_descriptors():
    stripes = np.zeros((64, 64, 3), np.uint8)
    stripes[np.arange(64) % 6 < 3] = 255
    tiles = describe_tiles(np.hstack([stripes, np.full_like(stripes, (20, 70, 140))]), 1, 2)
    striped, plain = looks_of(tiles["colour-layout"].astype(float), tiles["edge-histogram"].astype(float))
    assert look_words("edge-histogram", striped).endswith("with horizontal edges")
    assert look_words("homogeneous-texture", plain) == "dark, smooth"
    assert look_words("dominant-colour", plain) == "dark blue"
