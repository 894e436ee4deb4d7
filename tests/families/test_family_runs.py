"""Families of drawn prints, seen by the real networks, as a collection changes."""

import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy.ndimage import map_coordinates

from printroom import Collection
from tests.drawing import draw_scene

PAPER = (240, 236, 225)
SIDE = 448


def impression(scene, angle):
    """Inked more heavily, on brown paper, askew and with a margin."""
    inked = ImageOps.expand(scene.filter(ImageFilter.MinFilter(3)), 14, PAPER)
    turned = inked.rotate(angle, Image.Resampling.BICUBIC, fillcolor=PAPER)
    return ImageOps.colorize(turned.convert("L"), "#201810", "#c8a878")


def recut(scene):
    """Every line strays a little, as a copyist's does."""
    down, across = np.mgrid[:SIDE, :SIDE]
    strayed = [down + 4.5 * np.sin(across / 23), across + 4.5 * np.sin(down / 19)]
    return Image.fromarray(map_coordinates(np.asarray(scene.convert("L")), strayed, order=1, mode="nearest"))


def blank(seed):
    return Image.fromarray(np.random.default_rng(seed).normal(225, 3, (SIDE, SIDE)).astype(np.uint8))


def framed(picture):
    """Inside an ornamental border that is always the same."""
    border = draw_scene(50)
    border.paste(picture.resize((300, 300)), (74, 74))
    return border


def page(seed):
    chance, sheet = np.random.default_rng(seed), Image.new("RGB", (SIDE, SIDE), PAPER)
    for top in range(30, 420, 18):
        ImageDraw.Draw(sheet).text((30, top), "".join(chance.choice([*"etaoinshrdlu   "], 56)), "black", font_size=15)
    return sheet


def two_on_a_sheet(left, right):
    return Image.fromarray(np.hstack([left, right]))


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder, (a, b, c) = tmp_path_factory.mktemp("families"), map(draw_scene, range(3))
    pictures = {"a": a, "a-again": impression(a, 2), "a-recut": recut(a), "b": b, "b-mirrored": ImageOps.mirror(b)}
    pictures |= {"c": c, "sheet": two_on_a_sheet(a, c), "border": framed(blank(0))}
    for seed in (1, 2):
        pictures |= {f"blank{seed}": blank(seed), f"page{seed}": page(seed)}
        pictures |= {f"framed{seed}": framed(draw_scene(10 + seed))}
    (folder / "pictures").mkdir()
    for name, picture in pictures.items():
        picture.save(folder / f"pictures/{name}.png")
    Collection(folder / "collection").index(folder / "pictures")
    return folder


@pytest.fixture
def collection(indexed, tmp_path):
    return Collection(shutil.copytree(indexed / "collection", tmp_path / "collection"))


def works(collection):
    return {Path(hit.work.file).stem: hit.work for hit in collection.export()}


def groups(collection, level):
    members = defaultdict(list)
    for name, work in sorted(works(collection).items()):
        members[getattr(work, level)].append(name)
    return sorted(names for name, names in members.items() if name)


def watched(folder):
    """A collection, and the numbers of pairs that it goes on to compare."""
    totals = []
    return Collection(folder, progress=lambda stage, _, total: "Comparing" in stage and totals.append(total)), totals


def test_impressions_share_a_plate_copies_a_family_and_blanks_pages_borders_and_sheets_nothing(collection):
    assert groups(collection, "plate") == [["a", "a-again"]]
    assert groups(collection, "family") == [["a", "a-again", "a-recut"], ["b", "b-mirrored"]]
    found = works(collection)
    assert found["a"].family == min(found[name].id for name in ("a", "a-again", "a-recut"))


def test_a_verdict_and_its_undoing_regroup_without_comparing(collection, tmp_path):
    collection, compared = watched(tmp_path / "collection")
    before = works(collection)
    collection.verdicts.record(before["a"].id, before["a-again"].id, "copy")
    collection.verdicts.record(before["b"].id, before["b-mirrored"].id, "unrelated")
    assert (groups(collection, "plate"), groups(collection, "family")) == ([], [["a", "a-again", "a-recut"]])
    collection.verdicts.undo()
    collection.verdicts.undo()
    assert works(collection) == before
    assert compared == []


def test_removing_the_work_that_names_a_family_renames_or_dissolves_it(collection):
    before = works(collection)
    collection.remove([before["a"].family, before["b"].family])
    left = [work for work in works(collection).values() if work.family]
    assert [work.family for work in left] == [min(work.id for work in left)] * 2


def test_newcomers_alone_are_compared_a_killed_run_resumes_and_a_rescan_is_judged_anew(collection, indexed, tmp_path):
    def kill(stage, done, total):
        if "Comparing" in stage:
            raise KeyboardInterrupt

    (tmp_path / "more").mkdir()
    shutil.copy(indexed / "pictures/page1.png", tmp_path / "more/twin.png")
    impression(draw_scene(2), -1).save(tmp_path / "more/new.png")
    with pytest.raises(KeyboardInterrupt):
        Collection(tmp_path / "collection", progress=kill).index(tmp_path / "more")
    collection, compared = watched(tmp_path / "collection")
    collection.index()
    assert compared == []
    assert groups(collection, "plate") == [["a", "a-again"], ["c", "new"], ["page1", "twin"]]

    impression(draw_scene(1), 1).save(tmp_path / "more/new.png")
    collection.index()
    assert 0 < sum(compared) < 2 * len(works(collection))
    assert groups(collection, "plate") == [["a", "a-again"], ["b", "new"], ["page1", "twin"]]


def test_with_nothing_new_nothing_is_done(indexed):
    stages = []
    assert Collection(indexed / "collection", progress=lambda *stage: stages.append(stage)).verdicts.follow()
    assert stages == []


def test_without_the_models_only_verdicts_count(collection):
    collection.index(models=False)
    assert groups(collection, "family") == []
    found = works(collection)
    collection.verdicts.record(found["b"].id, found["c"].id, "same-plate")
    assert groups(collection, "plate") == groups(collection, "family") == [["b", "c"]]
    collection.index(models=True)
    assert groups(collection, "plate") == [["a", "a-again"], ["b", "c"]]
