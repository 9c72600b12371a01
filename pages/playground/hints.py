"""What the playground says about its picture."""

from pages.playground import question, shown
from pages.playground.shown import seen
from pages.shared.figures import overlays
from pages.shared.session.settings import K
from pages.shared.widgets import controls


def cautions() -> list[str]:
    """What the visitor should know before trusting it."""
    drawing, k, hints = shown.drawing(), K.get(), []
    if (n := len(drawing)) == 1:
        hints.append("With one point, k can only be 1. Click to add more.")
    elif 1 < n < k:
        hints.append(f"There are only {n:,} points, so k is {n:,}, not {k:,}.")
    if drawing.labels and n > 1 and drawing.targets.min() == drawing.targets.max():
        hints.append("All the points share a class. Place one of another to see a boundary.")
    if drawing.on_line and shown.rules(1).metric == "cosine":
        hints.append("Cosine compares directions, so on a line all points on one side of 0 tie.")
    (x, y), (left, right, bottom, top) = seen("query"), shown.ranges()
    if not (left <= x <= right and (drawing.on_line or bottom <= y <= top)):
        hints.append("The query is out of view, beyond the arrow. Drag the ? to bring it back.")
    return [*hints, drawing.origin] if drawing.origin else hints


def key() -> list[str]:
    """How to read it."""
    drawing = shown.drawing()
    notes = _rules() if question.hides_answer() else _layers()
    if drawing.scaling != "none":
        notes.append("Distances are in standard deviations; the axes keep their own units.")
    elif drawing.view.aspect != 1 and not drawing.on_line:
        notes.append("Distances are in raw units, and the axes' scales differ, so shapes stretch.")
    return notes


def _rules() -> list[str]:
    """What a student needs to know to work the answer out."""
    model = shown.rules(1)
    fields = ["metric", "weights", *["ties"] * bool(seen("drawing.labels"))]
    return [f"{controls.CHOICES[one][0]}: {controls.described(model, one)}." for one in fields]


def _layers() -> list[str]:
    drawing = shown.drawing()
    average = f"the average {drawing.names[2]} of"
    notes = {
        "classes": [
            "Each place is coloured by its vote, and the slider by the query's at each k.",
            "Faint is a close vote, and striped is a tie.",
        ],
        "values": [
            f"Each place is coloured by {average} its neighbours,",
            "and the slider by the query's at each k.",
        ],
        "line": [
            f"The curve is {average} the k nearest points.",
            "The band holds the query's neighbours.",
        ],
    }[drawing.kind]
    if shown.bayes():
        notes.append("The dotted line is the best possible boundary for this starting set.")
    if shown.CELLS.get() and not drawing.on_line:
        notes.append(overlays.cells_sentence(shown.rules(shown.k())))
    if seen("mistakes") != "hidden" and drawing.labels:
        when = "with their own vote" if seen("mistakes") == "training" else "when left out"
        notes.append(f"Ringed points are misclassified {when}.")
    return notes
