"""Assemble and judge verified briefs."""
