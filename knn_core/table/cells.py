"""Which cells are numbers, which are words, and which are missing."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import LARGEST_VALUE, Bools, Floats
from knn_core.table.grid import Cells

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
_AROUND = (
    rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<currency>{_CURRENCY}?) ?(?P<inner>-?)0(?P<after>-?)"
    r" ?(?P<unit>(?:[%‰\p{Sc}]|[\p{L}°][\p{L}°/]{0,7}[23]?)?)(?P<close>\)?)$"
)
# Thousands come in threes or, in India, in twos before the last three.
_WITH_MARK = (
    r"^(?:\d*|[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:,\d\d)+{0}\d{{3}})(?:{1}\d*)?(?:[eE].*)?$"
)
_WITH_POINT = _WITH_MARK.format("[,' ]", r"\.")
_WITH_COMMA = _WITH_MARK.format("[.' ]", ",")
# Quick to compile, which is most of the time that a short column takes.
_STARTS_NUMERIC = r"^[^A-Za-z0-9]{0,3}([A-Z]{1,2}[$€£¥]|USD|EUR|GBP|CHF)?[^A-Za-z]{0,3}[0-9０-９]"
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_GLANCE = 200  # cells that are enough to rule something out


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers."""

    values: Floats  # NaN where a cell is missing or is a word
    words: Bools
    marks: str = ""  # the decimal marks that its cells prove: none, one or both
    doubtful: int | None = None  # a cell like 4,325, if nothing in the column settles its reading
    unit: str = ""


def matches(cells: Cells, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(cells, pattern))


def flags(answers: Cells) -> Bools:
    return pc.fill_null(answers, False).to_numpy(zero_copy_only=False)


def among(cells: Cells, values: list[str]) -> Bools:
    return flags(pc.is_in(cells, pa.array(values, cells.type)))


def tidy(cells: Cells) -> Cells:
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


def missing_text(cells: Cells) -> Bools:
    """Which cells of a column of words are missing. Beside EU and AS, NA is North America."""
    missing = among(cells, NO_TEXT)
    if among(cells, ["NA"]).any():
        others = pc.unique(cells.filter(~missing))
        if len(others) and matches(others, r"^[A-Z]{2,5}$").all():
            codes = matches(others, r"^[A-Z]{2}$") & ~among(others, ["NO", "OK"])
            if codes.any():
                return missing & ~among(cells, ["NA"])
    return missing


def odd_markers(gaps: Cells) -> list[str]:
    """The less usual ways in which some missing cells were written."""
    usual = {*NO_TEXT, "nan"}
    return [cell for cell in pc.unique(gaps).to_pylist() if cell not in usual]


def looks_numeric(cells: Cells) -> Bools:
    """Which cells could be numbers, each taken alone."""
    found = matches(cells, r"^-?\d+([.,]\d+)?$")
    if (unsure := ~found & matches(cells, _STARTS_NUMERIC)).any():
        found[unsure] = ~np.isnan(_read_written(cells.filter(unsure), ".", any_unit=True).values)
    return found


def read_numbers(cells: Cells, mark: str = ".") -> Numbers:
    """Read a column as numbers, taking `mark` as the decimal mark if its cells leave that open."""
    missing = among(cells, NO_NUMBER)
    if missing.any():
        cells = pc.if_else(missing, None, cells)
    return _read_plain(cells, mark) or _read_written(cells, mark)


def mostly_words(cells: Cells) -> bool:
    """Whether a glance along the column shows that it is not worth reading as numbers."""
    some = cells.take(np.arange(0, len(cells), max(len(cells) // _GLANCE, 1)))
    some = some.filter(~among(some, NO_NUMBER))
    return len(some) > 0 and matches(some, _STARTS_NUMERIC).mean() < 0.5


def _read_plain(cells: Cells, mark: str) -> Numbers | None:
    """The quick way, for columns of bare numbers like -1.5 or 2,25."""
    start = cells[:_GLANCE]
    own = "," if matches(start, ",").any() else "."
    proven = bool((matches(start, r"[.,]") & ~matches(start, _EITHER_WAY)).any())
    if own == "," and (not proven or pc.any(pc.match_substring(cells, ".")).as_py()):
        return None
    try:
        plain = pc.replace_substring(cells, ",", ".") if own == "," else cells
        values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    doubtful = None
    if not proven and (pointed := flags(pc.match_substring(cells, "."))).any():
        proven = not matches(cells.filter(pointed), _EITHER_WAY).all()
        if not proven and mark != own:
            return None
        doubtful = None if proven else int(pointed.argmax())
    words = np.abs(values) > LARGEST_VALUE  # infinity has no distance from anything
    return Numbers(np.where(words, np.nan, values), words, own if proven else "", doubtful)


def _read_written(cells: Cells, mark: str, any_unit: bool = False) -> Numbers:
    """Numbers as people write them: 1.204,5 or $1,200 or (3.5) or 12 kg."""
    given = flags(pc.is_valid(cells))
    cells = pc.fill_null(cells, "")
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–]", "-")
        cells = pc.replace_substring(cells, "’", "'")
    digits = pc.fill_null(pc.struct_field(pc.extract_regex(cells, f"(?P<d>{_DIGITS})"), 0), "")
    # A column has few different surroundings, so each is taken apart once.
    around = pc.replace_substring_regex(cells, _DIGITS, "0", max_replacements=1)
    kinds = pc.unique(around)
    kind_of = pc.index_in(around, kinds).to_numpy()
    parts = pc.extract_regex(kinds, _AROUND)

    def part(name: str) -> pa.Array:
        return pc.fill_null(pc.struct_field(parts, name), "")

    def has(name: str, text: str) -> Bools:
        return flags(pc.equal(part(name), text))[kind_of]

    bracketed = has("open", "(")
    found = flags(pc.is_valid(parts))[kind_of] & (bracketed == has("close", ")"))
    point, comma = found & matches(digits, _WITH_POINT), found & matches(digits, _WITH_COMMA)
    counts = {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}
    marks = "".join(sorted(filter(counts.__getitem__, counts), key=lambda m: -counts[m]))
    by_comma = comma & (~point | ((marks or mark)[0] == ","))
    plain = pc.replace_substring(pc.replace_substring(digits, "'", ""), " ", "")
    plain = pc.if_else(
        by_comma,
        pc.replace_substring(pc.replace_substring(plain, ".", ""), ",", "."),
        pc.replace_substring(plain, ",", ""),
    )
    values = pc.if_else(point | comma, plain, None).cast(pa.float64())
    values = values.to_numpy(zero_copy_only=False)
    negative = has("sign", "-") | has("inner", "-") | has("after", "-") | bracketed
    values = np.where(negative, -values, values)
    good, unit = np.abs(values) <= LARGEST_VALUE, ""
    if good.any() and not any_unit:
        units = pc.binary_join_element_wise(
            part("currency"), part("unit"), pa.scalar("", cells.type)
        )
        unit, alike = _common_unit(units.take(kind_of), good, values)
        good &= alike & ~bracketed[good].all()  # (1), (2), (3) are labels, not debts
    doubts = good & matches(digits, _EITHER_WAY)
    doubtful = int(doubts.argmax()) if doubts.any() and not marks else None
    return Numbers(np.where(good, values, np.nan), given & ~good, marks, doubtful, unit)


def _common_unit(units: Cells, good: Bools, values: Floats) -> tuple[str, Bools]:
    """The usual unit, and the cells that share it: 1.5K and 980 are not on one scale."""
    tally = pc.value_counts(units.filter(good)).to_pylist()
    ranked = [entry["values"] for entry in sorted(tally, key=lambda entry: -entry["counts"])]
    named = [unit for unit in ranked if unit]
    if len(named) == 1 and matches(pa.array(named), f"^{_CURRENCY}$").all():
        return named[0], good
    return ranked[0], among(units, ranked[:1]) | (among(units, [""]) & (values == 0))
