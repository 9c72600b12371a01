"""A file becomes a table. Start with `reading`."""

from knn_core.table.reading import Format, Reading, read_file, read_table

__all__ = ["Format", "Reading", "read_file", "read_table"]
