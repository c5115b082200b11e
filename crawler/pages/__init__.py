"""Find, fetch and snapshot the publishers' pages."""
