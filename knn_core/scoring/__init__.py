"""Scores without data leakage: the split, what is fitted in each fold, and the measures."""
