-- A run with no finished_at is still going, or was cut short. Either way it does not count as done.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL,
    pid INTEGER NOT NULL,
    due_at REAL,
    started_at REAL NOT NULL,
    finished_at REAL,
    ok INTEGER,
    detail TEXT NOT NULL DEFAULT 'null'
);
CREATE INDEX runs_by_job ON runs (job, id);
CREATE INDEX runs_by_time ON runs (started_at);

-- What the scheduler last planned. `since` anchors a job that has never run, so restarts cannot starve it.
CREATE TABLE jobs (
    job TEXT PRIMARY KEY,
    every TEXT NOT NULL,
    since REAL NOT NULL
);

-- Jobs whose latest turn raised an error. A turn that ends normally clears the row.
CREATE TABLE job_faults (
    job TEXT PRIMARY KEY,
    since REAL NOT NULL,
    error TEXT NOT NULL
);

CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    made_at REAL NOT NULL,
    change_id INTEGER NOT NULL, -- the newest change that it covers
    status TEXT NOT NULL,
    report TEXT NOT NULL
);

-- What has been alerted on and has not yet recovered.
CREATE TABLE alerts (
    subject TEXT PRIMARY KEY,
    raised_at REAL NOT NULL
);

-- The newest change that has been considered for an alert.
CREATE TABLE alert_cursor (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    change_id INTEGER NOT NULL
);

-- One row for each message and target. A target's URL is a secret, so only its hash is kept.
CREATE TABLE notifications (
    id INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    queued_at REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'sent', 'abandoned')),
    tries INTEGER NOT NULL DEFAULT 0,
    next_try_at REAL NOT NULL,
    error TEXT
);
CREATE INDEX notifications_waiting ON notifications (target, id) WHERE state = 'waiting';

CREATE VIEW runs_view AS
SELECT id, job, datetime(started_at, 'unixepoch') AS started,
       CASE ok WHEN 1 THEN 'ok' WHEN 0 THEN 'failed' ELSE 'unfinished' END AS outcome,
       round(finished_at - started_at, 1) AS seconds, round(started_at - due_at, 1) AS seconds_late, detail
FROM runs ORDER BY id DESC;

CREATE VIEW reports_view AS
SELECT id, datetime(made_at, 'unixepoch') AS made, status, json_extract(report, '$.summary') AS summary
FROM reports ORDER BY id DESC;

CREATE VIEW notifications_view AS
SELECT id, datetime(queued_at, 'unixepoch') AS queued, kind, title, state, tries, error
FROM notifications ORDER BY id DESC;
