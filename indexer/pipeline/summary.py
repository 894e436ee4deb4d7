"""What an index run found and did."""

from dataclasses import dataclass, field

from indexer.store.settings import Settings


@dataclass
class Findings:
    """What wants the user's attention. It stays true until a file changes, so an idle run repeats it."""

    skipped: dict[str, str] = field(default_factory=dict)  # path → cause
    rows_without_picture: list[str] = field(default_factory=list)
    ambiguous_rows: list[str] = field(default_factory=list)
    pictures_without_row: list[str] = field(default_factory=list)
    unread_dates: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on how the catalogue was read


@dataclass
class Summary:
    settings: Settings
    findings: Findings = field(default_factory=Findings)
    works: int = 0
    added: int = 0
    changed: int = 0  # the file has new content
    moved: int = 0
    recatalogued: int = 0
    missing: int = 0  # in all, not only since the last run
    held: int = 0  # decisions held for review in this run
    read: int = 0  # pictures decoded
    annotated: int = 0  # works whose scores were published
    sent: int = 0  # works sent to Elasticsearch
    absent_sources: list[str] = field(default_factory=list)
