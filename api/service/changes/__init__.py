"""Changes to the watched pages: their diffs, what they touched, and their reviews."""
