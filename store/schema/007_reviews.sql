-- A change with no row here is unread. A later review adds a row, so no note is ever overwritten.
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    change_id INTEGER NOT NULL REFERENCES changes (id),
    reviewer TEXT NOT NULL,
    note TEXT NOT NULL,
    reviewed_at REAL NOT NULL
);
CREATE INDEX reviews_by_change ON reviews (change_id);

CREATE VIEW reviews_view AS
SELECT r.change_id, c.url, c.kind, c.weight, c.reason, r.reviewer, r.note,
       datetime(r.reviewed_at, 'unixepoch') AS reviewed
FROM reviews r JOIN changes c ON c.id = r.change_id;
