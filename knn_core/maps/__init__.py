"""What KNN predicts all over a plane."""
