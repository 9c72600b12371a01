"""A file becomes a table, with a record of how it was read.

Libraries decode the bytes and split the cells. The rules in `knn_core.files` settle what no
library knows: which rows are data, and which columns are numbers.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from os import PathLike
from typing import BinaryIO

import pandas as pd
import pyarrow.compute as pc

from knn_core.kernels.threads import in_parallel
from knn_core.support.checks import InputError, Ints, check_option
from knn_core.support.wording import counted, listed, quoted
from knn_core.table import cells, delimited, workbook
from knn_core.table.grid import MAX_BYTES, Cells, Grid, check_bytes, check_shape
from knn_core.table.layout import Layout, find_layout
from knn_core.table.values import DECIMAL_MARKS, settle_numbers, typed

Source = str | PathLike[str] | BinaryIO | bytes
ROW_NAMES = "row names"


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


def read_table(source: Source, format: Format | None = None) -> pd.DataFrame:
    """The table in a text file or an .xlsx workbook, given its path, its bytes or the open file."""
    return read_file(source, format).table


def read_file(
    source: Source,
    format: Format | None = None,
    keep_text: Collection[str] = (),
    like: Format | None = None,
) -> Reading:
    """Read a table and say how.

    For more rows of a table read earlier, `keep_text` names its columns of text, and `like` is its
    format, whose decimal mark is taken if this file gives no clue. One column is then enough.
    """
    asked = format or Format()
    grid, found, sheets, notes = _open(_bytes_of(source), asked)
    columns = grid.columns

    def tidy(place: int, _: int) -> None:
        columns[place] = cells.tidy(columns[place])

    in_parallel(tidy, len(columns), 1)
    layout = find_layout(grid, asked.header)
    check_shape(len(layout.body), 0, spare_rows=0)
    body = [_rows(column, layout.body) for column in columns]
    used = [
        place
        for place, column in enumerate(body)
        if pc.max(pc.binary_length(column)).as_py() or (like and layout.names[place])
    ]
    if like is None:
        _refuse_one_column(grid, layout, len(used), None if asked.separator else found.separator)
    places = dict(zip(_unique_names(layout, used, notes), used, strict=True))
    notes += _layout_notes(grid, layout, used)

    as_text = {plain_name(name) for name in keep_text}
    settled = settle_numbers(
        {name: body[place] for name, place in places.items() if plain_name(name) not in as_text},
        {name for name, place in places.items() if place in grid.stored_as_numbers},
        found.separator,
        asked.decimal,
        like.decimal if like and like.separator == found.separator else None,
    )

    def place_of(row: int) -> str:
        return f"{grid.line_word} {grid.lines[layout.body[row]]}"

    table = {
        name: typed(name, body[place], settled.numbers.pop(name, None), place_of, notes)
        for name, place in places.items()
    }
    header = 0 if layout.header is None else int(grid.lines[layout.header])
    return Reading(  # a copy joins the columns into blocks, without which a wide table is slow
        pd.DataFrame(table, copy=len(table) > 100),
        replace(found, decimal=settled.decimal, header=header),
        tuple(notes),
        settled.doubts + _short_row_notes(grid, layout, used),
        sheets,
        sum(len(column) - int(column.count()) for column in table.values()),
    )


def plain_name(name: object) -> str:
    """A column's name as people match it: whatever its capitals, spaces and underscores."""
    return " ".join(str(name).replace("_", " ").casefold().split())


def _bytes_of(source: Source) -> bytes:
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
    if not data or data.isspace():
        raise InputError("The file is empty.")
    return data


def _open(data: bytes, asked: Format) -> tuple[Grid, Format, tuple[str, ...], list[str]]:
    if workbook.is_workbook(data):
        sheet = workbook.read_sheet(data, asked.sheet)
        merged = f"Merged cells gave their value to {counted(sheet.merged, 'cell')} below them."
        return sheet.grid, Format(sheet=sheet.name), sheet.names, [merged] if sheet.merged else []
    text, encoding = delimited.decode(data, asked.encoding)
    grid, separator = delimited.split(text, asked.separator)
    return grid, Format(separator, encoding=encoding), (), []


def _rows(column: Cells, rows: Ints) -> Cells:
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    return column.slice(rows[0], len(rows)) if unbroken else column.take(rows)


def _refuse_one_column(grid: Grid, layout: Layout, width: int, guessed: str | None) -> None:
    # One name above "1,5" or "Jo Smith" is one column, which the guessed separator cut in two.
    cut = (
        width == 2
        and guessed in (",", delimited.SPACES)
        and grid.lengths[0] == 1
        and grid.lines[:2].tolist() == [1, 2]
        and all(
            cell.lstrip("-").isdigit() if guessed == "," else not re.search(r"\d", cell)
            for row in (1, layout.body[-1])
            for cell in grid.row(row)
        )
    )
    if width < 2 or cut:
        raise InputError(
            "The file has only one column. KNN needs at least two, a feature and a target, "
            "separated by commas, semicolons, tabs, pipes or spaces."
        )


def _unique_names(layout: Layout, used: list[int], notes: list[str]) -> list[str]:
    given = [" ".join(layout.names[place].splitlines()) for place in used]
    if layout.header is not None and not given[0] and any(given):
        given[0] = ROW_NAMES
    given = [name or f"column {number}" for number, name in enumerate(given, 1)]
    names: list[str] = []
    taken, copies = set(given), Counter[str]()
    for name in given:
        copies[name] += 1
        unique = name
        while copies[name] > 1 and unique in taken:
            unique = f"{name} ({copies[name]})"
            copies[name] += unique in taken
        taken.add(unique)
        names.append(unique)
    if renamed := [quoted(new) for old, new in zip(given, names, strict=True) if old != new]:
        notes.append(f"Repeated column names were numbered: {listed(renamed)}.")
    return names


def _layout_notes(grid: Grid, layout: Layout, used: list[int]) -> list[str]:
    notes = []
    for what, rows in layout.aside.items():
        place = f"{grid.line_word}{'s' * (len(rows) > 1)} {listed(grid.lines[rows].tolist())}"
        text = quoted(" ".join(filter(None, grid.row(rows[0]))))
        notes.append(f"Set aside {place}, {what}: {text}.")
    if layout.row_names:
        notes.append("The header is one name short, so the first column holds row names, as in R.")
    kept = set(used)
    if empty := [quoted(name) for at, name in enumerate(layout.names) if name and at not in kept]:
        notes.append(f"Dropped {counted(len(empty), 'column')} with no values: {listed(empty)}.")
    return notes


def _short_row_notes(grid: Grid, layout: Layout, used: list[int]) -> tuple[str, ...]:
    short = grid.lines[layout.body[grid.lengths[layout.body] <= used[-1]]].tolist()
    if not short:
        return ()
    which = f"Line {short[0]} has" if len(short) == 1 else f"Lines {listed(short)} have"
    return (f"{which} too few cells. The last ones were taken to be missing.",)
