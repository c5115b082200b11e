"""Read blocks from independent nodes."""
