-- One row for each height. Base adds 432,000 a day, so the row is kept small and has no index on time.
CREATE TABLE readings (
    chain TEXT NOT NULL,
    number INTEGER NOT NULL,
    -- 0 unavailable, 1 confirmed, 2 unconfirmed, 3 disputed
    base_fee_status INTEGER NOT NULL,
    gas_limit_status INTEGER NOT NULL,
    usdc_supply_status INTEGER NOT NULL,
    -- What the first node said. Values are decimal text, because they may pass 64 bits.
    hash BLOB NOT NULL,
    parent BLOB NOT NULL,
    timestamp INTEGER NOT NULL,
    base_fee TEXT,
    gas_limit TEXT NOT NULL,
    usdc_supply TEXT,
    -- JSON, one entry a reply: [operator, ms from the timestamp to its header, ms from then to its
    -- supply or null, and, only if it has any, {its differences from the columns above}]
    said TEXT NOT NULL,
    PRIMARY KEY (chain, number)
) WITHOUT ROWID;

-- Readings of blocks that a node has since left.
CREATE TABLE orphaned_readings (
    chain TEXT NOT NULL,
    number INTEGER NOT NULL,
    base_fee_status INTEGER NOT NULL,
    gas_limit_status INTEGER NOT NULL,
    usdc_supply_status INTEGER NOT NULL,
    hash BLOB NOT NULL,
    parent BLOB NOT NULL,
    timestamp INTEGER NOT NULL,
    base_fee TEXT,
    gas_limit TEXT NOT NULL,
    usdc_supply TEXT,
    said TEXT NOT NULL,
    orphaned_at REAL NOT NULL,
    PRIMARY KEY (chain, number, hash)
) WITHOUT ROWID;

CREATE TABLE kept_readings (
    chain TEXT NOT NULL,
    number INTEGER NOT NULL,
    hash BLOB NOT NULL,
    free_brief_at REAL,  -- when a free brief last cited it; NULL if it is kept for good
    PRIMARY KEY (chain, number, hash)
) WITHOUT ROWID;

-- What is left of an hour once its readings are pruned. The figures are of confirmed values only.
CREATE TABLE reading_hours (
    chain TEXT NOT NULL,
    hour INTEGER NOT NULL,
    first_block INTEGER NOT NULL,
    last_block INTEGER NOT NULL,
    blocks INTEGER NOT NULL,
    confirmed INTEGER NOT NULL,
    disputed INTEGER NOT NULL,
    base_fee_min TEXT,
    base_fee_mean TEXT,
    base_fee_max TEXT,
    gas_limit TEXT,  -- the hour's last, as is the supply
    usdc_supply TEXT,
    PRIMARY KEY (chain, hour)
) WITHOUT ROWID;

CREATE TABLE chains (
    chain TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,  -- rises with every write, so that readers can cache
    reorg_at REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE chain_nodes (
    chain TEXT NOT NULL,
    operator TEXT NOT NULL,
    asked_at REAL NOT NULL,
    problem TEXT,
    head INTEGER,
    safe INTEGER,
    finalized INTEGER,
    owed_from INTEGER,  -- where backfill resumes after a restart
    PRIMARY KEY (chain, operator)
) WITHOUT ROWID;

CREATE TABLE node_faults (
    chain TEXT NOT NULL,
    hour INTEGER NOT NULL,
    operator TEXT NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (chain, hour, operator, kind)
) WITHOUT ROWID;

-- Heights that a reorg has opened again, until the poller takes them into a node's backlog.
CREATE TABLE rereads (
    chain TEXT NOT NULL,
    operator TEXT NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (chain, operator, number)
) WITHOUT ROWID;

-- Runs of heights that could not be read in full. They never overlap.
CREATE TABLE reading_gaps (
    chain TEXT NOT NULL,
    last_block INTEGER NOT NULL,
    first_block INTEGER NOT NULL,
    operator TEXT NOT NULL,
    cause TEXT NOT NULL,
    recorded_at REAL NOT NULL,
    PRIMARY KEY (chain, last_block)
) WITHOUT ROWID;

CREATE VIEW readings_view AS
WITH statuses (code, name) AS (VALUES (0, 'unavailable'), (1, 'confirmed'), (2, 'unconfirmed'), (3, 'disputed'))
SELECT chain, number AS block, '0x' || lower(hex(hash)) AS hash, datetime(timestamp, 'unixepoch') AS time,
    (SELECT name FROM statuses WHERE code = base_fee_status) AS base_fee_status,
    iif(base_fee_status = 3, NULL, base_fee) AS base_fee_wei,
    (SELECT name FROM statuses WHERE code = gas_limit_status) AS gas_limit_status,
    iif(gas_limit_status = 3, NULL, gas_limit) AS gas_limit,
    (SELECT name FROM statuses WHERE code = usdc_supply_status) AS usdc_supply_status,
    iif(usdc_supply_status = 3, NULL, usdc_supply) AS usdc_supply_atomic,
    said
FROM readings;

CREATE VIEW orphaned_readings_view AS
SELECT chain, number AS block, '0x' || lower(hex(hash)) AS hash, datetime(timestamp, 'unixepoch') AS time,
    datetime(orphaned_at, 'unixepoch') AS orphaned_at, said
FROM orphaned_readings;

CREATE VIEW reading_gaps_view AS
SELECT chain, first_block, last_block, last_block - first_block + 1 AS blocks, operator, cause,
    datetime(recorded_at, 'unixepoch') AS recorded_at
FROM reading_gaps;

CREATE VIEW reading_hours_view AS
SELECT chain, datetime(hour, 'unixepoch') AS hour, first_block, last_block, blocks, confirmed, disputed,
    base_fee_min, base_fee_mean, base_fee_max, gas_limit, usdc_supply
FROM reading_hours;
