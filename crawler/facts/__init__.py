"""Decide which passages state the same fact."""
