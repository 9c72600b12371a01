"""The Bayes decision boundary, which is the best possible one for a generated dataset."""

import numpy as np

from knn_core.datasets.generated import Sample
from pages.shared.figures import charts, plane
from pages.shared.figures.charts import Trace


def contours(sample: Sample, ranges: tuple[float, ...]) -> list[Trace]:
    """Each class's boundary. The last class is skipped, because the others draw its boundary."""
    xs, ys = plane.pixel_centres(ranges, 110, 80)
    scores = np.stack(
        [sample.log_posteriors(np.column_stack([xs, np.full_like(xs, y)])) for y in ys]
    )
    margins = (
        scores[..., at] - np.delete(scores, at, -1).max(-1) for at in range(scores.shape[-1] - 1)
    )
    return [charts.border(xs, ys, margin.round(3), width=2.5, dash="dot") for margin in margins]
