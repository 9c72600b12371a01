"""The plain text that describes each level of the tree and each step of a search."""

from math import inf, isinf

from knn_core.search.trace import Cell, Step, Trace
from knn_core.support.wording import counted, figures, quoted
from pages.kd_tree.cloud import Cloud, DrawnTree

DETAILS = (
    "To divide a cell, the tree chooses the feature in which its points are most spread out. The "
    "points below the mean go to one side, and the other points go to the other side. The line is "
    "drawn halfway between the two sides. If a cell has more than 16 points, the mean is estimated "
    "from a sample.",
    "A cell's bounding box is the smallest rectangle around its points. The picture draws it with "
    "dashes. The search radius is the largest distance among the k nearest points found until now. "
    "If a bounding box is outside that radius, its cell cannot contain a nearer point.",
    "The steps are a recording of the real search that this app uses. To visit a cell, the "
    "search also computes the distances to two bounding boxes. Those distances are not counted.",
)


def introduction(cloud: Cloud, of_data: bool) -> str:
    data = f"{counted(len(cloud.points), 'point')} from the playground"
    if of_data:
        features = " and ".join(map(quoted, cloud.names))
        data = f"{counted(len(cloud.points), 'row')} with the features {features}"
    return f"The data is {data}. The ? is the query, a new point. Drag it to change the search."


def lead(drawn: DrawnTree, trace: Trace) -> str:
    k, computed = trace.search.rows.shape[1], counted(trace.search.measured, "distance")
    brute_force = f"Brute force computes {len(drawn.points):,}."
    return f"For k = {k:,}, the KD-tree computes {computed}. {brute_force}"


def level_sentences(drawn: DrawnTree) -> list[str]:
    cells, leaf_size = drawn.cells, counted(drawn.tree.leaf_size, "point")
    depth = max(cell.level for cell in cells)
    root = f"The first cell is called the root. It contains {counted(len(drawn.points), 'point')}."
    sentences = [root]
    for level in range(1, depth + 1):
        divided = [cell for cell in cells if cell.level == level - 1 and cell.children]
        if len(divided) == 1:
            (cell,) = divided
            words = f"One cell has {len(cell.rows):,} points. {_division(drawn, cell)}"
        else:
            words = (
                f"{len(divided)} cells have more than {leaf_size}. Each is divided in two, near "
                "the mean of the feature in which its points are most spread out."
            )
            if any(cell.axis is None for cell in divided):
                words += " Points at the same position are divided by row number."
        sentences.append(words)
    leaves = counted(sum(not cell.children for cell in cells), "leaf", "leaves")
    sentences[-1] += f" No cell has more than {leaf_size} now. The finished tree has {leaves}."
    return sentences


def cell_sentence(drawn: DrawnTree, cell: Cell) -> str:
    points = counted(len(cell.rows), "point")
    if not cell.children:
        return f"This leaf has {points}."
    return f"This cell has {points}. {_division(drawn, cell)}"


def step_sentence(drawn: DrawnTree, trace: Trace, number: int) -> str:
    """Steps count from 1. Number 0 is the start, and the number after the last step is the end."""
    k, shape = trace.search.rows.shape[1], drawn.geometry.shape
    if not number:
        goal = "A ring marks the nearest point" if k == 1 else "Rings mark the nearest points"
        return (
            f"{goal}, but the search does not know this yet. In the tree, each dot is a cell, and "
            "its two parts are under it. Grey means not visited. Press Next or Play."
        )
    if number > len(trace.steps):
        return _ended(drawn, trace, k)
    step = trace.steps[number - 1]
    cell = drawn.cells[step.cell]
    if step.action == "opened":
        return _opened(drawn, cell, step, shape)
    if step.action == "skipped":
        return _skipped(cell, step)
    radius_before = trace.steps[number - 2].reach if number > 1 else inf
    return _searched_leaf(cell, step, radius_before, k, shape)


def _ended(drawn: DrawnTree, trace: Trace, k: int) -> str:
    skipped = [drawn.cells[step.cell] for step in trace.steps if step.action == "skipped"]
    saving = "It could not skip any cell."
    if skipped:
        points = counted(sum(len(cell.rows) for cell in skipped), "point")
        saving = f"It skipped {counted(len(skipped), 'cell')} with {points}."
    last = "The nearest neighbour" if k == 1 else f"The farthest of the {k:,} neighbours"
    distance = figures(trace.search.distances[0, -1], 3)
    return f"The search is finished. {saving} {last} is at distance {distance}."


def _division(drawn: DrawnTree, cell: Cell) -> str:
    if cell.axis is None:
        return "It is divided by row number, because most of its points are at the same position."
    low, high = cell.box[:, cell.axis]
    # Enough digits to tell the cut from the cell's edges, however far these are from zero.
    digits = min(2 + len(str(int(abs(cell.cut) / (high - low)))), 15)
    return f"It is divided at {quoted(drawn.cloud.names[cell.axis])} = {figures(cell.cut, digits)}."


def _distinct(a: float, b: float) -> tuple[str, str]:
    """Two numbers, with enough digits to show that they differ."""
    digits = next((n for n in range(3, 17) if figures(a, n) != figures(b, n)), 3)
    return figures(a, digits), figures(b, digits)


def _opened(drawn: DrawnTree, cell: Cell, step: Step, shape: str) -> str:
    why = f"Its bounding box overlaps the {shape}, so it may contain a neighbour."
    if isinf(step.reach):
        why = "The dashed rectangle is its bounding box."
    return (
        f"The search visits a cell of {len(cell.rows):,} points. {_division(drawn, cell)} {why} "
        "The nearer part comes first."
    )


def _skipped(cell: Cell, step: Step) -> str:
    distance, radius = _distinct(step.gap, step.reach)
    why = f"Its bounding box is at distance {distance}, but the search radius is only {radius}."
    if step.tied:
        why = (
            f"Its bounding box is exactly at the search radius, {radius}. In a tie, the search "
            "keeps the earlier rows, which it already has."
        )
    return f"The search skips a cell of {counted(len(cell.rows), 'point')}. {why}"


def _searched_leaf(cell: Cell, step: Step, radius_before: float, k: int, shape: str) -> str:
    if isinf(step.reach):
        outcome = f"It has found {len(step.best):,} of the {k:,} points that it needs."
    elif isinf(radius_before):
        nearest = "nearest point" if k == 1 else f"{k:,} nearest points"
        outcome = (
            f"The {shape} contains the {nearest} until now. The search radius "
            f"is {figures(step.reach, 3)}."
        )
    elif step.reach < radius_before:
        before, after = _distinct(radius_before, step.reach)
        outcome = f"It finds a nearer point, so the search radius shrinks from {before} to {after}."
    elif step.unsorted:
        outcome = (
            f"The {shape} contains {counted(step.unsorted, 'new point')}. To save time, the search "
            "updates its radius later."
        )
    else:
        outcome = f"The search radius is still {figures(step.reach, 3)}."
    return f"The search computes {counted(len(cell.rows), 'distance')} in a leaf. {outcome}"
