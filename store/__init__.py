"""Keep evidence. All SQL is in this package."""
