"""A file becomes a table."""

from os import PathLike
from typing import BinaryIO

import pandas as pd


def read_table(source: str | PathLike[str] | BinaryIO) -> pd.DataFrame:
    """The table in a file, given its path or the file opened in binary mode."""
    return pd.read_csv(source)
