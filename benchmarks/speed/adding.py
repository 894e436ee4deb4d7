"""Adding 100 real pictures, with their catalogue, to a large collection, beside indexing them into a new one."""

import os
from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line, Ratio
from benchmarks.speed.running import command, compiled
from printroom import Collection

MAX_MEGABYTES = 4000


def measure(bench: Bench) -> Iterator[Line]:
    newcomers = bench.data / "dore"
    index = "index", newcomers / "images", "--catalogue", newcomers / "catalogue.csv"
    with compiled(bench), bench.copy() as large, bench.scratch() as scratch:
        os.sync()  # or the first commit would wait for the whole copy to reach the disk
        adding, memory = command(large, *index)
        alone, _ = command(scratch / "alone", *index)
        collection, found = Collection(large), 0
        added = [hit.work for hit in collection.export(where=f"work.folder={newcomers / 'images'}")]
        for work in added:
            found += collection.search(like=work.file, limit=1).hits[0].work.id == work.id
        catalogued, labelled = (sum(bool(getattr(work, part)) for work in added) for part in ("catalogue", "predicted"))
    quality = (
        f"of {len(added)} added, {catalogued} have their row, {labelled} have predictions, {found} are found first"
    )
    work = f"Adding {len(added)} pictures to {bench.works:,} works"
    yield Ratio(work, "those alone", adding, alone, "s", quality, times_at_most=2, accurate=found == len(added))
    verdict = "" if memory <= MAX_MEGABYTES else ", SHORT"
    yield f"Anonymous memory of that run and its workers: {memory:,.0f} MB (goal: at most {MAX_MEGABYTES:,}{verdict})"
