"""The laboratory for choosing k."""
