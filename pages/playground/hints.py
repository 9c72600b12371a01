"""What the playground says about its picture."""

import numpy as np

from knn_core.datasets.generated import MIXTURES
from pages.shared.session.canvas import Scene
from pages.shared.session.drawing import Drawing


def cautions(drawing: Drawing, k: int) -> list[str]:
    """What the visitor should know before trusting it."""
    n, hints = len(drawing), []
    if n == 1:
        hints.append("With one point, k can only be 1. Click to add more.")
    elif 1 < n < k:
        hints.append(f"There are only {n:,} points, so k is {n:,}, not {k:,}.")
    if drawing.labels and n > 1 and np.ptp(drawing.targets) == 0:
        hints.append("All the points share a class. Place one of another to see a boundary.")
    return [*hints, drawing.origin] if drawing.origin else hints


def key(scene: Scene) -> list[str]:
    drawing = scene.drawing
    notes = [
        "Each place is coloured by its vote: fainter if it is close, striped if it ties."
        if drawing.labels
        else f"Each place is coloured by the average {drawing.names[2]} of its neighbours.",
        "The slider's track is the query's answer at each k; a dash marks a tie.",
    ]
    if scene.bayes and drawing.sample and drawing.sample.name in MIXTURES:
        notes.append("The dotted line is the best possible boundary for this starting set.")
    if scene.mistakes != "hidden" and drawing.labels:
        when = "with their own vote" if scene.mistakes == "training" else "when left out"
        notes.append(f"Ringed points are misclassified {when}.")
    if drawing.scaling != "none":
        notes.append("Distances are in standard deviations; the axes keep their own units.")
    elif drawing.view.aspect != 1:
        notes.append("Distances are in raw units, and the axes' scales differ, so shapes stretch.")
    return notes
