"""One module for each laboratory."""
