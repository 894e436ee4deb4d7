-- Settings and counters, as JSON.
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Decisions: what people said. Rows are never deleted. `digest` is the picture that they were looking at.
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    kind TEXT NOT NULL,
    work TEXT,
    digest TEXT,
    detail TEXT NOT NULL,
    who TEXT NOT NULL,
    made TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'held', 'undone')),
    refs TEXT,  -- the identities of the column and labels that `detail` names
    undone TEXT  -- `who` took it back, and when that was `made`
);
CREATE INDEX decisions_by_work ON decisions (work);
CREATE INDEX decisions_by_kind ON decisions (kind);
CREATE INDEX decisions_by_batch ON decisions (batch);
-- When this collection last learnt of a change in a work's decisions: also by an import or an undo.
CREATE TABLE revised (work TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID;
-- The photographs that verdicts were given on, where they are not works. Sizes are those of the original.
CREATE TABLE photographs (digest TEXT PRIMARY KEY, width INTEGER NOT NULL, height INTEGER NOT NULL, jpeg BLOB NOT NULL);

-- Identity and catalogue. A removed work stays here, so that it keeps its id and decisions should it return.
CREATE TABLE works (
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    former_paths TEXT NOT NULL DEFAULT '[]',
    digest TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'present' CHECK (state IN ('present', 'missing', 'removed')),
    catalogue TEXT NOT NULL DEFAULT '{}',
    arrived INTEGER NOT NULL DEFAULT 0,  -- larger for the works of a later run
    restored INTEGER NOT NULL DEFAULT 0,  -- a removed work that is wanted back
    merged_into TEXT  -- the id of the work whose file this one proved to be
);
CREATE INDEX works_by_digest ON works (digest);
-- Files that become works, or give a work (`row`) new content, once their pictures are described.
CREATE TABLE arrivals (path TEXT PRIMARY KEY, digest TEXT NOT NULL, row INTEGER, catalogue TEXT NOT NULL);
CREATE INDEX arrivals_by_digest ON arrivals (digest);

-- Everything below is derived. What comes from pixels is keyed by content, so a moved file is not read again.
-- A file of several pages has a row for each.
CREATE TABLE files (
    path TEXT PRIMARY KEY, size INTEGER NOT NULL, modified INTEGER NOT NULL, digest TEXT NOT NULL
) WITHOUT ROWID;
-- The text layers of PDFs' pages, and the size and boxes of each page that was searched for illustrations.
CREATE TABLE texts (path TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE pages (digest TEXT PRIMARY KEY, version INTEGER NOT NULL, found TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE unreadable (digest TEXT PRIMARY KEY, cause TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE thumbnails (digest TEXT PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE derived (
    step TEXT NOT NULL, digest TEXT NOT NULL, slot INTEGER NOT NULL, facts TEXT NOT NULL, PRIMARY KEY (step, digest)
);
CREATE TABLE predictions (row INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE families (row INTEGER PRIMARY KEY, plate TEXT, family TEXT);
-- The pairs of pictures that families rest on, each picture known by the start of its digest. NULL: not yet compared.
CREATE TABLE comparisons (
    first INTEGER NOT NULL, second INTEGER NOT NULL, evidence REAL, lines REAL, cover REAL, mirrored INTEGER, fit BLOB,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
-- What tracing has worked out: a pair's measures, a picture's keypoints (`second` is -1), or the pairs that it chose.
CREATE TABLE traced (
    first INTEGER NOT NULL, second INTEGER NOT NULL, found BLOB NOT NULL, PRIMARY KEY (first, second)
) WITHOUT ROWID;

-- What readers see. A removed work's document has no body; `revision` tells Elasticsearch what it lacks.
CREATE TABLE documents (row INTEGER PRIMARY KEY, revision INTEGER NOT NULL, id TEXT NOT NULL, body TEXT);
CREATE INDEX documents_by_revision ON documents (revision);
CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'ascii');

-- Integer-coded facets and fitted models. `stamp` changes with the data, so readers can keep what they parsed.
CREATE TABLE blobs (name TEXT PRIMARY KEY, stamp INTEGER NOT NULL, data BLOB NOT NULL);
