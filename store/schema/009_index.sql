-- The fact index is now updated page by page. What it held stays usable until the next crawl reads it anew.
ALTER TABLE fact_index ADD COLUMN basis TEXT NOT NULL DEFAULT '{}'; -- JSON: the rules and models that built it
ALTER TABLE fact_pages ADD COLUMN survey TEXT; -- JSON: what other pages need to know of it
ALTER TABLE fact_pages ADD COLUMN document TEXT;
ALTER TABLE fact_pages ADD COLUMN aside INTEGER NOT NULL DEFAULT 0; -- on another subject: no question searches it
ALTER TABLE confirmations ADD COLUMN text TEXT; -- the claim as shown; NULL is the whole passage
ALTER TABLE confirmations ADD COLUMN chance REAL; -- that both passages state it; NULL where no model read them
CREATE INDEX mentions_by_url ON mentions (url);
CREATE INDEX confirmations_by_second ON confirmations (second_id);

CREATE TABLE mention_vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE mention_conflicts (first_id INTEGER NOT NULL, second_id INTEGER NOT NULL, reason TEXT NOT NULL);

-- A search table that keeps no text can forget a row only when told its terms again, so both ways read this.
CREATE VIEW mention_terms AS
SELECT id, aside, json_extract(reading, '$[0]') AS own,
    json_extract(reading, '$[4]') || ' ' || json_extract(reading, '$[5]')
        || coalesce(' scope:' || replace(json_extract(scope, '$.version'), ', ', ' scope:'), '') AS context
FROM mentions JOIN fact_pages USING (url);

DROP TABLE mention_search;
CREATE VIRTUAL TABLE mention_search USING fts5(
    own, context, content = '', tokenize = "ascii tokenchars '-_/:.@$%*<>=+?^'"
);
CREATE VIRTUAL TABLE aside_search USING fts5(
    own, context, content = '', tokenize = "ascii tokenchars '-_/:.@$%*<>=+?^'"
);
INSERT INTO mention_search (rowid, own, context) SELECT id, own, context FROM mention_terms;
DROP TABLE fact_terms;

CREATE TABLE fact_spellings (
    word TEXT NOT NULL,
    spelling TEXT NOT NULL,
    uses INTEGER NOT NULL,
    PRIMARY KEY (word, spelling)
) WITHOUT ROWID;
INSERT INTO fact_spellings SELECT word, spelling, uses FROM fact_words;
DROP TABLE fact_words;
