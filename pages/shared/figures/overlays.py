"""What can be drawn over a map: each point's Voronoi cell, and a linear model.

Call these from live functions. `ranges` holds the ends of the x axis, and then of the y axis.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from knn_core.experiments.linear_comparison import LinearComparison, contest
from knn_core.maps.voronoi import cell_edges, has_straight_edges
from knn_core.model import Model
from knn_core.scoring.linear import LinearModel
from knn_core.support.checks import Floats
from knn_core.support.progress import SILENT, Progress
from knn_core.support.wording import as_given, figures
from pages.shared.figures import marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing

LINEAR_MODEL = "#d6336c"  # the colour of no class and no value
MOST_CLASSES = 30  # for the linear model, which has a boundary for each pair
KS_AT_ONCE = 128
STEPS = np.array([0.5, 1, 2, 5])  # between contours, times a power of ten


def cells(drawing: Drawing, metric: str, ranges: ArrayLike) -> list[Mark]:
    """The borders of every point's Voronoi cell, with distances scaled as the drawing's are."""
    if not has_straight_edges(metric):
        return []
    return jobs.cached(_cells, drawing, metric, _ends(ranges)) if len(drawing) > 1 else []


def cells_sentence(model: Model) -> str:
    name = model.metric if model.metric == "cosine" else model.metric.capitalize()
    if not has_straight_edges(model.metric):
        return f"The Voronoi cells are not drawn, because {name} distance gives curved borders."
    cell = f"Each Voronoi cell contains the positions nearest to one point, by {name} distance."
    if model.k == 1:
        return f"{cell} At k = 1, KNN makes the same prediction in the whole cell."
    return f"{cell} The decision map follows the cells only at k = 1."


def linear_model(drawing: Drawing, ranges: ArrayLike) -> list[Mark]:
    """The linear model's decision boundaries, its contours or, with one feature, its line."""
    return [] if _why_no_model(drawing) else jobs.cached(_linear_marks, drawing, _ends(ranges))


def linear_errors(drawing: Drawing, model: Model) -> LinearComparison | None:
    """Both errors, for the model's k and many others, or None while they are being measured."""
    reach = replace(model, k=-(-model.k // KS_AT_ONCE) * KS_AT_ONCE)
    return jobs.start("Scoring the linear model", score_linear, drawing, reach, lazily=True).final


def linear_sentence(drawing: Drawing, model: Model) -> str:
    """Both errors, and which is the lower."""
    if reason := _why_no_model(drawing):
        return reason
    if not (errors := linear_errors(drawing, model)):
        return f"Measuring the errors of {_model_name(drawing).lower()} and KNN…"
    return comparison_sentence(drawing, errors, model.k)


def score_linear(drawing: Drawing, model: Model, progress: Progress = SILENT) -> LinearComparison:
    """A job: both errors, for each k up to the model's, scaled as the drawing is."""
    model = replace(model, scaling=drawing.scaling)
    return contest(_features(drawing), drawing.target, model, progress)


def comparison_sentence(drawing: Drawing, errors: LinearComparison, k: int) -> str:
    """Which model has the lower cross-validated error at this k, and both errors."""
    k, name = min(k, len(errors.knn)), _model_name(drawing)
    both = errors.line, errors.knn[k - 1]
    if drawing.labels:
        measure = "error rate"
        linear, knn = (f"{error:.1%}" for error in both)
    else:
        measure = "RMSE"
        rounding = 1e-9 * np.abs(drawing.targets).max()  # what remains of an exact fit
        linear, knn = (figures(error if error > rounding else 0, 3) for error in both)
    if linear == knn:
        result = "The two models are equally good here."
    else:
        result = f"{name if both[0] < both[1] else 'KNN'} is better here."
    return (
        f"{result} The {measure} is {linear} for {name.lower()}, and {knn} for KNN with "
        f"k = {k:,}. Both come from cross-validation with {errors.folds} folds."
    )


def _model_name(drawing: Drawing) -> str:
    return "Logistic regression" if drawing.labels else "Linear regression"


def _segments(edges: Floats, ranges: ArrayLike, colour: str = palette.TEXT, **style: float) -> Mark:
    """One path of separate straight pieces, in no more digits than a screen can show."""
    digits = 4 - int(np.log10(np.diff(np.reshape(ranges, (2, 2))).min()) // 1)
    return marks.paths(edges.round(digits), colour, **style)


def _cells(drawing: Drawing, metric: str, ends: tuple[float, ...]) -> list[Mark]:
    corners = np.reshape(ends, (2, 2)).T
    edges = drawing.scaler.inverse(cell_edges(drawing.scaled, drawing.scale(corners), metric))
    seen = ((edges.max(axis=1) >= corners[0]) & (edges.min(axis=1) <= corners[1])).all(axis=1)
    width = min(max(4 / len(drawing) ** 0.25, 0.5), 2)
    return [_segments(edges[seen], ends, width=width, opacity=0.5)]


def _features(drawing: Drawing) -> Floats:
    return drawing.points[:, :1] if drawing.on_line else drawing.points


def _why_no_model(drawing: Drawing) -> str:
    classes = len(np.unique(drawing.targets))
    if drawing.labels and classes > MOST_CLASSES:
        return f"Logistic regression is drawn for at most {MOST_CLASSES} classes."
    if drawing.labels and classes < 2:
        return "Logistic regression needs points of two classes."
    return f"{_model_name(drawing)} needs at least three points." if len(drawing) < 3 else ""


def _linear_marks(drawing: Drawing, ends: tuple[float, ...]) -> list[Mark]:
    line = LinearModel.fit(_features(drawing), drawing.target)
    # From here on, the axes each run from −1 to 1.
    middle, half = np.reshape(ends, (2, 2)).mean(axis=1), np.diff(ends)[::2] / 2
    slopes = np.pad(line.slopes, ((0, 0), (0, int(drawing.on_line))))
    planes = np.column_stack([slopes * half, line.intercepts + slopes @ middle])
    levels: list[float] = []
    if drawing.labels:
        pairs = combinations(range(len(planes)), 2)
        pieces = [
            _piece(planes[a] - planes[b], planes[a] - np.delete(planes, [a, b], 0))
            for a, b in pairs
        ]
    elif drawing.on_line:
        pieces = [_piece(planes[0] - [0, half[1], middle[1]])]
    else:
        rise, height = np.abs(planes[0, :2]).sum(), planes[0, 2]
        if rise <= 1e-9 * abs(height):
            return [marks.text(middle, [f"Always {figures(height, 3)}"], LINEAR_MODEL, bold=True)]
        step = max(s for s in 10 ** np.floor(np.log10(rise)) * STEPS if s <= rise / 1.5)
        levels = ((round(height / step) + np.arange(-4, 5)) * step).tolist()
        pieces = [_piece(planes[0] - [0, 0, level]) for level in levels]
    edges = np.reshape([one for one in pieces if len(one)], (-1, 2, 2)) * half + middle
    drawn = [
        _segments(edges, ends, palette.PAPER, width=6),
        _segments(edges, ends, LINEAR_MODEL, width=3),
    ]
    if words := [as_given(at) for at, one in zip(levels, pieces, strict=False) if len(one)]:
        places = edges.mean(axis=1)
        drawn.append(marks.rings(places, palette.PAPER, 9, width=18))
        drawn.append(marks.text(places, words, LINEAR_MODEL, bold=True))
    return drawn


def _piece(zero: Floats, positive: ArrayLike = ()) -> Floats:
    """The ends, if any, of the stretch within the axes where one plane is 0 and no other is below.

    A plane (a, b, c) is ax + by + c.
    """
    if (steepness := np.hypot(*zero[:2])) <= abs(zero[2]) / 2:  # it passes the axes by
        return np.empty((0, 2))
    a, b, c = zero / steepness
    start, along = np.array([-a * c, -b * c, 1]), np.array([-b, a, 0])
    box = [[1, 0, 1], [-1, 0, 1], [0, 1, 1], [0, -1, 1]]
    others = np.vstack([box, np.reshape(positive, (-1, 3))])
    heights, rises = others @ start, others @ along
    crossings = -heights / np.where(rises == 0, 1, rises)
    first, last = crossings[rises > 0].max(), crossings[rises < 0].min()
    if first >= last or (heights[rises == 0] < 0).any():
        return np.empty((0, 2))
    return (start + np.outer([first, last], along))[:, :2]


def _ends(ranges: ArrayLike) -> tuple[float, ...]:
    return tuple(np.ravel(ranges).astype(float).tolist())
