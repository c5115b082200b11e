-- Of a pending sale. reported: the facilitator says that it failed. plain: it also gave a cause that
-- rules out a transfer, or the chain shows one. The sale is still looked up until it expires.
ALTER TABLE sales ADD COLUMN failure TEXT CHECK (failure IN ('reported', 'plain'));
-- How often its result was made for a buyer who had gone.
ALTER TABLE sales ADD COLUMN hang_ups INTEGER NOT NULL DEFAULT 0;

DROP VIEW sales_view;
CREATE VIEW sales_view AS
SELECT id, datetime(created_at, 'unixepoch') AS created, item,
       CASE WHEN state = 'pending' AND failure = 'plain' THEN 'declined'
            WHEN state != 'settled' THEN state
            WHEN delivered_at IS NULL THEN 'undelivered'
            ELSE 'delivered' END AS status,
       amount, payer, network, transaction_hash, reason, brief_id
FROM sales;
