"""Columns of text become columns of numbers or of labels, with a note on each judgement."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.kernels.threads import in_parallel
from knn_core.support.wording import counted, listed, quoted
from knn_core.table import cells
from knn_core.table.cells import Numbers
from knn_core.table.grid import Cells

DECIMAL_MARKS = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class Settled:
    """Columns read as numbers, with one decimal mark for all that could be read either way."""

    numbers: dict[str, Numbers]
    decimal: str
    doubts: tuple[str, ...]


def settle_numbers(
    texts: dict[str, Cells],
    certain: set[str],
    separator: str | None,
    asked: str | None,
    usual: str | None,
) -> Settled:
    """The mark is the one `asked` for, or that most columns prove, or the `usual` one.

    Columns in `certain` were stored as numbers, so their point is no thousands mark.
    """
    names, numbers = list(texts), dict[str, Numbers]()

    def read(place: int, _: int) -> None:
        if not cells.mostly_words(texts[names[place]]):
            numbers[names[place]] = cells.read_numbers(texts[names[place]])

    in_parallel(read, len(names), 1)
    open_to_doubt = {
        name: row
        for name in names
        if name in numbers and name not in certain and (row := numbers[name].doubtful) is not None
    }
    written = {name: texts[name][row].as_py() for name, row in open_to_doubt.items()}
    has_comma = any("," in cell for cell in written.values())
    proven = Counter(read.marks[:1] for read in numbers.values() if read.words.mean() < 0.2)
    if proven[","] != proven["."]:
        usual = "," if proven[","] > proven["."] else "."
    # Semicolons are how spreadsheets keep the comma free for decimals.
    decimal = asked or usual or ("," if separator == ";" and has_comma else ".")

    if decimal == ",":
        numbers |= {name: cells.read_numbers(texts[name], decimal) for name in written}
    # Between commas, or beside a number like 1.5, nobody takes 4.325 for thousands.
    point_is_sure = decimal == "." and (separator == "," or proven["."] > 0)
    doubted = [
        name
        for name, cell in written.items()
        if numbers[name].words.mean() < 0.2 and ("," in cell or not point_is_sure)
    ]
    doubts = [
        f"Numbers in {listed(map(quoted, doubted))} can be read two ways. With a decimal "
        f"{DECIMAL_MARKS[decimal]}, {quoted(written[name])} was read as "
        f"{numbers[name].values[open_to_doubt[name]]:g}; if that is wrong, switch the decimal mark."
        for name in doubted[:1]
    ]
    return Settled(numbers, decimal, tuple(doubts))


def typed(
    name: str, text: Cells, read: Numbers | None, place_of: Callable[[int], str], notes: list[str]
) -> pd.Series:
    """A column as numbers if every cell is one or is missing, and otherwise as it was typed."""
    if read is None:
        return _as_text(text)
    values, gaps, words = read.values, np.isnan(read.values), int(read.words.sum())
    if gaps.all():
        return pd.Series(values) if cells.among(text, cells.NO_TEXT).all() else _as_text(text)
    if words:
        if words <= max(1, len(values) / 5):
            first = int(read.words.argmax())
            notes.append(
                f"{quoted(name)} was kept as text, with {counted(words, 'cell')} not a number "
                f"like the rest: {quoted(text[first].as_py())} on {place_of(first)}."
            )
        return _as_text(text)

    markers = cells.odd_markers(text.filter(gaps)) if gaps.any() else []
    whole = bool(((values == np.rint(values)) | gaps).all())
    exact = whole and np.nanmax(np.abs(values)) < 2**53
    if whole:
        if not exact and cells.matches(text, r"^-?\d{16,}$").any():
            notes.append(f"{quoted(name)} was kept as text: as numbers it would lose digits.")
            return _as_text(text)
        if _has_leading_zeros(text):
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


def _as_text(text: Cells) -> pd.Series:
    known = pc.if_else(cells.missing_text(text), None, text)
    return pd.Series(known.cast(pa.large_string()), dtype="str")


def _has_leading_zeros(text: Cells) -> bool:
    zeros = text.filter(pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1)))
    return bool(cells.matches(zeros, r"^0\d+$").any())
