"""The parts of the KD-tree page."""
