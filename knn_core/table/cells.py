"""Which cells are numbers, which are words, and which are missing."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import LARGEST_VALUE, Bools, Floats

ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!"]
NO_TEXT = ["", "?", "NA", "N/A", "n/a", "NaN", "NULL", "<NA>", "\\N", *ERRORS]
# Among words these may be labels, as in None, Mild, Severe. Among numbers they cannot.
NO_NUMBER = [
    *NO_TEXT,
    *("-", "--", "---", "–", "—", ".", "..", "...", "…", "*", "??"),
    *(
        spelling
        for word in ("na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing")
        for spelling in (word, word.title(), word.upper())
    ),
]

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF)"
_DIGITS = r"[.,]?\d(?:[\d.,' ]*[\d.,])?(?:[eE][-+]?\d+)?"
# What may stand around the digits, once a 0 has taken their place.
_AROUND = rf"[-+]? ?{_CURRENCY}? ?-?0-? ?(?:[%‰\p{{Sc}}]|[\p{{L}}°][\p{{L}}°/]{{0,7}}[23]?)?"
# Thousands come in threes or, in India, in twos before the last three.
_WITH_MARK = (
    r"^(?:\d*|[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:,\d\d)+{0}\d{{3}})(?:{1}\d*)?(?:[eE].*)?$"
)
_WITH_POINT = _WITH_MARK.format("[,' ]", r"\.")
_WITH_COMMA = _WITH_MARK.format("[.' ]", ",")
# Quick to compile, which is most of the time that a short column takes.
_STARTS_NUMERIC = r"^[^A-Za-z0-9]{0,3}([A-Z]{1,2}[$€£¥]|USD|EUR|GBP|CHF)?[^A-Za-z]{0,3}[0-9０-９]"
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_FEW = 200  # cells that are enough to rule something out


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers."""

    values: Floats  # NaN where a cell is missing or is a word
    words: Bools
    marks: str = ""  # the decimal marks that its cells prove: none, one or both
    doubtful: int | None = None  # a cell like 4,325, if the column's decimal mark is unknown
    unit: str = ""
    units: pa.Array | None = None  # each cell's own, if any unit was allowed


def matches(cells: pa.Array, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(cells, pattern))


def flags(answers: pa.Array) -> Bools:
    return answers.fill_null(False).to_numpy(zero_copy_only=False)


def among(cells: pa.Array, values: list[str]) -> Bools:
    return flags(pc.is_in(cells, pa.array(values, cells.type)))


def as_text(cells: pa.Array) -> pa.Array:
    """A column of a grid as text, even if it is held as numbers."""
    return cells if cells.type == pa.string() else cells.cast(pa.string()).fill_null("")


def is_filled(cells: pa.Array) -> Bools:
    if cells.type == pa.string():
        return pc.binary_length(cells).to_numpy() > 0
    return flags(pc.is_valid(cells))


def tidy(cells: pa.Array) -> pa.Array:
    """Cells without what cannot be seen: padding, odd spaces and accents stored apart."""
    if not pc.all(pc.ascii_is_printable(cells), min_count=0).as_py():
        cells = pc.replace_substring_regex(cells, r"[\x00\x1a\x{200b}\x{feff}]", "")
        cells = pc.replace_substring_regex(cells, r"\p{Zs}", " ")
        cells = pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFC"))
    cells = pc.ascii_trim_whitespace(cells)
    if pc.any(pc.starts_with(cells, "'")).as_py():
        # Downloads put an apostrophe before anything that a spreadsheet would run as a formula.
        cells = pc.replace_substring_regex(cells, r"^'('*[-=+@\t\r])", r"\1")
    return cells


def duration_text(span: timedelta) -> str:
    """As a spreadsheet shows it, such as 26:05:00."""
    hours, rest = divmod(abs(span), timedelta(hours=1))
    clock = str(timedelta(seconds=rest.total_seconds())).removeprefix("0")
    return f"-{hours}{clock}" if span < timedelta() else f"{hours}{clock}"


def code_lists(cells: pa.Array) -> list[list[int]]:
    """The distinct cells as lists of codes, if all of them could be: a list has no code twice."""
    for some in map(as_text, (cells[:_FEW], cells)):
        some = pc.unique(some.filter(~among(some, NO_NUMBER)))
        if not matches(some, r"^[1-9]?\d(, ?[1-9]?\d)*$").all():
            return []
    lists = [list(map(int, cell.split(","))) for cell in some.to_pylist()]
    return lists if all(len(set(codes)) == len(codes) for codes in lists) else []


def na_is_label(cells: pa.Array) -> bool:
    """Whether a column holds codes in capitals: beside EU and AS, NA is North America."""
    for some in (cells[:_FEW], cells):
        others = pc.unique(some.filter(~among(some, NO_TEXT)))
        if not matches(others, r"^[A-Z]{2,5}$").all():
            return False
    return bool((matches(others, r"^[A-Z]{2}$") & ~among(others, ["NO", "OK"])).any())


def looks_numeric(cells: pa.Array) -> Bools:
    """Which cells could be numbers, each taken alone."""
    found = matches(cells, r"^-?\d+([.,]\d+)?$")
    if (unsure := ~found & matches(cells, _STARTS_NUMERIC)).any():
        found[unsure] = ~np.isnan(_read_written(cells.filter(unsure), ".", any_unit=True).values)
    return found


def read_numbers(cells: pa.Array, mark: str = ".", any_unit: bool = False) -> Numbers:
    """Read a column as numbers, taking `mark` as the decimal mark if its cells leave that open."""
    cells = as_text(cells)
    if not among(cells[:_FEW], NO_NUMBER).any() and (numbers := _read_plain(cells, mark)):
        return numbers
    cells = pc.if_else(among(cells, NO_NUMBER), None, cells)
    return _read_plain(cells, mark) or _read_written(cells, mark, any_unit)


def mostly_words(cells: pa.Array) -> bool:
    """Whether a sample of the column shows that it is not worth reading as numbers."""
    some = cells.take(np.arange(0, len(cells), max(len(cells) // _FEW, 1)))
    some = some.filter(~among(some, NO_NUMBER))
    return len(some) > 0 and matches(some, _STARTS_NUMERIC).mean() < 0.5


def _read_plain(cells: pa.Array, mark: str) -> Numbers | None:
    """The quick way, for columns of bare numbers like -1.5 or 2,25 that leave no doubt."""
    own = "," if matches(cells[:_FEW], ",").any() else "."
    if own == "," and flags(pc.match_substring(cells, ".")).any():
        return None
    try:
        for some in (cells[:_FEW], cells):  # failing is slow, so fail early
            plain = pc.replace_substring(some, ",", ".") if own == "," else some
            values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    words = np.abs(values) > LARGEST_VALUE  # infinity has no distance from anything
    values = np.where(words, np.nan, values)
    for some in (cells[:_FEW], cells):
        marked = flags(pc.match_substring(some, own))
        if not matches(some.filter(marked), _EITHER_WAY).all():
            return Numbers(values, words, own)
    doubtful = int(marked.argmax()) if marked.any() else None
    return Numbers(values, words, "", doubtful) if doubtful is None or own == mark else None


def _read_written(cells: pa.Array, mark: str, any_unit: bool = False) -> Numbers:
    """Numbers as people write them: 1.204,5 or $1,200 or (3.5) or 12 kg."""
    given, cells = flags(pc.is_valid(cells)), cells.fill_null("")
    if not flags(pc.string_is_ascii(cells)).all():
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–]", "-")
        cells = pc.replace_substring(cells, "’", "'")
    digits = pc.struct_field(pc.extract_regex(cells, f"(?P<d>{_DIGITS})"), 0)
    # A column has few different surroundings, so each is looked at once.
    around = pc.replace_substring_regex(cells, _DIGITS, "0", max_replacements=1).dictionary_encode()
    kinds, kind_of = around.dictionary, around.indices.to_numpy()
    bracketed = matches(kinds, r"^\(")
    found = (matches(kinds, rf"^\(?{_AROUND}\)?$") & (bracketed == matches(kinds, r"\)$")))[kind_of]

    point, comma = found & matches(digits, _WITH_POINT), found & matches(digits, _WITH_COMMA)
    proofs = Counter({".": (point & ~comma).sum(), ",": (comma & ~point).sum()})
    marks = "".join(proven for proven, count in proofs.most_common() if count)
    digits = pc.replace_substring(pc.replace_substring(digits, "'", ""), " ", "")
    plain = pc.if_else(
        comma & (~point | ((marks or mark)[0] == ",")),
        pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", "."),
        pc.replace_substring(digits, ",", ""),
    )
    sizes = pc.if_else(point | comma, plain, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    values = np.where(matches(kinds, "[-(]")[kind_of], -sizes, sizes)

    good, unit = sizes <= LARGEST_VALUE, ""
    units = pc.replace_substring_regex(kinds, "[-+() 0]", "").take(kind_of)
    if good.any() and not any_unit:
        unit, alike = _common_unit(units, good, values)
        good &= alike & ~bracketed[kind_of[good]].all()  # (1), (2), (3) are labels
    doubts = good & matches(digits, _EITHER_WAY)
    doubtful = int(doubts.argmax()) if doubts.any() and not marks else None
    values = np.where(good, values, np.nan)
    return Numbers(values, given & ~good, marks, doubtful, unit, units if any_unit else None)


def _common_unit(units: pa.Array, good: Bools, values: Floats) -> tuple[str, Bools]:
    """The usual unit, and the cells that share it: 1.5K and 980 are not on one scale."""
    tally = pc.value_counts(units.filter(good)).to_pylist()
    ranked = [entry["values"] for entry in sorted(tally, key=lambda entry: -entry["counts"])]
    named = [unit for unit in ranked if unit]
    if len(named) == 1 and matches(pa.array(named), f"^{_CURRENCY}$").all():
        return named[0], good
    return ranked[0], among(units, ranked[:1]) | (among(units, [""]) & (values == 0))
