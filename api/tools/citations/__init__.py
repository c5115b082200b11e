"""The citation table: evidence rows in, one reproducible report out."""
