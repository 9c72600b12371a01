"""Columns of text become columns of numbers or of labels, with a note on each judgement."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.kernels.threads import in_parallel
from knn_core.support.checks import Floats
from knn_core.support.wording import listed, quoted
from knn_core.table import cells
from knn_core.table.cells import Numbers
from knn_core.table.grid import Declared
from knn_core.table.precedent import Kind, Precedent

DECIMAL_MARKS = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class Written:
    """The rows of data as text, with the notes and warnings about them so far."""

    columns: dict[str, pa.Array]  # as in a `Grid`, declared numbers may be held as numbers
    stored_as_numbers: set[str]  # so their point is no thousands mark
    declared: dict[str, Declared]
    place: Callable[[int], str]  # where a row is in the file, such as "line 7"
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def typed(
    written: Written, separator: str | None, asked: str | None, precedent: Precedent | None
) -> tuple[dict[str, pd.Series], dict[str, Kind], str]:
    """The columns, how each was read, and the file's decimal mark."""
    known = precedent.kinds_of(list(written.columns)) if precedent else {}
    numbers = _read_numbers(written, known)
    _settle_lists(written, numbers, known, separator, asked)
    decimal, marks = _settle_marks(written, numbers, separator, asked, precedent)
    columns, kinds = {}, {}
    for name in written.columns:
        read, kind, values = numbers.pop(name, None), known.get(name), None
        if read and kind:
            values = _as_before(written, name, read, kind)
        elif read:
            values = _if_numbers(written, name, read)
        if read is None or values is None:
            columns[name], kinds[name] = _as_text(written, name, kind)
        else:
            largest = float(np.fmax.reduce(np.abs(values), initial=0))
            kinds[name] = Kind(True, (), marks[name], read.unit, _size(values), largest)
            whole = (values == np.rint(values)).all() and largest < 2**53
            columns[name] = pd.Series(values.astype(np.int64) if whole else values, copy=False)
    return columns, kinds, decimal


def _as_text(written: Written, name: str, kind: Kind | None) -> tuple[pd.Series, Kind]:
    """A column of labels. Where its type is declared, only an empty cell is missing."""
    text, declared = cells.as_text(written.columns[name]), written.declared.get(name)
    if kind:
        labels = list(kind.labels)
    elif declared and not declared.is_numbers:
        labels = pc.unique(text.filter(cells.among(text, cells.NO_TEXT[1:]))).to_pylist()
    else:
        labels = ["NA"] if cells.na_is_label(text) else []
    text = pc.if_else(cells.among(text, list(set(cells.NO_TEXT) - set(labels))), None, text)
    if declared and (categories := declared.categories) is not None:
        codes = pc.index_in(text, categories.cast(pa.string())).fill_null(-1).to_numpy()
        if (non_numbers := (codes < 0) & cells.flags(pc.is_valid(text))).any():
            first = int(non_numbers.argmax())
            written.doubts.append(
                f"{quoted(name)} has values that the file does not declare, such as "
                f"{quoted(text[first].as_py())} on {written.place(first)}. They were kept."
            )
            categories = pc.unique(pa.concat_arrays([categories, text.filter(non_numbers)]))
            codes = pc.index_in(text, categories).fill_null(-1).to_numpy()
        values = pd.Categorical.from_codes(codes, categories.to_pandas(), declared.ordered)
        return pd.Series(values), Kind(False, tuple(labels))
    column = pd.Series(text, dtype="str")
    return column if kind or column.count() else column.astype(float), Kind(False, tuple(labels))


def _read_numbers(written: Written, known: dict[str, Kind]) -> dict[str, Numbers]:
    names, found = list(written.columns), dict[str, Numbers]()

    def read(place: int, _: int) -> None:
        name, text = names[place], written.columns[names[place]]
        if name in known:
            wanted = known[name].is_numbers
        elif name in written.declared:
            wanted = written.declared[name].is_numbers
        else:
            wanted = not cells.mostly_words(text)
        if wanted:
            found[name] = cells.read_numbers(text, any_unit=name in known)

    in_parallel(read, len(names), 1)
    return {name: found[name] for name in names if name in found}


def _settle_lists(
    written: Written,
    numbers: dict[str, Numbers],
    known: dict[str, Kind],
    separator: str | None,
    asked: str | None,
) -> None:
    """Take out of `numbers` the columns in which 3,5 means the answers 3 and 5."""
    commas = [name for name, read in numbers.items() if "," in read.marks or read.words.any()]
    found = {name: lists for name in commas if (lists := cells.code_lists(written.columns[name]))}
    other_marks = {read.marks[:1] for name, read in numbers.items() if name not in found}
    if asked == ",":
        return
    for name, lists in found.items():
        text = cells.as_text(written.columns[name])
        first, later = {codes[0] for codes in lists}, {c for codes in lists for c in codes[1:]}
        # The same few codes come up in any place, unlike the 65 of 1,65 or the one 5 of halves.
        shared = 2 * len(first & later) >= len(later)
        orderly = later <= first or all(codes == sorted(codes) for codes in lists)
        regular = orderly and len(later) > 1 and len(text) >= 3 * len(lists)
        evident = max(map(len, lists)) > 2 or (shared and (regular or "." in other_marks))
        possible = separator == "," and "," not in other_marks
        if not (evident or possible) or (name in known and known[name].mark == ","):
            continue
        said = "a number. If it is a list of answers, choose the decimal point"
        if name not in known and (asked or (evident and "," not in other_marks)):
            said = "a list of answers. If it is a number, choose the decimal comma"
            del numbers[name]
        example = quoted(text[int(cells.matches(text, ",").argmax())].as_py())
        remarks = written.notes if asked else written.doubts
        remarks.append(f"In {quoted(name)}, {example} was read as {said}.")


def _settle_marks(
    written: Written,
    numbers: dict[str, Numbers],
    separator: str | None,
    asked: str | None,
    precedent: Precedent | None,
) -> tuple[str, dict[str, str]]:
    """Return the file's decimal mark and each column's, and read ambiguous columns again."""
    known = precedent.kinds_of(list(numbers)) if precedent else {}
    numeric = [name for name, read in numbers.items() if name in known or read.words.mean() < 0.2]
    # Ignore columns that only the new rows have, such as a reference like 1.10.
    proofs = {name: numbers[name].marks[0] for name in known or numeric if numbers[name].marks}
    unsure = {
        name: written.columns[name][row].as_py()
        for name in numeric
        if name not in written.stored_as_numbers and (row := numbers[name].doubtful) is not None
    }
    earlier = {name: kind.mark for name, kind in known.items() if kind.mark and not asked}
    if 2 * sum(earlier.get(name, mark) != mark for name, mark in proofs.items()) > len(proofs):
        earlier = {}  # this file is plainly written the other way
    votes = Counter((earlier | proofs).values())
    # Spreadsheets use semicolons when the comma is the decimal mark, which breaks a tie.
    hint = separator == ";" and any("," in cell for cell in unsure.values())
    decimal = asked or ("," if votes[","] + hint / 2 > votes["."] else ".")

    marks = dict.fromkeys(numbers, decimal if asked or votes or unsure else "") | earlier | proofs
    for name, cell in list(unsure.items()):
        as_before = name in earlier and precedent and precedent.separator == separator
        ways = {
            ".": numbers[name],
            ",": cells.read_numbers(written.columns[name], ",", name in known),
        }
        if name in earlier and not as_before and (size := known[name].size):
            # Another separator may mean another mark. One reading is a thousand times the other.
            off = {mark: abs(np.log(_size(read.values) / size)) for mark, read in ways.items()}
            marks[name] = min(off, key=off.__getitem__)
        numbers[name] = ways[marks[name]]
        # Between commas, or beside a number like 1.5, nobody takes 4.325 for thousands.
        plainly = marks[name] == "." and "," not in cell and (separator == "," or votes["."])
        if as_before or plainly or (known and name not in known):
            del unsure[name]
    if unsure:
        name, cell = next(iter(unsure.items()))
        written.doubts.append(
            f"Numbers in {listed(map(quoted, unsure))} can be read two ways. With a decimal "
            f"{DECIMAL_MARKS[marks[name]]}, {quoted(cell)} was read as "
            f"{numbers[name].values[numbers[name].doubtful]:g}. If that is wrong, change the "
            "decimal mark."
        )
    # A workbook's numbers say nothing of how its owner writes them.
    stored = written.stored_as_numbers if separator is None else ()
    return decimal, marks | dict.fromkeys(stored, "")


def _if_numbers(written: Written, name: str, read: Numbers) -> Floats | None:
    """A column's numbers, if every cell is one or is missing, and they are not codes or labels."""
    text, notes = written.columns[name], written.notes
    values, is_missing = read.values, np.isnan(read.values)
    if is_missing.all():
        return None
    if read.words.any() and name not in written.declared:
        if read.words.sum() <= max(1, len(text) / 5):
            notes.append(
                f"{quoted(name)} was kept as text. It has "
                f"{_describe_non_numbers(written, name, read)}."
            )
        return None
    marked = pc.unique(cells.as_text(text.filter(is_missing))).to_pylist()
    markers = [cell for cell in marked if cell not in {*cells.NO_TEXT, "nan"}]
    if ((values == np.rint(values)) | is_missing).all():
        large = cells.as_text(text.filter(np.abs(values) >= 2**53))
        if len(large) and cells.matches(large, r"^-?\d{16,}$").any():
            notes.append(
                f"{quoted(name)} was kept as text, because as numbers it would lose digits."
            )
            return None
        if name not in written.declared and _has_leading_zeros(text):
            notes.append(
                f"{quoted(name)} was kept as text, because its leading zeros suggest codes."
            )
            return None
        # A few whole numbers may really be labels, like $5 and $10, or None, 1 and 2.
        worded = read.unit not in ("", "%") or {"none", "nil"} & set(map(str.lower, markers))
        if (
            worded
            and name not in written.declared
            and len(np.unique(values[~is_missing])) <= min(10, len(values) / 2)
        ):
            return None
    if markers:
        notes.append(f"In {quoted(name)}, {listed(map(quoted, markers))} counted as missing.")
    if read.unit:
        notes.append(f"{quoted(name)} was read as numbers, without {quoted(read.unit)}.")
    if len(read.marks) > 1:
        notes.append(f"{quoted(name)} mixes decimal points and commas. Both were read.")
    return values


def _has_leading_zeros(text: pa.Array) -> bool:
    return bool(cells.matches(pc.unique(text.filter(pc.starts_with(text, "0"))), r"^0\d+$").any())


def _as_before(written: Written, name: str, read: Numbers, kind: Kind) -> Floats | None:
    """The numbers of a column that held numbers in the first file, unless it has only words."""
    values, given = read.values, ~np.isnan(read.values)
    if not given.any():
        return None if read.words.any() else values
    if read.words.any():
        non_numbers = _describe_non_numbers(written, name, read)
        written.doubts.append(f"{quoted(name)} has {non_numbers}. Such cells count as missing.")
    units = {""} if read.units is None else set(pc.unique(read.units.filter(given)).to_pylist())
    size, factor = _size(values), 1.0
    fits = 100 * np.nanmax(np.abs(values)) <= max(100, 2 * kind.largest)
    # Without its sign a percentage may be 85 or 0.85, and only its size can tell.
    if units == {"%"} and not kind.unit and size > 10 * kind.size:
        factor = 0.01
    elif units == {""} and kind.unit == "%" and 10 * size < kind.size and fits:
        factor = 100 if name in written.stored_as_numbers or given.sum() > 4 else 1
    elif units <= {"", kind.unit}:
        return values
    here = listed(quoted(unit) for unit in sorted(units - {"", kind.unit})) or "no unit"
    written.doubts.append(
        f"{quoted(name)} has {here} here, but had {quoted(kind.unit) if kind.unit else 'no unit'} "
        "in the first file. Its numbers were "
        + {0.01: "divided by 100.", 100: "multiplied by 100."}.get(factor, "not converted.")
    )
    return np.round(values * factor, 12) if factor != 1 else values


def _describe_non_numbers(written: Written, name: str, read: Numbers) -> str:
    first, count = int(read.words.argmax()), int(read.words.sum())
    what = (
        "1 cell that is not a number:"
        if count == 1
        else f"{count:,} cells that are not numbers, such as"
    )
    example = quoted(cells.as_text(written.columns[name])[first].as_py())
    return f"{what} {example} on {written.place(first)}"


def _size(values: Floats) -> float:
    some = np.abs(values[:: len(values) // 1000 + 1])
    return float(np.median(some[some > 0])) if (some > 0).any() else 0.0
