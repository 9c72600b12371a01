"""The best possible boundary for a generated set."""

import numpy as np

from knn_core.datasets.generated import Sample
from pages.shared.figures import charts, plane
from pages.shared.figures.charts import Trace


def contours(sample: Sample, ranges: tuple[float, ...]) -> list[Trace]:
    """Where each class's lead over the rest is zero. The last class's border is theirs already."""
    xs, ys = plane.pixel_centres(ranges, 110, 80)
    scores = np.stack([sample.log_posteriors(np.column_stack([xs, xs * 0 + y])) for y in ys])
    leads = (
        scores[..., at] - np.delete(scores, at, -1).max(-1) for at in range(scores.shape[-1] - 1)
    )
    return [charts.border(xs, ys, lead.round(3), width=2.5, dash="dot") for lead in leads]
