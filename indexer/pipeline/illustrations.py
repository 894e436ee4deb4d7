"""Searching the pages of some sources for illustrations, each of which then becomes a work in its page's place."""

from collections.abc import Callable, Mapping
from itertools import batched
from pathlib import Path

from indexer.errors import PictureError
from indexer.pipeline.files import harvest_folder, within
from indexer.pipeline.run import Run
from indexer.reading.pictures.indexed import IndexedPicture
from indexer.reading.pictures.parts import Part, region_digest
from indexer.store.pages import Page
from indexer.store.settings import Settings

VERSION = 1  # raise it whenever the boxes change
_PAGES_PER_COMMIT = 20


def is_illustrated(settings: Settings, collection: Path) -> Callable[[str], bool]:
    folders = [
        str(harvest_folder(collection, one)) if one in settings.harvests else one for one in settings.illustrated
    ]
    return within(folders)


def find_illustrations(run: Run, _: str) -> bool:
    with run.store.read() as snapshot:
        settings, searched = snapshot.stored_settings, snapshot.pages.searched(VERSION)
        files = snapshot.records.files() if settings.illustrated else {}
    wanted = is_illustrated(settings, run.store.folder)
    files = {path: file for path, file in files.items() if wanted(path)}
    pages = {
        file.digest: IndexedPicture(path, file.digest, file[:2], b"", {})
        for path, file in files.items()
        if file.digest not in searched
    }
    failed: dict[str, str] = {}
    done = 0
    with run.workers() as workers:
        outcomes = workers.map(_search, ((page, settings.model_path) for page in pages.values()))
        for some in batched(outcomes, _PAGES_PER_COMMIT, strict=False):
            run.progress("Finding illustrations", done := done + len(some), len(pages))
            found = {page.digest: outcome or "it crashed the decoder" for (page, _), outcome in some}
            failed |= {digest: cause for digest, cause in found.items() if isinstance(cause, str)}
            with run.store.write() as transaction:
                transaction.pages.save(VERSION, {key: page for key, page in found.items() if isinstance(page, Page)})
    with run.store.write() as transaction:
        causes = {str(Part.of(path)): failed[file.digest] for path, file in files.items() if file.digest in failed}
        transaction.save_findings("cut", causes)
    return not failed


def cut_out(
    digests: Mapping[str, str], wanted: Callable[[str], bool], pages: Mapping[str, Page]
) -> tuple[dict[str, str], set[str]]:
    """The digests by path, with illustrations in place of the `wanted` pages; and those yet to be searched."""
    found, waiting = {}, set()
    for path, digest in digests.items():
        if not wanted(path):
            found[path] = digest
        elif digest not in pages:
            waiting.add(path)
        else:
            page = Part.of(path)
            found |= {page._replace(region=box).path: region_digest(digest, box) for box in pages[digest].boxes}
    return found, waiting


def _search(job: tuple[IndexedPicture, Path | None]) -> Page | str:
    from indexer.features.illustrations import PAGE_SIDE, find_boxes

    try:
        page = job[0].read(PAGE_SIDE)
    except PictureError as error:
        return str(error)
    return Page(page.width, page.height, find_boxes(page.pixels, (page.width, page.height), job[1]))
