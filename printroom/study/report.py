"""The report: one page that runs no script and loads nothing, so that it can be mailed, printed and archived."""

import io
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image, ImageOps

from indexer.store import Snapshot
from mappings.arrays import Integers
from printroom.study import differences, paints
from printroom.study.output import SIGNATURE
from printroom.study.profiles import HUE_NAMES, LEVEL_NAMES
from printroom.study.results import FOLDS, Findings

EXAMPLE_SIDE = 200  # pixels
MAP_SIDES = (64, 200)  # of a full map's thumbnails, and of a sparse one's
MAP_WIDTH = 2000  # pixels: twice what the page gives it
_QUALITY = 72
_MAX_CAPTION_LENGTH = 120


@dataclass(frozen=True)
class Picture:
    caption: str
    file: str
    source: str  # a data URI


def render(snapshot: Snapshot, findings: Findings, collection: str, filters: tuple[str, ...]) -> str:
    environment = Environment(
        loader=PackageLoader("printroom.study"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": "{:.0%}".format, "thousands": "{:,}".format, "signed": _signed}
    environment.globals |= {"paints": paints, "limits": differences, "HUES": HUE_NAMES, "LEVELS": LEVEL_NAMES}
    profiles, grid_map = {name: findings.profiles[name] for name in findings.drawn}, findings.map
    rows, groups_of = findings.grouping.rows, findings.grouping.groups_by_row()
    on_map = _pictures(snapshot, grid_map.rows, int(np.clip(MAP_WIDTH // grid_map.columns, *MAP_SIDES)), square=True)
    mean_histograms = np.array([profile.histogram for profile in profiles.values()])
    return environment.get_template("report.html").render(
        signature=SIGNATURE,
        collection=collection,
        filters=filters,
        by=findings.grouping.by,
        findings=findings,
        folds=FOLDS,
        profiles=profiles,
        # Each kind of chart has one scale for all groups.
        peaks=[mean_histograms.sum(axis=others).max() for others in ((2, 3), (1, 3), (1, 2), 2)],
        claims={name: [one for one in found if one.claimed] for name, found in findings.differences.items()},
        examples={name: _pictures(snapshot, rows[one.typical], EXAMPLE_SIDE) for name, one in profiles.items()},
        marks=dict(zip(profiles, paints.group_marks(len(profiles)), strict=True)),
        placed=list(zip(on_map, grid_map.cells.tolist(), map(groups_of.get, grid_map.rows.tolist()), strict=True)),
    )


def _signed(number: float, decimals: int = 0) -> str:
    return f"{number:+.{decimals}f}".replace("-", "−")


def _pictures(snapshot: Snapshot, rows: Integers, side: int, square: bool = False) -> list[Picture]:
    pictures, roles = [], snapshot.settings.roles
    for row, work in snapshot.works(rows.tolist()):
        title, maker, date = (work.catalogue.get(roles.get(role, "")) for role in ("title", "maker", "date"))
        caption = ", ".join(filter(None, [maker, title, date]))[:_MAX_CAPTION_LENGTH]
        with Image.open(io.BytesIO(snapshot.thumbnail(row))) as thumbnail:
            small = (ImageOps.fit if square else ImageOps.contain)(thumbnail, (side, side))
        small.save(encoded := io.BytesIO(), "WEBP", quality=_QUALITY, method=2)
        source = "data:image/webp;base64," + b64encode(encoded.getvalue()).decode()
        pictures.append(Picture(caption, Path(work.file).name, source))
    return pictures
