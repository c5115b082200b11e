"""HTTP routes. Each parses, calls one function and formats."""
