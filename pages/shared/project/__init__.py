"""Projects: a table and its whole analysis, saved as one file and opened again."""
