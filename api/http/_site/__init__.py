"""The pages that anyone may open in a browser. They run no script and load no other file."""
