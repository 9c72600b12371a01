"""Reads the playground's state one field at a time, so a caller depends only on what it reads."""

from functools import lru_cache
from operator import attrgetter
from typing import Any

from knn_core.datasets.generated import MIXTURES, Sample
from knn_core.model import Model
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import K, Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import analysed, workspace

FIGURE = "playground"
INSTANT = 50  # the slider's usual end, up to which the browser can hold every map
SIZE = Setting[tuple[int, int] | None]("canvas-size", None, linked=False)  # of the axes, in pixels
# Screens of every shape share a stage's first picture, so there the axes have one shape.
STAGE_SIZE = (600, 400)
ALL_K = Setting("all-k", False)  # the slider runs to the number of points
CELLS, LINEAR_MODEL = Setting("canvas-cells", False), Setting("canvas-rival", False)
CURVE_OPEN = Setting("canvas-curve-open", False, linked=False)
_RULES = attrgetter("model.metric", "model.weights", "model.ties")


def seen(field: str) -> Any:
    """A field of the canvas, such as "query" or "drawing.view"."""
    space, get = workspace(), attrgetter(field)
    return watch(lambda: get(space.canvas))


def drawing() -> Drawing:
    return seen("drawing")


def rules(k: int) -> Model:
    """The model at this k. The canvas has its own scaling, and ignores any tuning for a table."""
    return _model(k, *analysed(_RULES))


@lru_cache(256)
def _model(k: int, metric: str, weights: str, ties: str) -> Model:
    return Model(k, metric, weights, ties, scaling="none")


def k() -> int:
    return min(K.get(), len(drawing()))


def depth() -> int:
    """The largest k on the slider."""
    space, count = workspace(), len(drawing())
    return count if ALL_K.get() or watch(lambda: space.model.k > INSTANT) else min(count, INSTANT)


def stage_size() -> tuple[int, int] | None:
    return STAGE_SIZE if workspace().screen.on_stage else None


def size() -> tuple[int, int] | None:
    """The size of the axes, once it is known."""
    return stage_size() or SIZE.get()


def ranges() -> tuple[float, ...]:
    """The ends of the x axis, and then of the y axis."""
    return tuple(seen("drawing.view").ranges(*size() or (700, 400)).ravel().tolist())


def bayes() -> Sample | None:
    """The starting set, if its best possible boundary is known and wanted."""
    sample = seen("bayes") and seen("drawing.sample")
    return sample if sample and sample.name in MIXTURES else None
