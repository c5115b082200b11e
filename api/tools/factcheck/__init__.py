"""The fact-checker: a cited text against its sources. A model reads the words, and code the values."""
