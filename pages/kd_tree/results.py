"""The tree beside brute force: the work that each has done and, at the end, what each found."""

from knn_core.support.checks import Floats, Ints
from knn_core.support.wording import counted, figures, formatted
from pages.kd_tree import sentences
from pages.kd_tree.pictures import MEASURED
from pages.kd_tree.walk import BUILDING, Walkthrough
from pages.shared.figures import html


def pointed(walk: Walkthrough) -> str:
    if (cell := walk.pointed()) is None:
        return "Point at a cell to find it in the tree."
    return sentences.cell_sentence(walk.drawn, walk.drawn.cells[cell])


def comparison(walk: Walkthrough) -> html.Content:
    return _neighbours(walk) if walk.ended() else _work(walk)


def _work(walk: Walkthrough) -> html.Content:
    if BUILDING.get():
        return None
    steps, total = walk.trace().steps[: walk.now()], len(walk.drawn.points)
    done = steps[-1].measured if steps else 0
    needed = walk.trace().search.measured
    cells = [
        ("KD-tree", html.bar(done / total, MEASURED), f"{done:,} of {counted(needed, 'distance')}"),
        ("Brute force", html.bar(1), counted(total, "distance")),
    ]
    grid = "display:grid;grid-template-columns:auto 1fr 10em;gap:0 12px;align-items:center"
    return html.tag("div", [html.tag("span", cell) for row in cells for cell in row], style=grid)


def _neighbours(walk: Walkthrough) -> html.Content:
    drawn, found = walk.drawn, walk.trace().search

    def column(distances: Floats, rows: Ints) -> list[str]:
        tiny = ((distances > 0) & (distances < 1e-4)).any()  # then all have an exponent
        return [
            f"point {row + 1:,}, distance "
            + (formatted(distance, ".3e") if tiny else figures(distance))
            for distance, row in zip(distances[0], rows[0], strict=True)
        ]

    tree = column(found.distances, found.rows)
    brute = column(*drawn.index.brute_force(walk.query()[None], walk.k()))
    rows = [(str(rank), *both) for rank, both in enumerate(zip(tree, brute, strict=True), 1)]
    ways = {"KD-tree": found.measured, "Brute force": len(drawn.points)}
    heads = ["Rank", *(f"{way}: {counted(count, 'distance')}" for way, count in ways.items())]
    return html.table("The neighbours that each method found", heads, rows)
