"""Which columns of a grid belong to the table, and what each is called."""

from itertools import count

import numpy as np

from knn_core.support.checks import InputError
from knn_core.support.wording import listed, quoted
from knn_core.table.cells import is_filled
from knn_core.table.grid import Grid
from knn_core.table.layout import ROW_NAMES, Layout
from knn_core.table.precedent import Precedent
from knn_core.table.values import Written

ONLY_ONE = (
    "The file has only one column. To predict, KNN needs at least two: a feature and a target. "
    "They must be separated by commas, semicolons, tabs, pipes or spaces."
)


def find_columns(
    grid: Grid, layout: Layout, precedent: Precedent | None, one_column: bool
) -> Written:
    """The rows of data in each column that holds anything or has a name."""
    rows, notes = layout.body, [*grid.notes, *layout.notes]
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    body = [c.slice(rows[0], len(rows)) if unbroken else c.take(rows) for c in grid.columns]
    has_cells = [is_filled(column).any() for column in body]
    used = [at for at, name in enumerate(layout.names) if has_cells[at] or name]
    filled = [at for at in used if has_cells[at]]
    doubts = [*grid.doubts, *_uncomputed(grid, layout, filled, precedent)]
    if len(filled) < (1 if one_column else 2) and precedent is None:
        raise InputError(ONLY_ONE)
    if not used:
        raise InputError("The file has column names but no rows of data.")

    if precedent and not precedent.has_header and not layout.header:
        places = _in_order(used, len(body), precedent)
        notes.append("With no header, the columns were taken in the order of the first file.")
    else:
        places = dict(
            zip(_unique_names([layout.names[at] for at in used], notes), used, strict=True)
        )
    if short := grid.lines[
        rows[(grid.lengths[rows] <= (used if precedent else filled)[-1]) & ~layout.empty]
    ].tolist():
        which = f"Line {short[0]} has" if len(short) == 1 else f"Lines {listed(short)} have"
        if len(body) > 1:
            doubts.append(f"{which} too few cells. The last cells count as missing.")
    line_word, lines = grid.line_word, grid.lines  # or `place` would keep the whole grid
    return Written(
        {name: body[at] for name, at in places.items()},
        {name for name, at in places.items() if at in grid.stored_as_numbers or grid.declared},
        {name: grid.declared[at] for name, at in places.items() if at < len(grid.declared)},
        lambda row: f"{line_word} {lines[rows[row]]}",
        notes,
        doubts,
    )


def _uncomputed(
    grid: Grid, layout: Layout, filled: list[int], precedent: Precedent | None
) -> list[str]:
    """Report formulas that were saved without their values, which leaves their cells empty."""
    lines = grid.lines[layout.body]
    places = [at for at, found in sorted(grid.uncomputed.items()) if np.isin(found, lines).any()]
    if not places:
        return []
    written = dict(enumerate(layout.names))
    names = [written.get(at) or f"column {at + 1}" for at in places]
    message = (
        f"The formulas in {listed(map(quoted, names))} have no stored values. Open the workbook "
        "in a spreadsheet program and save it, so that the values are computed."
    )
    # The target is usually first or last, and with it gone another column would take its place.
    outermost = not filled or places[0] < filled[0] or places[-1] > filled[-1]
    if precedent.kinds_of(names) if precedent else outermost:
        raise InputError(message)
    return [f"{message} Until then, those cells are empty."]


def _in_order(used: list[int], width: int, precedent: Precedent) -> dict[str, int]:
    """Name columns by position. Empty ones count, unless the first file had empty ones too."""
    choices = [list(range(width)), used]
    for places in reversed(choices) if precedent.has_empty_columns else choices:
        for names in (tuple(precedent.kinds), *precedent.orders):
            if len(names) == len(places):
                return dict(zip(names, places, strict=True))
    places = used if precedent.has_empty_columns else choices[0]
    return {f"column {number}": at for number, at in enumerate(places, 1)}


def _unique_names(written: list[str], notes: list[str]) -> list[str]:
    given = [" ".join(name.splitlines()) or f"column {n}" for n, name in enumerate(written, 1)]
    if any(written) and not written[0]:
        given[0] = ROW_NAMES
    names, taken = dict[str, str](), set(given)
    for name in given:
        numbered = (new for copy in count(2) if (new := f"{name} ({copy})") not in taken)
        taken.add(unique := next(numbered) if name in names else name)
        names[unique] = name
    if renamed := [quoted(new) for new, old in names.items() if old != new]:
        notes.append(f"Repeated column names were numbered: {listed(renamed)}.")
    return list(names)
