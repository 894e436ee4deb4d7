"""What a collection holds, and whether anything is out of step."""

from typing import Any

from indexer.store import derived
from indexer.store.decisions import Labelling
from indexer.store.postings import Postings
from indexer.store.snapshot import Snapshot
from search.names import Names


def status_of(snapshot: Snapshot) -> dict[str, Any]:
    db, settings, names = snapshot.db, snapshot.settings, Names(snapshot)

    def works_with(facet: str) -> int:
        return len(set(Postings.of(db, facet).rows.tolist()))

    decisions = dict(db.run("SELECT state, count(*) FROM decisions GROUP BY state").fetchall())
    server = None
    if settings.server:
        from indexer.store import elastic

        server = {**vars(settings.server), "lag": elastic.lag(db), **elastic.status(db)}
    return {
        "collection": str(db.folder),
        "works": len(snapshot.rows.in_id_order),
        "missing": len(Postings.of(db, "work.missing").rows_with("yes")),
        "sources": [*settings.harvests, *settings.sources],
        "catalogues": settings.catalogue_files,
        "columns": settings.columns,
        "roles": settings.roles,
        "labels": {
            column: {
                "kind": "one-of" if settings.label_column(column).one_of else "any-of",
                "separators": settings.label_column(column).separators,
                "labels": len(names.known_values(f"labels.{column}")),
                "labelled": works_with(f"labels.{column}"),
                "predicted": works_with(f"predicted.{column}"),
            }
            for column in snapshot.label_columns
        },
        "steps": list(derived.stamps(db)),
        "decisions": decisions.get("active", 0),
        "held": decisions.get("held", 0),
        "findings": db.get("last_run", {}).get("findings"),
        "elasticsearch": server,
    }


def label_counts(snapshot: Snapshot) -> list[dict[str, object]]:
    labelling, names = Labelling(snapshot.db, snapshot.settings), Names(snapshot)
    groups = {"labelled": "labels", "predicted": "predicted", "rejected": "rejected"}
    return [
        {
            "column": column,
            "label": label,
            **{
                key: len(Postings.of(snapshot.db, f"{group}.{column}").rows_with(label))
                for key, group in groups.items()
            },
            "description": described if (described := labelling.description(column, label)) != label else None,
        }
        for column in snapshot.label_columns
        for label in names.known_values(f"labels.{column}")
    ]
