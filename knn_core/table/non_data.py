"""Rules that find rows which are not data. Each returns the rows that it finds in `body`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import Bools, Floats, Ints
from knn_core.table.cells import NO_NUMBER, among, flags, looks_numeric, matches, read_numbers
from knn_core.table.grid import Grid
from knn_core.table.header import RowSample

TOTAL = r"(?i)^((grand|sub)[ -]?)?(total[se]?|totaal|sums?|summe|gesamt\w*|somme|suma|итого|合計)"
AVERAGE = r"(?i)^(average|avg|mean|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio):?$"
FOOTNOTE = r"(?i)^[#*]|^(source|note)s?\b|\w:( |$)"


def repeats(grid: Grid, names: list[str], body: Ints) -> Ints:
    """Repeats of the header, which appear where two files were joined."""
    for column, name in zip(grid.columns, names, strict=True):
        body = body[flags(pc.equal(column.take(body), name))]
    return body[:0] if "".join(names).isdigit() else body


def notes(grid: Grid, sample: RowSample, body: Ints, filled: Bools) -> Ints:
    """Lines that hold only one cell of text, and remarks below the table."""
    if sample.usual < 2:
        return body[:0]
    first = sample.filled.any(axis=0).argmax()
    alone = (filled[first] & ~filled[first + 1 :].any(axis=0))[body]
    lone, cells = body[alone], grid.columns[first].take(body[alone])
    labels = [text for text, count in sample.labels.get(first, {}).items() if count > 1]
    words = ~looks_numeric(cells) & ~among(cells, NO_NUMBER + labels)
    apart = (grid.lengths[lone] == 1) | sample.numeric[first] | (lone > body[~alone].max(initial=0))
    notes = lone[(words | matches(cells, r"\d \p{L}{4}")) & apart]
    # A remark that happens to hold the separator comes last, and has none of the numbers.
    remarks = matches(pa.array(sample.text[:, first]), FOOTNOTE) & (sample.numbers == 0)
    data = body[~np.isin(body, np.r_[notes, sample.rows[remarks & sample.numeric.any()]])]
    return np.union1d(notes, body[body > data.max(initial=0)])


def second_table(grid: Grid, sample: RowSample, body: Ints) -> Ints:
    """The rows from a second header on. It follows a blank line, and has words for numbers."""
    for row in body[1:][np.diff(grid.lines[body]) > 1][:10]:
        cells = pa.array(grid.row(row)).filter(sample.numeric)
        if not looks_numeric(cells).any() and (~among(cells, NO_NUMBER)).sum() > 1:
            return body[body >= row]
    return body[:0]


def summaries(grid: Grid, sample: RowSample, body: Ints) -> Ints:
    """Rows of totals or averages. "Total" can be a label too, so the numbers are checked."""
    if len(body) < 3 or not sample.numeric.any():
        return body[:0]
    suspect = np.zeros(len(body), bool)
    for column in sample.wordy:
        suspect |= matches(grid.columns[column], TOTAL + "($|[ :])")[body]
    ending = {place: pa.array(grid.row(body[place])) for place in range(len(body))[2:][-4:]}
    suspect[list(ending)] = [
        matches(row, f"{TOTAL}($|[ :])|{AVERAGE}").any() for row in ending.values()
    ]
    unlabelled = among(ending[len(body) - 1].take(sample.wordy), [""]).all()
    suspect[-1] |= bool(len(body) > 4 and sample.labels and unlabelled)
    if not suspect.any() or suspect.all():
        return body[:0]

    columns = [grid.columns[place].take(body) for place in np.flatnonzero(sample.numeric)[:8]]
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
            is_mean[at] | sample.numeric
        )
        found[at] |= (said & ((sample.text == np.array(cells)).sum(axis=0) < 2)).any()
    return body[places[found]]


def _agree(rows: Floats, expected: Floats) -> Bools:
    close = np.isclose(rows, expected, rtol=0.01) & (expected != 0)
    return 2 * close.sum(axis=1) > (~np.isnan(rows)).sum(axis=1)
