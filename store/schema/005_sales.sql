-- One row for each payment authorization. Its key is (payer, nonce), never the transaction hash:
-- a facilitator may settle several payments in one transaction.
CREATE TABLE sales (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    payer TEXT NOT NULL,            -- hex is lower-case throughout
    nonce TEXT NOT NULL,
    payment_sha256 TEXT NOT NULL,   -- the signature itself is not kept
    request_sha256 TEXT NOT NULL,
    item TEXT NOT NULL,
    network TEXT NOT NULL,
    asset TEXT NOT NULL,
    pay_to TEXT NOT NULL,
    amount INTEGER NOT NULL,        -- atomic units
    valid_before REAL NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('claimed', 'failed', 'pending', 'settled', 'expired')),
    attempt INTEGER NOT NULL DEFAULT 1,
    worker_pid INTEGER NOT NULL,
    busy_until REAL NOT NULL,
    transaction_hash TEXT,
    reason TEXT,
    brief_id TEXT,
    created_at REAL NOT NULL,
    resolved_at REAL,
    delivered_at REAL,
    result TEXT,                    -- the JSON that was bought
    UNIQUE (payer, nonce)
);
CREATE INDEX sales_by_state ON sales (state, delivered_at);
CREATE INDEX sales_by_time ON sales (created_at);

-- One payment can fail more than once, and each failure counts towards its payer's cap.
CREATE TABLE sale_failures (
    payer TEXT NOT NULL,
    failed_at REAL NOT NULL
);
CREATE INDEX sale_failures_by_payer ON sale_failures (payer, failed_at);

CREATE VIEW sales_view AS
SELECT id, datetime(created_at, 'unixepoch') AS created, item,
       CASE WHEN state != 'settled' THEN state
            WHEN delivered_at IS NULL THEN 'undelivered'
            ELSE 'delivered' END AS status,
       amount, payer, network, transaction_hash, reason, brief_id
FROM sales;
