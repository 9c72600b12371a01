"""A report's figures: the page's own descriptions, drawn as SVG."""

import numpy as np

from knn_core.model import Model
from knn_core.scoring.cross_validation import Evaluation, Evaluations
from knn_core.scoring.diagnosis import Thresholds
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.other_models import OtherModels
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from knn_core.support.progress import Progress
from pages.shared.figures import charts, comparison, marks, palette, roc, scatter, svg
from pages.shared.figures.matrix import Matrix
from pages.shared.report.document import Figure

HEIGHT = 270
TALLEST = 700  # which leaves room on a page for the figure's paragraph
NARROW = 320  # the width of a figure that stands beside another
BINS = 40
BLUE = palette.colour(0)


def of_confusion(matrix: Matrix, result: Evaluation) -> Figure:
    drawn = [matrix.heads(), *matrix.cells(result)]
    alt = "The confusion matrix, with recall and precision"
    height = min(matrix.height + 7 * len(matrix.shown), TALLEST)
    return Figure("Confusion matrix", svg.draw(matrix.chart(), drawn, alt, height))


def of_values(study: Study, result: Evaluation) -> Figure:
    view = scatter.view_of(study, result)
    places = np.c_[result.actual, result.predicted][scatter.sample(len(result.rows))]
    drawn = [scatter.diagonal(view), scatter.dots(places, view)]
    chart, alt = (
        scatter.chart(study.target_name, view),
        "A scatter plot of predicted and actual values",
    )
    return Figure(scatter.TITLE, svg.draw(chart, drawn, alt, 340))


def of_thresholds(result: Evaluation, rates: roc.Rates) -> list[Figure]:
    curves, prevalence = Thresholds.of(result), float(np.mean(result.actual == result.positive))
    figures = []
    for curve in (roc.ROC, roc.PRECISION_RECALL):
        drawn = [curve.baseline_line(prevalence), *curve.drawn(curves, rates)]
        picture = svg.draw(curve.chart(), drawn, curve.alt, HEIGHT, NARROW)
        figures.append(Figure(curve.title, picture))
    return figures


def of_other_models(every: Evaluations, result: Evaluation, others: OtherModels) -> Figure:
    bars = comparison.bars(every, comparison.fold_scores(result, others))
    picture = svg.draw(comparison.chart(every, others), bars, comparison.alt(every), 220)
    return Figure(comparison.TITLE, picture)


def of_every_k(every: Evaluations, model: Model, progress: Progress) -> Figure:
    """The score that the headline would give for each k."""
    measure, ks = MEASURES[every.measure], every.ks
    folds = np.array([every.at(k, model.threshold).scores for k, _ in progress.over(ks.tolist())])
    mean, spread = folds.mean(axis=1), folds.std(axis=1)
    band = np.r_[np.c_[ks, mean + spread], np.c_[ks, mean - spread][::-1]]
    low, high = min(band[:, 1].min(), every.baseline), max(band[:, 1].max(), every.baseline)
    room = 0.1 * (high - low) or 0.05
    across = charts.k_axis() | {"range": np.array([-0.04, 1.04]) * np.log10(max(ks[-1], 2))}
    up = charts.axis(measure.title, range=[low - room, high + room])
    drawn = [
        marks.path(band, width=0, fill=palette.translucent(BLUE, 0.14)),
        marks.path(
            [(1, every.baseline), (ks[-1], every.baseline)], palette.NEUTRAL, 1.5, dash=True
        ),
        marks.path(np.c_[ks, mean], BLUE, 2.5),
    ]
    if model.k in ks:
        place = model.k, mean[ks.searchsorted(model.k)]
        said = f"k = {model.k}"
        drawn.append(marks.rings(place, size=7, width=2.5))
        drawn.append(marks.text(place, [said], bold=True, size=13, shift=(0, -19)))
    alt = f"Cross-validated {measure.name} for each k"
    picture = svg.draw(charts.chart([], across, up), drawn, alt, HEIGHT)
    return Figure(f"{measure.title} for each number of neighbours", picture)


def of_distances(means: Floats) -> Figure:
    """A histogram. A bar of one row is still tall enough to see."""
    counts, edges = np.histogram(means, BINS, (0, means.max() or 1))
    heights = np.where(counts, np.maximum(counts, counts.max() / 100), 0)
    gap = 0.06 * edges[1]
    bars = marks.boxes(np.c_[edges[:-1] + gap, 0 * counts], np.c_[edges[1:] - gap, heights], BLUE)
    across = charts.axis("Mean distance to the most similar rows", range=[0, edges[-1]])
    up = charts.axis("Number of rows", range=[0, max(1.05 * counts.max(), svg.MOST_TICKS)])
    title = "How far each row is from its most similar rows"
    return Figure(title, svg.draw(charts.chart([], across, up), [bars], title, HEIGHT))
