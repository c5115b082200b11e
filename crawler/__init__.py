"""Turn the outside world into evidence."""
