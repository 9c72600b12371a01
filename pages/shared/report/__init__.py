"""The report: one HTML file, with no script, for a reader who has never heard of KNN."""
