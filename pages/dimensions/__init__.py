"""The dimensions laboratory."""
