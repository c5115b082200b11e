"""Released functions that nothing here uses any more, each a thin call to its successor."""
