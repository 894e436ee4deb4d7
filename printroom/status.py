"""What a collection holds, and whether anything is out of step."""

from typing import Any

from indexer.pipeline.run import Findings
from indexer.store import Snapshot
from indexer.store.derived import DRAFT
from search.names import Names


def status_of(snapshot: Snapshot) -> dict[str, Any]:
    from indexer.pipeline.stages import stale

    settings, names, behind = snapshot.settings, Names(snapshot), stale(snapshot)

    def works_with(facet: str) -> int:
        return len(set(snapshot.facet(facet).rows.tolist()))

    decisions = snapshot.log.counts()
    server = None
    if settings.server:
        from indexer.store import elastic

        server = {**vars(settings.server), "lag": elastic.lag(snapshot), **elastic.status(snapshot)}
    return {
        "collection": str(snapshot.folder),
        "works": len(snapshot),
        "missing": len(snapshot.facet("work.missing").rows_with("yes")),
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
        "steps": [step for step in snapshot.derived.stamps() if not step.endswith(DRAFT)],
        "stale": behind,
        "decisions": decisions.get("active", 0),
        "held": decisions.get("held", 0),
        "findings": vars(Findings.of(snapshot)) if snapshot.findings("join") else None,
        "elasticsearch": server,
    }


def label_counts(snapshot: Snapshot) -> list[dict[str, object]]:
    labelling, names = snapshot.whole.labelling(), Names(snapshot)
    groups = {"labelled": "labels", "predicted": "predicted", "rejected": "rejected"}
    return [
        {
            "column": column,
            "label": label,
            **{key: len(snapshot.facet(f"{group}.{column}").rows_with(label)) for key, group in groups.items()},
            "description": described if (described := labelling.description(column, label)) != label else None,
        }
        for column in snapshot.label_columns
        for label in names.known_values(f"labels.{column}")
    ]
