"""Decide when things run, and report on them."""
