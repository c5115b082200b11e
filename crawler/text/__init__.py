"""Read a page as text, passages and differences."""
