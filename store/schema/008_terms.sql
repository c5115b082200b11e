-- What a resource asked to be paid, as one source reported it at one time.
CREATE TABLE observations (
    id INTEGER PRIMARY KEY,
    resource TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('catalogue', 'probe', 'capture')),
    source TEXT NOT NULL,
    observed_at REAL NOT NULL,  -- 0 for an undated listing, so that it never outranks a dated one
    retrieved_at REAL NOT NULL,
    status TEXT,                -- NULL for a listing, which says nothing about how the resource answers
    offers TEXT                 -- JSON; NULL when no terms could be read
);
CREATE INDEX observations_in_order ON observations (resource, observed_at);
CREATE INDEX observations_with_terms ON observations (resource, observed_at) WHERE offers IS NOT NULL;

-- Two neighbours in a resource's history whose offers differ.
CREATE TABLE term_changes (
    after_id INTEGER PRIMARY KEY REFERENCES observations (id),
    before_id INTEGER NOT NULL REFERENCES observations (id),
    resource TEXT NOT NULL,
    detected_at REAL NOT NULL
);
CREATE INDEX term_changes_by_resource ON term_changes (resource);
CREATE INDEX term_changes_by_before ON term_changes (before_id);
CREATE INDEX term_changes_by_time ON term_changes (detected_at);

CREATE VIEW offers_view AS
SELECT o.resource, o.kind, o.source, datetime(nullif(o.observed_at, 0), 'unixepoch') AS observed_at,
       json_extract(offer.value, '$[0]') AS scheme, json_extract(offer.value, '$[1]') AS network,
       json_extract(offer.value, '$[2]') AS asset, json_extract(offer.value, '$[3]') AS pay_to,
       json_extract(offer.value, '$[4]') AS amount_atomic
FROM observations o, json_each(o.offers) offer;

CREATE VIEW term_changes_view AS
SELECT c.resource, datetime(c.detected_at, 'unixepoch') AS detected_at, new.kind,
       old.offers AS offers_before, new.offers AS offers_after
FROM term_changes c
JOIN observations old ON old.id = c.before_id
JOIN observations new ON new.id = c.after_id;
