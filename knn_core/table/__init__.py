"""A file becomes a table. Start with `reading`."""

from knn_core.table.reading import FILE_ENDINGS, Format, Reading, read_file, read_table

__all__ = ["FILE_ENDINGS", "Format", "Reading", "read_file", "read_table"]
