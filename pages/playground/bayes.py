"""The best possible boundary for a generated set."""

import numpy as np

from knn_core.datasets.generated import Sample
from pages.shared.figures import plane
from pages.shared.figures.charts import Trace


def contours(sample: Sample, ranges: tuple[float, ...]) -> list[Trace]:
    """Where each class's lead over the rest is zero. The last class's border is theirs already."""
    xs, ys = plane.pixel_centres(ranges, 110, 80)
    scores = np.stack([sample.log_posteriors(np.column_stack([xs, xs * 0 + y])) for y in ys])
    style = {
        "type": "contour",
        "showscale": False,
        "contours": {"coloring": "none", "start": 0, "end": 0, "size": 1},
        "line": {"width": 2.5, "dash": "dot"},
    }
    return [
        style
        | {"x": xs, "y": ys, "z": (scores[..., at] - np.delete(scores, at, -1).max(-1)).round(3)}
        for at in range(scores.shape[-1] - 1)
    ]
