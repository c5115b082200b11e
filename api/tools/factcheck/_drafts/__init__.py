"""A draft and its sources, as the files and addresses that a writer has."""
