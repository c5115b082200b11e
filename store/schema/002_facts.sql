-- The fact index. All but fact_events is derived from the current pages, and replaced in one transaction.
CREATE TABLE fact_index (fingerprint TEXT NOT NULL, built_at REAL NOT NULL, mentions INTEGER NOT NULL);

CREATE TABLE fact_pages (
    url TEXT PRIMARY KEY,
    version_id INTEGER NOT NULL,
    body_sha256 TEXT NOT NULL,
    originals TEXT NOT NULL
);

CREATE TABLE mentions (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    text TEXT NOT NULL,
    scope TEXT NOT NULL, -- JSON
    reading TEXT NOT NULL -- JSON: its terms, values and context, for search
);
-- Terms are already stemmed, and hold punctuation.
CREATE VIRTUAL TABLE mention_search USING fts5(
    confirmed, unconfirmed, context, content = '', tokenize = "ascii tokenchars '-_/:.@$%*<>=+?'"
);

CREATE TABLE confirmations (
    claim_id INTEGER NOT NULL,
    second_id INTEGER NOT NULL,
    tier TEXT NOT NULL,
    scope TEXT NOT NULL -- JSON: where both apply
);
CREATE INDEX confirmations_by_claim ON confirmations (claim_id);

CREATE TABLE disputes (mention_id INTEGER NOT NULL, rival_id INTEGER NOT NULL, reason TEXT NOT NULL);
CREATE INDEX disputes_by_mention ON disputes (mention_id);

CREATE TABLE facts (
    status TEXT NOT NULL CHECK (status IN ('confirmed', 'conflict')),
    text TEXT NOT NULL,
    tier TEXT,
    scope TEXT NOT NULL, -- JSON
    quotes TEXT NOT NULL, -- JSON
    reason TEXT
);

CREATE TABLE fact_terms (term TEXT PRIMARY KEY, mentions INTEGER NOT NULL, documents INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE fact_words (word TEXT PRIMARY KEY, spelling TEXT NOT NULL, uses INTEGER NOT NULL) WITHOUT ROWID;

-- What the arrival of each body did to the facts. A removed page has '' for its body.
CREATE TABLE fact_events (
    url TEXT NOT NULL,
    body_sha256 TEXT NOT NULL,
    effect TEXT NOT NULL CHECK (effect IN ('made', 'broke', 'conflicted')),
    text TEXT NOT NULL,
    PRIMARY KEY (url, body_sha256, effect, text)
) WITHOUT ROWID;

CREATE VIEW facts_view AS
SELECT f.status, f.text, f.tier, f.scope, json_extract(q.value, '$.quote') AS quote, json_extract(q.value, '$.url') AS url
FROM facts f, json_each(f.quotes) q;
