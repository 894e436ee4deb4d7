"""What the stages of one run share, and what they found and did."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Self

from indexer.errors import ServerError
from indexer.pipeline.workers import Workers
from indexer.progress import Progress, no_progress
from indexer.reading.pictures.folders import Listing
from indexer.store import Snapshot, Store
from indexer.store.settings import Settings

if TYPE_CHECKING:
    from indexer.reading.catalogue.columns import Catalogue


@dataclass
class Findings:
    """What wants the user's attention. It stays true until a file changes, so an idle run repeats it."""

    skipped: dict[str, str] = field(default_factory=dict)  # path → cause
    rows_without_picture: list[str] = field(default_factory=list)
    ambiguous_rows: list[str] = field(default_factory=list)
    pictures_without_row: list[str] = field(default_factory=list)
    unread_dates: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on how the catalogue was read
    left_out: list[str] = field(default_factory=list)  # the files of removed works
    stranded: list[str] = field(default_factory=list)  # labels that have decisions, and that the catalogue has dropped

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        findings, unreadable = cls(**snapshot.findings("join")), snapshot.findings("describe")
        findings.skipped = skipped_files(snapshot)
        findings.pictures_without_row = [path for path in findings.pictures_without_row if path not in unreadable]
        findings.stranded = [f"{label} ({count:,})" for label, count in snapshot.labelling().stranded().items()]
        return findings


def skipped_files(snapshot: Snapshot) -> dict[str, str]:
    later = (snapshot.findings(stage) for stage in ("scan", "cut", "describe"))
    return {
        path: cause
        for causes in (snapshot.findings("join").get("skipped", {}), *later)
        for path, cause in causes.items()
    }


@dataclass
class Summary:
    settings: Settings = field(default_factory=Settings)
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
    would_stop: str | None = None  # in a dry run: why the real one would be refused
    absent_sources: list[str] = field(default_factory=list)
    respelt: list[str] = field(default_factory=list)  # labels and columns that the catalogue now calls otherwise
    repaired: list[str] = field(default_factory=list)  # derived data that was damaged or gone

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "findings": vars(self.findings), "settings": asdict(self.settings)}


@dataclass
class Run:
    store: Store
    progress: Progress = no_progress
    summary: Summary = field(default_factory=Summary)
    # Only an index run has these five.
    listing: Listing = field(default_factory=Listing)
    catalogues: list[Catalogue] | None = None  # if they have been read already
    rebuild: bool = False
    device: str = "cpu"  # that runs the networks
    workers: Callable[[], Workers] = Workers  # those that read the pictures
    unsent: ServerError | None = None  # raised when the local work is done
