"""A file becomes a table, with a record of how it was read.

`delimited` or `workbook` makes a grid of text. `layout` says which of its rows are data, and
`values` which of its columns are numbers.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from os import PathLike
from typing import BinaryIO

import pandas as pd
import pyarrow.compute as pc

from knn_core.support.checks import InputError, check_option
from knn_core.support.wording import counted, listed, quoted
from knn_core.table import delimited, workbook
from knn_core.table.grid import MAX_BYTES, check_bytes, check_shape
from knn_core.table.layout import find_layout
from knn_core.table.values import DECIMAL_MARKS, settle_numbers, typed

File = str | PathLike[str] | BinaryIO | bytes


@dataclass(frozen=True)
class Format:
    """How a file is written. Whatever is left as None is worked out from the file."""

    separator: str | None = None  # a space stands for any run of spaces and tabs
    decimal: str | None = None  # decides for columns, like 4,325, that could be read either way
    encoding: str | None = None
    header: int | None = None  # the line of the column names, from 1, or 0 if there are none
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name, value, options in (
            ("separator", self.separator, delimited.SEPARATORS),
            ("decimal mark", self.decimal, DECIMAL_MARKS),
            ("encoding", self.encoding, delimited.ENCODINGS),
        ):
            if value is not None:
                check_option(name, value, options)


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, and what was understood on the way to it."""

    table: pd.DataFrame
    format: Format
    notes: tuple[str, ...]  # each row set aside and each judgement made, as a sentence
    doubts: tuple[str, ...]  # the readings that could be wrong, and should be looked at
    sheets: tuple[str, ...]
    missing_cells: int


def read_table(source: File, format: Format | None = None) -> pd.DataFrame:
    """The table in a text file or an .xlsx workbook, given its path, its bytes or the open file."""
    return read_file(source, format).table


def read_file(
    source: File,
    format: Format | None = None,
    keep_text: Collection[str] = (),
    like: Format | None = None,
) -> Reading:
    """Read a table and say how.

    For more rows of a table read earlier, `keep_text` names its columns of text, and `like` is its
    format, whose decimal mark is taken if this file gives no clue. One column is then enough.
    """
    asked = format or Format()
    data, sheets = _bytes_of(source), tuple[str, ...]()
    if workbook.is_workbook(data):
        grid, sheet, sheets = workbook.read_sheet(data, asked.sheet)
        found = Format(sheet=sheet)
    else:
        text, encoding = delimited.decode(data, asked.encoding)
        grid, separator = delimited.split(text, asked.separator)
        found = Format(separator, encoding=encoding)
    notes = list(grid.notes)
    header, names, rows = find_layout(grid, asked.header, notes)
    check_shape(len(rows), 0, spare_rows=0)
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    body = [c.slice(rows[0], len(rows)) if unbroken else c.take(rows) for c in grid.columns]
    longest = [pc.max(pc.binary_length(column)).as_py() for column in body]
    used = [at for at, name in enumerate(names) if longest[at] or (like and name)]
    if len(used) < 2 and like is None:
        raise InputError(
            "The file has only one column. KNN needs at least two, a feature and a target, "
            "separated by commas, semicolons, tabs, pipes or spaces."
        )
    if empty := [quoted(name) for at, name in enumerate(names) if name and at not in used]:
        notes.append(f"Dropped {counted(len(empty), 'column')} with no values: {listed(empty)}.")
    places = dict(zip(_unique_names([names[at] for at in used], notes), used, strict=True))

    as_text = {plain_name(name) for name in keep_text}
    numbers, decimal, doubts = settle_numbers(
        {name: body[place] for name, place in places.items() if plain_name(name) not in as_text},
        {name for name, place in places.items() if place in grid.stored_as_numbers},
        found.separator,
        asked.decimal or (like.decimal if like and like.separator == found.separator else None),
    )
    if short := grid.lines[rows[grid.lengths[rows] <= used[-1]]].tolist():
        which = f"Line {short[0]} has" if len(short) == 1 else f"Lines {listed(short)} have"
        doubts += (f"{which} too few cells. The last ones were taken to be missing.",)

    def place_of(row: int) -> str:
        return f"{grid.line_word} {grid.lines[rows[row]]}"

    columns = {
        name: typed(name, body[place], numbers.pop(name, None), place_of, notes)
        for name, place in places.items()
    }
    # A copy joins the columns into blocks, without which a wide table is slow.
    table = pd.DataFrame(columns, copy=len(columns) > 100)
    found = replace(found, decimal=decimal, header=header)
    return Reading(
        table, found, tuple(notes), doubts, sheets, int(table.size - table.count().sum())
    )


def plain_name(name: object) -> str:
    """A column's name as people match it: whatever its capitals, spaces and underscores."""
    return " ".join(str(name).replace("_", " ").casefold().split())


def _bytes_of(source: File) -> bytes:
    if isinstance(source, str | PathLike):
        try:
            with open(source, "rb") as file:
                return _bytes_of(file)
        except OSError as error:
            raise InputError(f"Cannot open {source}: {error.strerror}.") from None
    data = source.read(MAX_BYTES + 1) if hasattr(source, "read") else source
    if not isinstance(data, bytes):
        raise InputError("Give a path, the file's bytes, or a file opened in binary mode ('rb').")
    check_bytes(len(data))
    return data


def _unique_names(written: list[str], notes: list[str]) -> list[str]:
    given = [" ".join(name.splitlines()) or f"column {n}" for n, name in enumerate(written, 1)]
    if any(written) and not written[0]:
        given[0] = "row names"
    names, taken = dict[str, str](), set(given)
    for name in given:
        numbered = (new for copy in count(2) if (new := f"{name} ({copy})") not in taken)
        taken.add(unique := next(numbered) if name in names else name)
        names[unique] = name
    if renamed := [quoted(new) for new, old in names.items() if old != new]:
        notes.append(f"Repeated column names were numbered: {listed(renamed)}.")
    return list(names)
