"""The audit of a brief by its buyer."""
