"""A study: the colour of groups of works, compared in one HTML report with its tables beside it."""

from dataclasses import dataclass
from pathlib import Path

from indexer.pipeline.jobs import add_descriptors
from indexer.pipeline.run import Run
from printroom.study.groups import group_works
from printroom.study.output import REPORT, folder_for, write_files
from printroom.study.report import render
from printroom.study.results import examine
from printroom.study.sheets import tables_of
from search.query import PathLike, Where, filters_of


@dataclass(frozen=True)
class Study:
    report: Path
    tables: dict[str, Path]  # the CSV files, by name
    works: int
    groups: dict[str, int]  # how many works each has
    notices: list[str]


def write_study(
    run: Run,
    by: str,
    *,
    output: PathLike | None = None,
    where: Where = (),
    tiles: tuple[int, int] | bool | None = None,
    map_by: str | None = None,
) -> Study:
    """Study the works that pass `where`. Unless `tiles` is False, the collection first gains the descriptors."""
    store, progress, filters = run.store, run.progress, filters_of(where)
    with store.read() as snapshot:  # a mistake is refused before any picture is read
        folder = folder_for(output, group_works(snapshot, by, filters).by)
    if tiles is not False:
        add_descriptors(run, None if tiles is True else tiles)
    with store.read() as snapshot:
        findings = examine(snapshot, group_works(snapshot, by, filters), map_by, tiles is not False, progress)
        progress("Writing the report", 0, 0)
        page = render(snapshot, findings, store.folder.name, filters)
        tables = write_files(folder, page, tables_of(snapshot, findings))
    sizes = {name: profile.works for name, profile in findings.profiles.items()}
    return Study(folder / REPORT, tables, len(findings.grouping.rows), sizes, findings.notices)
