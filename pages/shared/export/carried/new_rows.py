"""Reading new rows as the app does. Where that would take a guess, this refuses instead."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knn_core.datasets.columns import label_text, spelling
from knn_core.table.cells import NO_TEXT
from knn_core.table.header import joined_names
from knn_core.table.precedent import plain_name


class Saved(NamedTuple):
    """How the first file was saved."""

    separator: str = ","
    encoding: str = "utf_8"
    orders: tuple[tuple[str, ...], ...] = ()  # with no header: the columns that a file may hold
    aside: tuple[tuple[str, ...], ...] = ()  # its titles, units and footnotes
    row_names: bool = False  # as R writes them, with no name above
    spacers: bool = False  # whether it had empty columns


class Written(NamedTuple):
    """How a feature was written there."""

    marks: str = ""  # the decimal marks that its numbers may have; none for text
    unit: str = ""
    codes: tuple[float, ...] = ()  # numbers that mean "missing"
    labels: tuple[str, ...] = ()
    ordered: bool = False
    na_is_label: bool = False
    typical: float = 0  # size of its numbers, if they were percentages


def read_rows(path: str, names: list[str], saved: Saved) -> list[list]:
    """The cells of a text file or a workbook."""
    data = Path(path).read_bytes()
    if data.startswith(b"PK") and b"xl/workbook" in data:
        return read_workbook(data, names)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"PAR1")) or re.search(
        rb"(?im)^@data", data
    ):
        raise ValueError("This script reads text and .xlsx files. Save it as CSV.")
    is_utf8 = b"\0" not in data and data.decode(errors="ignore").encode() == data
    text = data.decode("utf_8_sig" if is_utf8 else saved.encoding, errors="replace")
    if "\ufffd" in text or "\0" in text:
        raise ValueError(f"Its text is not in the first file's encoding, {saved.encoding}.")
    if saved.separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").splitlines())
    lines = io.StringIO(text.replace("\r\r\n", "\n"), newline=None)
    rows = csv.reader(lines, delimiter=saved.separator, skipinitialspace=True, strict=True)
    return [[tidy(cell) for cell in row] for row in rows]


def read_workbook(data: bytes, names: list[str]) -> list[list]:
    """The one sheet that has the columns, with percentages as it shows them."""
    from openpyxl import load_workbook

    def shown(cell: Any) -> object:
        if cell.value is None and formulas[cell.parent.title][cell.coordinate].value:
            return "#UNSTORED"
        if isinstance(cell.value, int | float) and "%" in cell.number_format:
            return f"{cell.value * 100:.15g}%"
        is_date = hasattr(cell.value, "year")
        return str(cell.value).removesuffix(" 00:00:00") if is_date else tidy(cell.value)

    found, formulas = [], load_workbook(io.BytesIO(data))
    for sheet in load_workbook(io.BytesIO(data), data_only=True).worksheets:
        rows = [[shown(cell) for cell in row] for row in sheet]
        for area in sheet.merged_cells.ranges:  # a merged label belongs to each of its rows
            for row in filter(any, rows[area.min_row : area.max_row]):
                row[area.min_col - 1] = rows[area.min_row - 1][area.min_col - 1]
        if any(map(any, rows)):
            found.append(rows)
    if len(found) > 1:
        found = [rows for rows in found if find_header(rows, names)[2]]
    if len(found) != 1:
        raise ValueError("No one sheet plainly holds the new rows. Save them as CSV.")
    return found[0]


def tidy(cell: object) -> object:
    """Text without padding, or the apostrophe that keeps a spreadsheet from running it."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return cell
    text = unicodedata.normalize("NFC", re.sub("[\0\x1a\u200b\ufeff]", "", str(cell or "")))
    text = str(cell).upper() if isinstance(cell, bool) else re.sub(r"[^\S\t\n]", " ", text)
    return re.sub(r"^'(?='*[-=+@\t\r])", "", text.strip())


def find_header(rows: list[list], names: list[str]) -> tuple[list[str], int, bool]:
    """The header, which may take two rows; the place of its last; and whether it has all names."""
    head = [[label_text(cell) for cell in row] for row in rows[:300]]
    options = [([], -1), *((row, at) for at, row in enumerate(head))]
    for at in range(1, min(len(head), 20)):
        if len(head[at - 1]) == len(head[at]):
            options.append((joined_names(head[at - 1], head[at]), at))
    wanted = set(map(plain_name, names))
    header, last = max(options, key=lambda option: len(wanted & set(map(plain_name, option[0]))))
    return header, last, wanted <= set(map(plain_name, header))


def find_columns(rows: list[list], names: list[str], saved: Saved) -> dict[str, list]:
    """The cells under each name. An empty row between two others keeps its place."""
    header, top, _ = find_header(rows, names)
    body = rows[top + 1 :]
    said = [tuple(label_text(cell) for cell in row if cell != "") for row in body]
    filled = [at for at, cells in enumerate(said) if cells]
    if not filled:
        raise ValueError("It has no rows of data.")

    def is_data(at: int) -> bool:
        wordy = at < 3 and len(said[at]) > 1 and not any(cell[0].isdigit() for cell in said[at])
        units = wordy and any(set(said[at]) < set(old) for old in saved.aside)
        return not (units or said[at] in saved.aside or (body[at] == rows[top] and header))

    last = max(filter(is_data, filled), default=-1)
    body = [body[at] for at in range(0 if header else filled[0], last + 1) if is_data(at)]
    cells = pd.DataFrame([dict(enumerate(row)) for row in body], dtype=object).fillna("")
    used = cells.columns[(cells != "").any()]
    if not header:
        cells = cells[used] if saved.spacers else cells
        header = next((list(one) for one in saved.orders if len(one) == cells.shape[1]), [])
    elif len(used) and used[-1] >= len(header):
        if not saved.row_names or {len(row) for row in body if any(row)} != {len(header) + 1}:
            raise ValueError("A row has more cells than the header has names.")
        header = ["row names", *header]
    cells = cells.set_axis(range(cells.shape[1]), axis=1)
    cells = cells.reindex(columns=range(len(header)), fill_value="")
    places = {plain_name(name): at for at, name in reversed(list(enumerate(header)))}
    if absent := [name for name in names if plain_name(name) not in places]:
        raise ValueError(f"It lacks the columns {absent}, or is not saved as the first file was.")
    return {
        name: cells[header.index(name) if name in header else places[plain_name(name)]].tolist()
        for name in names
    }


def as_number(cell: str | float, written: Written) -> float:
    """A cell such as 1.204,5 or $1,200 or (3.5) as a number. One with no digit is a gap."""
    if not isinstance(cell, str):
        return cell
    text = re.sub("[\u2212\u2013]", "-", unicodedata.normalize("NFKC", cell))
    if not re.search(r"\d", text) or text[0] in "<>":
        return np.nan
    text = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", text)
    unit = re.escape(written.unit)
    text = re.sub(rf"^([-+]?) ?{unit} ?| ?{unit}$", r"\1", text) if unit else text
    readings = set()
    for mark in written.marks:
        apart = "[,' ]" if mark == "." else "[.' ]"
        if re.fullmatch(
            rf"[-+]?(\d*|[1-9]\d?\d?({apart}\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?", text
        ):
            readings.add(float(re.sub(apart, "", text).replace(",", ".")))
    if len(readings) != 1 or abs(number := readings.pop()) > 1e150:
        raise ValueError(f"{cell!r} is not clearly a number as the first file wrote them.")
    return number


def as_feature(cells: list, written: Written) -> pd.Series:
    """Numbers, labels, or places in an order. Rare spellings become the usual one."""
    if "#UNSTORED" in cells:
        raise ValueError("a formula has no stored value. Save the workbook from a spreadsheet.")
    gaps = set(NO_TEXT) - set(written.labels) - ({"NA"} if written.na_is_label else set())
    values = pd.Series(cells, dtype=object)
    values = values.mask(values.isin(gaps))
    if written.marks:
        numbers = values.map(lambda cell: as_number(cell, written)).astype(float)
        if values.count() and not numbers.count():
            raise ValueError(f"it holds no numbers, only text like {values.dropna().iloc[0]!r}.")
        signed = any("%" in str(cell) for cell in cells)
        if not signed and 10 * numbers[numbers != 0].abs().median() < written.typical:
            if numbers.abs().max() > 1 or not any(isinstance(cell, float) for cell in cells):
                raise ValueError("it had % signs, and without them 0.5 could mean 50% or 0.5%.")
            numbers *= 100  # a workbook holds 85% as 0.85
        values = numbers.mask(numbers.isin(written.codes))
    if not written.labels:
        return values

    def respelt(cell: object) -> str:
        alike = [one for one in written.labels if spelling(one) == spelling(label_text(cell))]
        return alike[0] if len(alike) == 1 else label_text(cell)

    values = values.map({cell: respelt(cell) for cell in values.dropna().unique()}).astype(object)
    if unseen := sorted(set(values.dropna()) - set(written.labels)):
        print("Values that the model has not seen:", unseen)
    places = {label: place for place, label in enumerate(written.labels)}
    return values.map(places).astype(float) if written.ordered else values


def read_new_rows(path: str, saved: Saved, features: dict[str, Written]) -> pd.DataFrame:
    rows, columns = read_rows(path, list(features), saved), {}
    for name, cells in find_columns(rows, list(features), saved).items():
        try:
            columns[name] = as_feature(cells, features[name])
        except ValueError as error:
            raise ValueError(f"In {name!r}, {error}") from None
    return pd.DataFrame(columns)
