CREATE TABLE briefs (
    id TEXT NOT NULL UNIQUE,
    created_at REAL NOT NULL,
    type TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('pass', 'fail')),
    -- held: made for a payment that has not settled, so nobody may read it yet.
    sale TEXT NOT NULL CHECK (sale IN ('free', 'held', 'charged')),
    seconds REAL NOT NULL,
    brief TEXT NOT NULL
);
CREATE INDEX briefs_by_time ON briefs (created_at);

CREATE TABLE brief_quotes (
    brief_id TEXT NOT NULL REFERENCES briefs (id) ON DELETE CASCADE,
    url TEXT NOT NULL,
    body_sha256 TEXT NOT NULL,
    quote TEXT NOT NULL
);
CREATE INDEX brief_quotes_by_brief ON brief_quotes (brief_id);
CREATE INDEX brief_quotes_by_url ON brief_quotes (url);

CREATE VIEW briefs_view AS
SELECT
    id,
    datetime(created_at, 'unixepoch') AS created_at,
    type,
    status,
    sale,
    round(seconds * 1000, 1) AS milliseconds,
    json_extract(brief, '$.question') AS question,
    json_extract(brief, '$.answer') AS answer,
    json_extract(brief, '$.fail_reasons') AS fail_reasons
FROM briefs
ORDER BY briefs.created_at DESC;
