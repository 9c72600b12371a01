"""Honest scores: the split, what is fitted inside each fold, and the measures."""
