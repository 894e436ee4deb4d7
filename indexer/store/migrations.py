"""The format of a collection, and the steps from each older one to the next.

Each step is one transaction, so a killed migration leaves a whole format behind, and the next opening goes on from it.
"""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path

from indexer.store import arrays
from indexer.store.database import Database
from indexer.store.labelling import Labelling
from indexer.store.snapshot import Snapshot


def _to_format_2(db: Database) -> None:
    """Labels get identities, files get pages, and stages keep their stamps in one place."""
    for column in ("refs", "undone"):
        db.run(f"ALTER TABLE decisions ADD COLUMN {column} TEXT")
    db.run("CREATE INDEX decisions_by_batch ON decisions (batch)")
    for column in ("arrived INTEGER NOT NULL DEFAULT 0", "restored INTEGER NOT NULL DEFAULT 0", "merged_into TEXT"):
        db.run(f"ALTER TABLE works ADD COLUMN {column}")
    db.run("CREATE TABLE arrivals (path TEXT PRIMARY KEY, digest TEXT NOT NULL, row INTEGER, catalogue TEXT NOT NULL)")
    db.run("CREATE INDEX arrivals_by_digest ON arrivals (digest)")
    db.run("UPDATE works SET arrived = row")
    db.run("CREATE TABLE texts (path TEXT PRIMARY KEY, text TEXT NOT NULL)")
    db.run("CREATE TABLE pages (digest TEXT PRIMARY KEY, version INTEGER NOT NULL, found TEXT NOT NULL) WITHOUT ROWID")
    db.run("DELETE FROM files WHERE path LIKE '%.tif' OR path LIKE '%.tiff'")  # they may have further pages
    db.run("DROP TABLE comparisons")
    keys, measured = "first INTEGER NOT NULL, second INTEGER NOT NULL", "evidence REAL, lines REAL, cover REAL"
    for table, rest in (("comparisons", f"{measured}, mirrored INTEGER, fit BLOB"), ("traced", "found BLOB NOT NULL")):
        db.run(f"CREATE TABLE {table} ({keys}, {rest}, PRIMARY KEY (first, second)) WITHOUT ROWID")
    db.run("CREATE TABLE revised (work TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID")

    settings = db.get("settings", {})
    labels, chosen, spellings = settings.get("labels", {}), {}, {}
    for column, how in labels.items():
        chosen[column] = {"one_of": how["one_of"] if how.pop("kind_chosen") else None, "separators": how["separators"]}
        variants = how.pop("spellings")
        typed = Snapshot(db).facet(f"catalogue.{column}").values
        spellings[column] = sorted({variants.get(label, label) for label in typed})
    db.put("settings", settings | {"chosen_labels": chosen})
    db.put("spellings", spellings)
    db.put("findings/join", db.get("last_run", {}).get("findings"))
    if sent := db.get("elasticsearch"):
        db.put("elasticsearch", {"mapping_version": sent.pop("layout"), **sent})
    db.run("DELETE FROM meta WHERE key IN ('last_run', 'publisher', 'annotated', 'grouped', 'compared')")
    db.run("DELETE FROM blobs WHERE name = 'layout' OR name GLOB 'solved/*'")
    arrays.discard(db, "places")
    snapshot = Snapshot(db)
    labelling = Labelling(snapshot.log, snapshot.stored_settings, spellings, naming=())
    snapshot.log.rewrite(labelling.identified(snapshot.log.all(), snapshot.records.cells))
    # Format 1 does not say when a decision was undone, so it may have been just now.
    db.run(
        "REPLACE INTO revised SELECT work, max(iif(state = 'active', made, strftime('%Y-%m-%dT%H:%M:%S+00:00')))"
        " FROM decisions WHERE kind = 'label' GROUP BY work"
    )


MIGRATIONS: dict[int, Callable[[Database], None]] = {2: _to_format_2}  # by the format that each leads to
FORMAT = max(MIGRATIONS)


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def create(connection: sqlite3.Connection) -> None:
    if format_of(connection) == 0:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(f"""BEGIN; {Path(__file__).with_name("schema.sql").read_text("utf-8")}
            INSERT INTO meta VALUES ('uuid', '"{os.urandom(16).hex()}"');
            PRAGMA user_version = {FORMAT}; COMMIT;""")


def migrate(connection: sqlite3.Connection, folder: Path) -> None:
    while format_of(connection) < FORMAT:
        connection.execute("BEGIN IMMEDIATE")
        if (target := format_of(connection) + 1) <= FORMAT:  # another process may have been quicker
            MIGRATIONS[target](Database(connection, folder, {}))
            connection.execute(f"PRAGMA user_version = {target}")
        connection.execute("COMMIT")
