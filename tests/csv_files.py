"""A table as the bytes of the CSV file that the app would save."""

from pages.shared.export.downloads import csv_blocks


def safe_csv(table, separator=",", decimal="."):
    return b"".join(block for block, _ in csv_blocks(table, separator, decimal))
