"""The fact-checker: a cited text against its sources, by rules alone."""
