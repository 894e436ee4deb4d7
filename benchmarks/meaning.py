"""How well words find pictures by what they show: `python -m benchmarks.meaning THEMES WOODCUTS`.

The arguments are collections of the two data sets, indexed with their catalogues. Only the pictures are searched,
and weaker matches are left out.
"""

import sys
from pathlib import Path
from statistics import mean

from indexer.store import Store
from search.backends.embedded import EmbeddedBackend
from search.meaning import look_alikes

# A catalogue column, then for some of its values the words that should find them.
THEMES = (
    "theme",
    {
        "annunciation": ["annunciation", "Anunciação"],
        "crucifixion": ["christ on the cross", "Kreuzigung"],
        "flight into egypt": ["vlucht naar Egypte"],
        "magi": ["adoration of the magi"],
    },
)
WOODCUTS = (
    "tags",
    {
        "ship": ["a ship in a storm", "um navio", "Schiff", "een schip"],
        "horse": ["horse", "cavalo", "paard"],
        "fan": ["a woman with a fan"],
        "skeleton / mort": ["skeleton"],
        **{tag: [tag] for tag in ("angel", "dog", "king", "tree", "bed")},
    },
)
NONSENSE = ["asdfghjkl", "xqzzy wvut", "blorf", "qwerty", "zzzz", "kjhsdf 8734", "smartphone", "pizza", "tax return"]


def report(folder: str, column: str, queries: dict[str, list[str]]) -> None:
    with Store(Path(folder).resolve()).read() as snapshot:

        def found(words: str) -> set[int]:
            alike = look_alikes(snapshot, EmbeddedBackend(snapshot), [words])
            return set(alike.rows[: alike.sure].tolist())

        truth = snapshot.facet(f"catalogue.{column}")
        pairs = [(found(words), set(truth.rows_with(value).tolist())) for value in queries for words in queries[value]]
        precision = mean(len(hits & right) / max(len(hits), 1) for hits, right in pairs)
        recall = mean(len(hits & right) / len(right) for hits, right in pairs)
        nonsense = mean(len(found(words)) for words in NONSENSE) / len(snapshot)
    print(f"{column}: {len(pairs)} queries, precision {precision:.2f}, recall {recall:.2f}; nonsense {nonsense:.2%}")


if __name__ == "__main__":
    report(sys.argv[1], *THEMES)
    report(sys.argv[2], *WOODCUTS)
