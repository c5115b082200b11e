-- The changes that the fact index has taken in. One is overtaken if its page changed again
-- before the index read it: only those of its effects that lasted are known.
CREATE TABLE indexed_changes (
    change_id INTEGER PRIMARY KEY REFERENCES changes (id),
    overtaken INTEGER NOT NULL
);

-- Events were kept by address and body, so of the changes that led to one body only the last has any.
CREATE TEMP TABLE arrivals AS
SELECT c.id, c.page_id, c.url, coalesce(v.body_sha256, '') AS body_sha256
FROM changes c LEFT JOIN versions v ON v.id = c.new_version_id
WHERE c.kind != 'moved';

-- A page's latest change may still be waiting for the index.
DELETE FROM arrivals
WHERE id IN (SELECT max(id) FROM arrivals GROUP BY page_id) AND EXISTS (SELECT 1 FROM fact_pages)
  AND body_sha256 != coalesce((SELECT body_sha256 FROM fact_pages WHERE url = arrivals.url), '');

INSERT INTO indexed_changes
SELECT id, id NOT IN (SELECT max(id) FROM arrivals GROUP BY url, body_sha256) FROM arrivals;

ALTER TABLE fact_events RENAME TO events_by_body;

-- What each change did to the facts.
CREATE TABLE fact_events (
    change_id INTEGER NOT NULL REFERENCES changes (id),
    effect TEXT NOT NULL CHECK (effect IN ('made', 'broke', 'conflicted')),
    text TEXT NOT NULL,
    PRIMARY KEY (change_id, effect, text)
) WITHOUT ROWID;

INSERT INTO fact_events
SELECT max(a.id), e.effect, e.text FROM events_by_body e JOIN arrivals a USING (url, body_sha256)
GROUP BY e.url, e.body_sha256, e.effect, e.text;

DROP TABLE events_by_body;
DROP TABLE arrivals;

-- An undone review no longer counts, but its note is kept.
ALTER TABLE reviews ADD COLUMN undone_at REAL;
DROP VIEW reviews_view;
CREATE VIEW reviews_view AS
SELECT r.change_id, c.url, c.kind, c.weight, c.reason, r.reviewer, r.note,
       datetime(r.reviewed_at, 'unixepoch') AS reviewed, datetime(r.undone_at, 'unixepoch') AS undone
FROM reviews r JOIN changes c ON c.id = r.change_id;

-- Signs the console's forms where there is no operator's token. It opens nothing by itself.
CREATE TABLE form_key (key BLOB NOT NULL);
INSERT INTO form_key VALUES (randomblob(32));

CREATE TABLE ended_logins (cookie_sha256 TEXT PRIMARY KEY, ended_at REAL NOT NULL) WITHOUT ROWID;
