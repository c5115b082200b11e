-- Three content-addressed tables of one shape. `data` is compressed against the row that `base`
-- names, if any, and `depth` counts the rows that must be read before this one.
CREATE TABLE bodies (
    sha256 TEXT NOT NULL UNIQUE,
    base TEXT REFERENCES bodies (sha256),
    depth INTEGER NOT NULL,
    data BLOB NOT NULL
);
CREATE TABLE layouts (
    sha256 TEXT NOT NULL UNIQUE,
    base TEXT REFERENCES layouts (sha256),
    depth INTEGER NOT NULL,
    data BLOB NOT NULL
);
CREATE TABLE raws (
    sha256 TEXT NOT NULL UNIQUE,
    base TEXT REFERENCES raws (sha256),
    depth INTEGER NOT NULL,
    data BLOB NOT NULL
);

-- A row with no version_id has only ever been suspect. It is not listed as a page.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    version_id INTEGER REFERENCES versions (id),
    suspect_id INTEGER REFERENCES versions (id),
    status TEXT NOT NULL CHECK (status IN ('fresh', 'suspect', 'failing', 'removed')),
    since REAL NOT NULL,
    last_attempt_at REAL NOT NULL,
    last_success_at REAL,
    error TEXT,
    misses INTEGER NOT NULL DEFAULT 0, -- crawls in a row that found it gone
    -- The last four describe the latest good response, and are written with its version.
    raw_key TEXT,
    etag TEXT,
    last_modified TEXT,
    links BLOB
);

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    page_id INTEGER NOT NULL REFERENCES pages (id),
    url TEXT NOT NULL, -- where the bytes came from, after redirects
    fetched_at REAL NOT NULL,
    body_sha256 TEXT NOT NULL REFERENCES bodies (sha256),
    layout_sha256 TEXT NOT NULL REFERENCES layouts (sha256),
    raw_sha256 TEXT NOT NULL REFERENCES raws (sha256),
    content_type TEXT NOT NULL,
    extractor TEXT NOT NULL,
    suspect TEXT -- why it is held back; NULL for a good version
);
CREATE INDEX versions_by_page ON versions (page_id);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    page_id INTEGER NOT NULL REFERENCES pages (id),
    at REAL NOT NULL,
    via TEXT NOT NULL CHECK (via IN ('crawl', 'live')),
    outcome TEXT NOT NULL,
    error TEXT
);
CREATE INDEX attempts_by_page ON attempts (page_id);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    page_id INTEGER NOT NULL REFERENCES pages (id),
    url TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('added', 'edited', 'moved', 'removed')),
    weight TEXT NOT NULL CHECK (weight IN ('material', 'minor')),
    reason TEXT NOT NULL,
    old_version_id INTEGER REFERENCES versions (id),
    new_version_id INTEGER REFERENCES versions (id),
    detected_at REAL NOT NULL
);
CREATE INDEX changes_by_page ON changes (page_id);
CREATE INDEX changes_by_time ON changes (detected_at);

CREATE TABLE robots (origin TEXT PRIMARY KEY, rules TEXT NOT NULL, fetched_at REAL NOT NULL);

-- Retry-After, by page address or by origin.
CREATE TABLE holds (address TEXT PRIMARY KEY, until REAL NOT NULL);

CREATE VIEW pages_view AS
SELECT p.id, p.url, p.source, p.status, datetime(p.since, 'unixepoch') AS since,
       datetime(p.last_success_at, 'unixepoch') AS last_success, p.error, v.body_sha256
FROM pages p JOIN versions v ON v.id = p.version_id;

CREATE VIEW versions_view AS
SELECT id, page_id, url, datetime(fetched_at, 'unixepoch') AS fetched, body_sha256, extractor, suspect
FROM versions;

CREATE VIEW attempts_view AS
SELECT a.id, p.url, datetime(a.at, 'unixepoch') AS attempted, a.via, a.outcome, a.error
FROM attempts a JOIN pages p ON p.id = a.page_id;

CREATE VIEW changes_view AS
SELECT id, url, kind, weight, reason, datetime(detected_at, 'unixepoch') AS detected FROM changes;
