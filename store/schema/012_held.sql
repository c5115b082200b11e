-- A doubtful version is compared with those that its source's other pages have waiting.
CREATE INDEX pages_held ON pages (source) WHERE suspect_id IS NOT NULL;
