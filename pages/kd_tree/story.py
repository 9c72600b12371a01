"""What the page says about each level of the tree and each step of a search, as plain text."""

from math import inf, isinf

from knn_core.search.trace import Cell, Step, Trace
from knn_core.support.wording import counted, figures
from pages.kd_tree.cloud import DrawnTree

HOW_CELLS_ARE_CUT = (
    "A cut separates the points below the mean from the rest, and is drawn halfway between the "
    "two sides. Above 16 points, the mean is estimated from a sample."
)


def lead(drawn: DrawnTree, trace: Trace) -> str:
    k, measured, count = trace.search.rows.shape[1], trace.search.measured, len(drawn.points)
    found = "the nearest point" if k == 1 else f"the {k:,} nearest points"
    why = "Cosine sees only direction, so the points lie on a circle. " * drawn.on_circle
    rival = ", like brute force" if measured == count else f"; brute force computes {count:,}"
    return f"{why}To find {found}, the tree computes {counted(measured, 'distance')}{rival}."


def level_sentences(drawn: DrawnTree) -> list[str]:
    cells, leaf_size = drawn.cells, drawn.tree.leaf_size
    depth = max(cell.level for cell in cells)
    sentences = [f"One cell holds {counted(len(drawn.points), 'point')}."]
    if depth:
        sentences[0] += f" {HOW_CELLS_ARE_CUT}"
    for level in range(1, depth + 1):
        cut = [cell for cell in cells if cell.level == level - 1 and cell.children]
        if len(cut) == 1:
            said = f"One cell, of {len(cut[0].rows):,} points, is {_how_cut(drawn, cut[0])}."
        else:
            said = (
                f"The {len(cut)} cells with more than {counted(leaf_size, 'point')} are each cut "
                "in two, at their points' estimated mean on the axis where they spread most."
            )
            if any(cell.axis is None for cell in cut):
                said += " Points that lie on top of each other are cut by row number instead."
        sentences.append(said)
    leaves = counted(sum(not cell.children for cell in cells), "leaf", "leaves")
    sentences[-1] += f" Now no cell has more than {leaf_size}, so the tree is built: {leaves}."
    return sentences


def cell_sentence(drawn: DrawnTree, cell: Cell) -> str:
    points = counted(len(cell.rows), "point")
    if not cell.children:
        return f"A leaf of {points}."
    return f"A cell of {points}, {_how_cut(drawn, cell)}."


def step_sentence(drawn: DrawnTree, trace: Trace, number: int) -> str:
    """Steps count from 1. Before them is the start, and after them the end."""
    k, shape = trace.search.rows.shape[1], drawn.geometry.shape
    if not number:
        return (
            f"Nothing is measured yet. The search must find the {counted(k, 'ringed point')}, "
            "starting from the root, the cell of all the points. Press Next or Play."
        )
    if number > len(trace.steps):
        return _ended(drawn, trace, k)
    step = trace.steps[number - 1]
    cell = drawn.cells[step.cell]
    if step.action == "opened":
        return _opened(drawn, cell, step, shape)
    if step.action == "skipped":
        return _skipped(cell, step, shape)
    return _measured(cell, step, trace.steps[number - 2].reach if number > 1 else inf, k, shape)


def _ended(drawn: DrawnTree, trace: Trace, k: int) -> str:
    skipped = [drawn.cells[step.cell] for step in trace.steps if step.action == "skipped"]
    spared = counted(sum(len(cell.rows) for cell in skipped), "point")
    saving = f"Skipping {counted(len(skipped), 'cell')} left {spared} unmeasured."
    within = figures(trace.search.distances[0, -1], 3)
    nearest = "point lies" if k == 1 else f"{k:,} lie"
    return (
        f"No cell is left. The nearest {nearest} within {within} of the query. "
        f"{saving if skipped else 'No cell could be skipped.'}"
    )


def _how_cut(drawn: DrawnTree, cell: Cell) -> str:
    if cell.axis is None:
        return "cut by row number, since most of them lie on top of each other"
    low, high = cell.box[:, cell.axis]
    # Enough figures to tell the cut from the cell's edges, however far these are from zero.
    digits = min(2 + len(str(int(abs(cell.cut) / (high - low)))), 15)
    return f"cut at {drawn.cloud.names[cell.axis]} = {figures(cell.cut, digits)}"


def _apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers, with as many figures as it takes to show that they differ."""
    digits = next((n for n in range(3, 17) if figures(a, n) != figures(b, n)), 3)
    return figures(a, digits), figures(b, digits)


def _opened(drawn: DrawnTree, cell: Cell, step: Step, shape: str) -> str:
    why = "" if isinf(step.reach) else f" Its box meets the {shape}, so it may hold a neighbour."
    return (
        f"Open a cell of {len(cell.rows):,} points.{why} It is {_how_cut(drawn, cell)}; "
        "the side whose box is nearer comes first."
    )


def _skipped(cell: Cell, step: Step, shape: str) -> str:
    gap, reach = _apart(step.gap, step.reach)
    why = f"is {gap} away, and the {shape} reaches only {reach}"
    if step.tied:
        why = f"only touches the {shape}, at {gap}, and a tie goes to the earlier rows in hand"
    return (
        f"Skip {counted(len(cell.rows), 'point')} without measuring any: the box round them {why}."
    )


def _measured(cell: Cell, step: Step, before: float, k: int, shape: str) -> str:
    if isinf(step.reach):
        outcome = f"That makes {len(step.best):,} of the {k:,} needed to draw a {shape}."
    elif isinf(before):
        outcome = f"The nearest {k:,} so far set a {shape} that reaches {figures(step.reach, 3)}."
    elif step.reach < before:
        outcome = "The {} shrinks from {} to {}.".format(shape, *_apart(before, step.reach))
    elif step.unsorted:
        waiting = counted(step.unsorted, "new point")
        outcome = f"With {waiting} inside it, the {shape} is not yet worth redrawing."
    else:
        outcome = f"The {shape} still reaches {figures(step.reach, 3)}."
    return f"Measure a leaf of {counted(len(cell.rows), 'point')}. {outcome}"
