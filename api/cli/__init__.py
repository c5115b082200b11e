"""Commands. Each imports what it needs inside its function, so that --help stays quick."""
