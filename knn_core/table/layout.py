"""Which rows are data: setting aside titles, units, totals and notes, and refusing long rows."""

from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import Bools, Floats, InputError, Ints
from knn_core.support.wording import listed, quoted
from knn_core.table.cells import NO_NUMBER, among, flags, looks_numeric, matches, read_numbers
from knn_core.table.grid import Grid
from knn_core.table.header import Survey, describes_columns, find_header

TOTAL = r"(?i)^((grand|sub)[ -]?)?(total[se]?|totaal|sums?|summe|gesamt\w*|somme|suma|итого|合計)"
AVERAGE = r"(?i)^(average|avg|mean|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio):?$"
FOOTNOTE = r"(?i)^[#*]|^(source|note)s?\b|\w:( |$)"


def find_layout(grid: Grid, line: int | None, notes: list[str]) -> tuple[int, list[str], Ints]:
    """The header's line or 0, which is found unless given; the columns' names; the rows of data."""
    filled = np.array([pc.binary_length(column).to_numpy() > 0 for column in grid.columns])
    if not filled.any():
        raise InputError("The file is empty.")
    body = np.flatnonzero(filled.any(axis=0))
    survey = Survey(grid, body)
    if line and line not in grid.lines[body]:
        raise InputError(f"There is no header on {grid.line_word} {line}.")
    if line is None:
        top, start = find_header(survey)
    else:
        top = int(np.searchsorted(grid.lines[body], line)) if line else None
        start = 0 if top is None else top + 1
    header = None if top is None else body[top]
    names = [""] * len(grid.columns) if header is None else grid.row(header)

    def set_aside(what: str, rows: Ints) -> Ints:
        if len(rows):
            place = f"{grid.line_word}{'s' * (len(rows) > 1)} {listed(grid.lines[rows])}"
            text = quoted(" ".join(filter(None, grid.row(rows[0]))))
            notes.append(f"Set aside {place}, {what}: {text}.")
        return body[~np.isin(body, rows)]

    body = set_aside("above the table", body[: start if top is None else top])
    if header is not None:
        body, under = body[1:], np.flatnonzero(np.isin(survey.rows[:-1], body[1:4]))
        described = list(takewhile(lambda row: describes_columns(survey, row), under.tolist()))
        body = set_aside("units or a description under the header", survey.rows[described])
        body = set_aside("a repeat of the header", _repeats(grid, names, body))
    body = set_aside("a note", _notes(grid, survey, body, filled))
    body = set_aside("another table below the first", _second_table(grid, survey, body))
    body = set_aside("a total or an average", _summaries(grid, survey, body))
    if not len(body):
        raise InputError("The file has column names but no rows of data.")

    names[0] = names[0].removeprefix("# ")  # as NumPy writes a header
    width = named = np.bincount(grid.lengths[body]).argmax()
    if header is not None:
        width, named = grid.lengths[header], np.flatnonzero(filled[:, header])[-1] + 1
        # R writes a name before each row, and no column name above those names.
        longer = grid.lengths[body].min() > width and filled[width, body].mean() > 0.5
        if longer and len(pc.unique(grid.columns[0].take(body))) == len(body):
            notes.append("The header is one name short, so the first column is row names, as in R.")
            names, width, named = ["", *names[:-1]], width + 1, named + 1
    # There is no telling which cell is the extra one, and a guess would shift the rest.
    if len(long := body[((grid.lengths > width) & filled[named:].any(axis=0))[body]]):
        others = f" So do {len(long) - 1:,} more." if len(long) > 1 else ""
        raise InputError(
            f"Line {grid.lines[long[0]]} has {np.flatnonzero(filled[:, long[0]])[-1] + 1} cells, "
            f"but the table has {named} columns.{others} A value that contains the separator "
            "needs double quotes around it."
        )
    return 0 if header is None else int(grid.lines[header]), names, body


def _repeats(grid: Grid, names: list[str], body: Ints) -> Ints:
    """Where two files were joined, header and all."""
    for column, name in zip(grid.columns, names, strict=True):
        body = body[flags(pc.equal(column.take(body), name))]
    return body[:0] if "".join(names).isdigit() else body


def _notes(grid: Grid, survey: Survey, body: Ints, filled: Bools) -> Ints:
    """A word alone on its line anywhere, and remarks below the table."""
    if survey.usual < 2:
        return body[:0]
    first = survey.filled.any(axis=0).argmax()
    alone = (filled[first] & ~filled[first + 1 :].any(axis=0))[body]
    lone, cells = body[alone], grid.columns[first].take(body[alone])
    labels = [text for text, count in survey.labels.get(first, {}).items() if count > 1]
    words = ~looks_numeric(cells) & ~among(cells, NO_NUMBER + labels)
    apart = (grid.lengths[lone] == 1) | survey.numeric[first] | (lone > body[~alone].max(initial=0))
    notes = lone[(words | matches(cells, r"\d \p{L}{4}")) & apart]
    # A remark that happens to hold the separator comes last, and has none of the numbers.
    remarks = matches(pa.array(survey.text[:, first]), FOOTNOTE) & (survey.numbers == 0)
    data = body[~np.isin(body, np.r_[notes, survey.rows[remarks & survey.numeric.any()]])]
    return np.union1d(notes, body[body > data.max(initial=0)])


def _second_table(grid: Grid, survey: Survey, body: Ints) -> Ints:
    """Everything from a new header on: words where the numbers were, after a gap."""
    for row in body[1:][np.diff(grid.lines[body]) > 1][:10]:
        cells = pa.array(grid.row(row)).filter(survey.numeric)
        if not looks_numeric(cells).any() and (~among(cells, NO_NUMBER)).sum() > 1:
            return body[body >= row]
    return body[:0]


def _summaries(grid: Grid, survey: Survey, body: Ints) -> Ints:
    """Rows that sum up others. "Total" may also be a label, as of an eclipse, so numbers decide."""
    if len(body) < 3 or not survey.numeric.any():
        return body[:0]
    suspect = np.zeros(len(body), bool)
    for column in survey.wordy:
        suspect |= matches(grid.columns[column], TOTAL + "($|[ :])")[body]
    ending = {place: pa.array(grid.row(body[place])) for place in range(len(body))[2:][-4:]}
    suspect[list(ending)] = [
        matches(row, f"{TOTAL}($|[ :])|{AVERAGE}").any() for row in ending.values()
    ]
    unlabelled = among(ending[len(body) - 1].take(survey.wordy), [""]).all()
    suspect[-1] |= bool(len(body) > 4 and survey.labels and unlabelled)
    if not suspect.any() or suspect.all():
        return body[:0]

    columns = [grid.columns[place].take(body) for place in np.flatnonzero(survey.numeric)[:8]]
    values = np.column_stack([read_numbers(column).values for column in columns])
    places, counted = np.flatnonzero(suspect), ~suspect[:, None] & ~np.isnan(values)
    sums = np.cumsum(np.where(counted, values, 0), axis=0)[places]
    found = _agree(values[places], sums) | _agree(values[places], np.diff(sums, axis=0, prepend=0))
    is_mean = _agree(values[places], sums / np.maximum(counted.sum(axis=0), 1))
    at_end = places > np.flatnonzero(~suspect)[-1]
    found &= at_end | (found.mean() > 0.5)
    for at in np.flatnonzero(at_end)[-4:]:
        cells = pa.array(grid.row(body[places[at]]))
        said = matches(cells, TOTAL + ":?$") | matches(cells, AVERAGE) & (
            is_mean[at] | survey.numeric
        )
        found[at] |= (said & ((survey.text == np.array(cells)).sum(axis=0) < 2)).any()
    return body[places[found]]


def _agree(rows: Floats, expected: Floats) -> Bools:
    close = np.isclose(rows, expected, rtol=0.01) & (expected != 0)
    return 2 * close.sum(axis=1) > (~np.isnan(rows)).sum(axis=1)
