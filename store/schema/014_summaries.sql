-- A summary is JSON: for each value its ends, its extremes and how it was spread. See store/_summaries.py.
-- It is NULL for an hour that was pruned before this column existed.
ALTER TABLE reading_hours ADD COLUMN summary TEXT;

-- The same for finished hours that still have their readings. It can always be made again from them.
CREATE TABLE reading_summaries (
    chain TEXT NOT NULL,
    hour INTEGER NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (chain, hour)
);

-- Backfill and reorgs rewrite hours that are over.
CREATE TRIGGER reading_added AFTER INSERT ON readings BEGIN
    DELETE FROM reading_summaries WHERE chain = NEW.chain AND hour = NEW.timestamp / 3600 * 3600;
END;
CREATE TRIGGER reading_removed AFTER DELETE ON readings BEGIN
    DELETE FROM reading_summaries WHERE chain = OLD.chain AND hour = OLD.timestamp / 3600 * 3600;
END;

-- For the transaction on a brief's page.
CREATE INDEX sales_by_brief ON sales (brief_id);
