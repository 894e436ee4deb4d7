"""What the benchmarks work on: the real data, and collections of any size that are made once and kept."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from printroom import Collection

REAL_SETS = ("woodcuts", "paintings")  # folders of the data, each with images/ and catalogue.csv


@dataclass(frozen=True)
class Bench:
    data: Path
    folder: Path  # keeps the collections from one run to the next
    works: int = 100_000  # of the large collection; the goals are stated for this many

    def real(self) -> Path:
        """The real works, indexed."""
        collection = Collection(self.folder / "real")
        if not (done := self.folder / "real.done").exists():
            for name in REAL_SETS:
                collection.index(self.data / name / "images", catalogue=self.data / name / "catalogue.csv")
            done.touch()
        return collection.folder

    def collection(self, works: int | None = None) -> Path:
        """A collection that is only to be read. `made.py` says what it holds."""
        from benchmarks.speed.made import make_collection

        works = works or self.works
        folder = self.folder / str(works)
        if not (done := folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            done.write_text("{:.0f} s, {:,.0f} MB".format(*make_collection(self.real(), folder, works)))
        return folder / "collection"

    def first_run(self, works: int) -> str:
        """The time and anonymous memory that the collection took to index, once its pictures were described."""
        return self.collection(works).with_name("done").read_text()

    @contextmanager
    def copy(self, works: int | None = None) -> Iterator[Path]:
        """The same, to be changed. Its pictures and catalogue are still the shared ones."""
        original = self.collection(works)
        with self.scratch() as scratch:
            yield Path(shutil.copytree(original, scratch / "collection"))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=self.folder) as name:
            yield Path(name)
