"""The scaling laboratory."""
