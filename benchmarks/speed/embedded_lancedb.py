"""The same search in LanceDB: neighbours under a prefilter, their records, the total and exact facet counts.

As its documentation advises, vectors are of unit length and compared by dot product, the filtered columns have bitmap
indices, indices are warmed, and each query reads only the columns that it needs. LanceDB does not group, so Arrow
counts the matches' facet columns, which are stored as small integers: the least that there is to read.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import lancedb
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from lancedb import index

from mappings.arrays import Floats

# At 100,000 works, IVF_SQ and IVF_RQ with 256 partitions were never the fastest.
INDICES = {"IVF_RQ": index.IvfRq("dot"), "IVF_HNSW_SQ": index.IvfHnswSq("dot", num_partitions=1, ef_construction=150)}
PROBES, BREADTHS, REFINEMENTS = (2, 4, 8, 12, 16, 32, 64), (20, 30, 40, 80, 160, 320), (None, 2, 4)

Cells = list[list[str]]  # each work's values


@dataclass(frozen=True)
class Works:
    ids: list[str]
    vectors: Floats  # (works, dimensions), of unit length
    records: list[str]
    filters: Mapping[str, list[str]]
    facets: Mapping[str, Cells]


class Lance:
    def __init__(self, folder: Path, works: Works, kind: str) -> None:
        self.kind = kind
        self._values = {name: sorted({one for cell in cells for one in cell}) for name, cells in works.facets.items()}
        self._codes = {name: _codes_of(cells) for name, cells in works.filters.items()}
        columns = {
            "vector": pa.FixedSizeListArray.from_arrays(works.vectors.ravel(), works.vectors.shape[1]),
            "record": pa.array(works.records, pa.large_string()),
            **works.filters,
            **{
                f"{name}_code": pa.array(map(codes.get, works.filters[name]), pa.int16())
                for name, codes in self._codes.items()
            },
            **{name: _coded(cells, self._values[name]) for name, cells in works.facets.items()},
        }
        self._table = lancedb.connect(folder).create_table(kind, pa.table(columns))
        self._table.create_index("vector", config=INDICES[kind])
        for name in works.filters:
            self._table.create_index(name, config=index.Bitmap())
        for made in self._table.list_indices():
            self._table.prewarm_index(made.name)

    def ladders(self) -> Iterator[list[dict[str, Any]]]:
        """Lists of settings, as a query's methods and their arguments. Along a list, time and recall both grow."""
        effort, steps = ("ef", BREADTHS) if "HNSW" in self.kind else ("nprobes", PROBES)
        for refinement, mode in product(REFINEMENTS, ("normal", "fast")):
            refined = {"refine_factor": (refinement,)} if refinement else {}
            usable = [step for step in steps if effort != "ef" or step >= 20 * (refinement or 1)]
            yield [{effort: (step,), **refined, "approx_mode": (mode,)} for step in usable]
        yield [{"bypass_vector_index": ()}]

    def nearest(self, vector: Floats, where: Mapping[str, str], limit: int, setting: Mapping[str, Any]) -> list[str]:
        query = self._table.search(vector).distance_type("dot").select(["record", "_distance"]).limit(limit)
        for method, arguments in setting.items():
            query = getattr(query, method)(*arguments)
        records = _filtered(query, where).to_arrow()["record"].to_pylist()
        return [orjson.loads(record)["id"] for record in records]

    def counts(self, where: Mapping[str, str], limit: int, scan: bool) -> tuple[int, dict[str, dict[str, int]]]:
        """`scan` reads the columns whole and filters them in Arrow, which is quicker where many works match."""
        scanned = {f"{name}_code": self._codes[name][value] for name, value in where.items() if scan}
        query = self._table.search().select([*self._values, *scanned]).limit(None)
        matches = _filtered(query, {} if scan else where).to_arrow()
        for column, code in scanned.items():
            matches = matches.filter(pc.equal(matches[column], code))
        facets = {}
        for name, values in self._values.items():
            codes = pc.list_flatten(matches[name]) if pa.types.is_list(matches[name].type) else matches[name]
            counted = pc.value_counts(codes)
            pairs = zip(counted.field("values").to_pylist(), counted.field("counts").to_pylist(), strict=True)
            commonest = sorted((-count, code) for code, count in pairs if code is not None)[:limit]
            facets[name] = {values[code]: -count for count, code in commonest}
        return len(matches), facets


def _filtered(query: Any, where: Mapping[str, str]) -> Any:
    condition = " AND ".join(f"{name} = {value!r}" for name, value in where.items())
    return query.where(condition, prefilter=True) if where else query


def _codes_of(values: list[str]) -> dict[str, int]:
    return {value: code for code, value in enumerate(sorted(set(values)))}


def _coded(cells: Cells, values: list[str]) -> pa.Array:
    code_of = _codes_of(values)
    codes = [[code_of[value] for value in cell] for cell in cells]
    if max(map(len, codes)) > 1:
        return pa.array(codes, pa.list_(pa.uint8()))
    return pa.array([cell[0] if cell else None for cell in codes], pa.uint8())
