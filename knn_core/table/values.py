"""Columns of text become columns of numbers or of labels, with a note on each judgement."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.kernels.threads import in_parallel
from knn_core.support.wording import counted, listed, quoted
from knn_core.table import cells
from knn_core.table.cells import Numbers

DECIMAL_MARKS = {".": "point", ",": "comma"}


def settle_numbers(
    texts: dict[str, pa.Array], certain: set[str], separator: str | None, asked: str | None
) -> tuple[dict[str, Numbers], str, tuple[str, ...]]:
    """The columns of numbers, one decimal mark for all that read either way, and any doubt of it.

    Columns in `certain` were stored as numbers, so their point is no thousands mark.
    """
    names, numbers = list(texts), dict[str, Numbers]()

    def read(place: int, _: int) -> None:
        if not cells.mostly_words(texts[names[place]]):
            numbers[names[place]] = cells.read_numbers(texts[names[place]])

    in_parallel(read, len(names), 1)
    numeric = [name for name in names if name in numbers and numbers[name].words.mean() < 0.2]
    proven = Counter(numbers[name].marks[:1] for name in numeric)
    unsure = {
        name: texts[name][row].as_py()
        for name in numeric
        if name not in certain and (row := numbers[name].doubtful) is not None
    }
    # Semicolons are how spreadsheets keep the comma free for decimals.
    hint = separator == ";" and any("," in cell for cell in unsure.values())
    decimal = asked or ("," if proven[","] + hint / 2 > proven["."] else ".")
    if decimal == ",":
        numbers |= {name: cells.read_numbers(texts[name], decimal) for name in unsure}
    elif separator == "," or proven["."]:  # here nobody takes 4.325 for thousands
        unsure = {name: cell for name, cell in unsure.items() if "," in cell}
    doubts = tuple(
        f"Numbers in {listed(map(quoted, unsure))} can be read two ways. With a decimal "
        f"{DECIMAL_MARKS[decimal]}, {quoted(unsure[name])} was read as "
        f"{numbers[name].values[numbers[name].doubtful]:g}; if that is wrong, switch the decimal "
        "mark."
        for name in list(unsure)[:1]
    )
    return numbers, decimal, doubts


def typed(
    name: str, text: pa.Array, read: Numbers | None, place: Callable[[int], str], notes: list[str]
) -> pd.Series:
    """A column as numbers if every cell is one or is missing, and otherwise as it was typed."""
    if read is None or read.words.any() or np.isnan(read.values).all():
        if read and 0 < read.words.sum() <= max(1, len(text) / 5) and not read.words.all():
            first = int(read.words.argmax())
            notes.append(
                f"{quoted(name)} was kept as text, with {counted(read.words.sum(), 'cell')} not a "
                f"number like the rest: {quoted(text[first].as_py())} on {place(first)}."
            )
        column = _as_text(text)
        return column if column.count() else column.astype(float)

    values, gaps = read.values, np.isnan(read.values)
    marked = pc.unique(text.filter(gaps)).to_pylist()
    markers = [cell for cell in marked if cell not in {*cells.NO_TEXT, "nan"}]
    whole = bool(((values == np.rint(values)) | gaps).all())
    exact = whole and np.nanmax(np.abs(values)) < 2**53
    if whole:
        if not exact and cells.matches(text, r"^-?\d{16,}$").any():
            notes.append(f"{quoted(name)} was kept as text: as numbers it would lose digits.")
            return _as_text(text)
        if cells.matches(pc.unique(text.filter(pc.starts_with(text, "0"))), r"^0\d+$").any():
            notes.append(f"{quoted(name)} was kept as text: its leading zeros suggest codes.")
            return _as_text(text)
        # A few whole numbers may really be labels, like $5 and $10, or None, 1 and 2.
        worded = read.unit or {"none", "nil"} & {marker.lower() for marker in markers}
        if worded and len(np.unique(values[~gaps])) <= min(10, len(values) / 2):
            return _as_text(text)
    if markers:
        notes.append(f"In {quoted(name)}, {listed(map(quoted, markers))} counted as missing.")
    if read.unit:
        notes.append(f"{quoted(name)} was read as numbers, without {quoted(read.unit)}.")
    if len(read.marks) > 1:
        notes.append(f"{quoted(name)} mixes decimal points and commas. Both were read.")
    return pd.Series(values.astype(np.int64) if exact and not gaps.any() else values, copy=False)


def _as_text(text: pa.Array) -> pd.Series:
    return pd.Series(pc.if_else(cells.missing_text(text), None, text), dtype="str")
