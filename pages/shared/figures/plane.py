"""A plane of two features: points, their decision map, and a query with its neighbourhood."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import METRICS
from knn_core.explanation import Explanation
from knn_core.kernels.threads import on_one_thread
from knn_core.maps.decision import value_maps, vote_maps
from knn_core.model import Model
from knn_core.ranking import Ranking
from knn_core.scoring.splits import some_rows
from knn_core.support.checks import Floats
from knn_core.support.target import Target
from knn_core.support.wording import figures
from knn_core.voting import Voters
from pages.shared.figures import charts, figure, live, marks, palette
from pages.shared.figures.figure import Chart, Legend, Pointer
from pages.shared.figures.live import Live
from pages.shared.figures.marks import SHADES, Mark
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place
from pages.shared.session.questions import Prediction
from pages.shared.session.workspace import workspace

PIXELS = 200_000
# The pixels of a map during a drag, for up to this many visitors who are editing at once.
PIXELS_WHILE_HELD = {4: 45_000, 10: 20_000, math.inf: 10_000}
MOST_DOTS, MOST_SPOKES, MOST_RINGS = 2000, 500, 50


def show(
    name: str,
    drawing: Live[Drawing],
    model: Callable[[], Model],
    *,
    alt: Live[str],
    query: Callable[[], Place] | None = None,
    move_query: Callable[[Place], object] | None = None,
    map: bool = True,
    over: Live[Sequence[Mark]] = (),
    size: tuple[int, int] | None = None,
    **options: Any,
) -> None:
    """A drawing's model, scaled as the drawing says. `options` are those of `figure.show`.

    The drawing's view fills the axes, unless a `size` gives their shape: then circles are round.
    """

    def ranges() -> Floats:
        view = live.now(drawing).view
        return view.ranges(*size) if size else view.ends

    def surface() -> Mark:
        shown, ends = live.now(drawing), tuple(ranges().ravel().tolist())
        return live_map(shown, _within(model(), shown), ends, size or (3, 2), PIXELS // 2)

    def top() -> list[Mark]:
        if not query:
            return [*live.now(over)]
        shown, at = live.now(drawing), query()
        one = explain(shown, at, model())
        return [*neighbourhood(shown, at, one), *live.now(over), query_mark(shown, at, one)]

    def drag(pointer: Pointer) -> None:
        if move_query:
            move_query(live.now(drawing).view.snapped(pointer.place))

    def numbers() -> pd.DataFrame:
        shown = live.now(drawing)
        return vote_table(shown, explain(shown, query(), model())) if query else shown.table

    def prediction() -> Prediction | None:
        shown = live.now(drawing)
        return prediction_of(shown, explain(shown, query(), model())) if query else None

    def open_query() -> list[Mark]:
        """The query without its neighbours, and without the colour of its prediction."""
        return [marks.query(query())] if query else []

    usual: Any = {
        "prediction": prediction,
        "data_only": {"marks": open_query},
        "map": surface if map else None,
        "points": lambda: [jobs.cached(dots, live.now(drawing))],
        "legend": lambda: legend(live.now(drawing)),
        "numbers": numbers,
        "handle": query if move_query else None,
        "pointer": drag if move_query else None,
    }

    def frame() -> Chart:
        return axes(live.now(drawing).names, ranges(), size)

    figure.show(name, alt=alt, marks=top, **usual | {"chart": frame} | options)


def axes(names: Sequence[object], ranges: Floats, size: tuple[int, int] | None = None) -> Chart:
    """Empty axes in a box. Given a `size`, they keep its shape on any screen."""
    boxed = {"showgrid": True, "showline": True, "mirror": True}
    x, y = (
        charts.axis(name, range=ends, **boxed) for name, ends in zip(names, ranges, strict=False)
    )
    if size:
        wide, tall = np.diff(ranges).ravel() / size
        x["constrain"] = "domain"
        y |= {"constrain": "domain", "scaleanchor": "x", "scaleratio": wide / tall}
    return charts.chart([], x, y)


def explain(drawing: Drawing, query: Place, model: Model) -> Explanation:
    """The query's prediction, with classes as places among the drawing's labels."""
    return jobs.cached(_explain, drawing, query, _within(model, drawing))


def rank(drawing: Drawing, query: Place, model: Model) -> Ranking:
    target = Target(drawing.numbers, np.arange(len(drawing.labels)))
    voters = Voters(drawing.scaled, target, model.plain())
    return Ranking.among(voters, drawing.scale(np.array(query)))


def sentence(drawing: Drawing, one: Explanation, subject: str = "the query") -> str:
    """The vote or the average in words, with the drawing's names for its classes."""
    return (one.renamed(drawing.labels) if drawing.labels else one).sentence(subject)


def prediction_of(drawing: Drawing, one: Explanation) -> Prediction:
    """The query's prediction, as the answer to a question."""
    if not drawing.labels:
        return Prediction((), float(one.prediction), float(np.ptp(drawing.numbers)))
    classes = tuple(str(drawing.labels[at]) for at in np.unique(drawing.numbers))
    return Prediction(classes, str(drawing.labels[int(one.prediction)]))


def neighbour_table(drawing: Drawing, one: Explanation) -> pd.DataFrame:
    """A row for each neighbour, nearest first: its features, target, distance and weight."""
    facts = pd.DataFrame({"distance": one.distances, "weight": one.weights})
    return pd.concat([drawing.table.iloc[one.rows].reset_index(drop=True), facts], axis=1)


def vote_table(drawing: Drawing, one: Explanation) -> pd.DataFrame:
    """The same for a figure's menu, with each neighbour's rank and its share of the prediction."""
    table = neighbour_table(drawing, one)
    share = "share of the vote" if drawing.labels else "share of the average"
    table.insert(0, "neighbour", np.arange(1, len(table) + 1), allow_duplicates=True)
    table.insert(table.shape[1], share, one.shares, allow_duplicates=True)
    return table


def look_of(drawing: Drawing, targets: ArrayLike) -> NDArray:
    """Places among `palette.looks(drawing.labels)`."""
    if drawing.labels:
        return np.asarray(targets, np.int64)
    return palette.value_steps(targets, *drawing.value_range)


def legend(drawing: Drawing) -> Legend:
    """The classes, or some values. For a table's rows, the target's name comes first."""
    looks, heading = palette.looks(drawing.labels), [(None, f"{drawing.names[2]}:")]
    if drawing.labels:
        key = [(looks[at], drawing.labels[at]) for at in np.unique(drawing.numbers)]
    else:
        values = np.linspace(*drawing.value_range, 4)
        key = [(looks[look_of(drawing, value)], figures(value, 3)) for value in values]
    is_repeated = all(str(words).startswith(f"{drawing.names[2]} ") for _, words in key)
    return [*heading, *key] if drawing.origin and not is_repeated else key


def dots(drawing: Drawing) -> Mark:
    """The points or, of very many, a sample. The map and the query always use them all."""
    rows = some_rows(np.arange(len(drawing)), MOST_DOTS)
    which = look_of(drawing, drawing.targets[rows])
    return marks.dots(drawing.places[rows], palette.looks(drawing.labels), which)


def query_mark(drawing: Drawing, query: Place, one: Explanation) -> Mark:
    return marks.query(query, palette.looks(drawing.labels)[look_of(drawing, one.prediction)][0])


def neighbourhood(drawing: Drawing, query: Place, one: Explanation) -> list[Mark]:
    """The area out to the k-th neighbour, a line to each neighbour, and rings around ties."""
    metric, view = METRICS[one.model.metric], drawing.view
    centre, radius = drawing.scale(np.array(query)), one.distances[-1]
    fill = palette.translucent(palette.NEUTRAL, 0.12)
    if metric.shape == "circle":
        low, high = drawing.scaler.inverse(np.array([centre - radius, centre + radius]))
        shape = marks.ellipse(low, high, width=1.5, fill=fill)
    else:
        reach = 8 * float(np.abs(drawing.scale(np.array([view.low, view.high]))).max())
        corners = drawing.scaler.inverse(metric.outline(centre, radius, reach))
        shape = marks.path(corners, width=1.5, fill=fill)
    tied = one.distance_tie.rows[:MOST_RINGS] if one.distance_tie else one.rows[:0]
    ends = drawing.points[one.rows[:: -(-len(one.rows) // MOST_SPOKES)]]
    return [
        shape,
        marks.spokes(query, ends),
        marks.rings(drawing.points[tied], size=11, dash=True),
    ]


def fitted(size: tuple[int, int], pixels: int) -> tuple[int, int]:
    """The width and height of a map of this shape with so many pixels, or a few more."""
    height = max(round((pixels * size[1] / size[0]) ** 0.5), 2)
    return max(math.ceil(pixels / height), 2), height


def pixel_centres(ranges: ArrayLike, width: int, height: int) -> tuple[Floats, Floats]:
    """Left to right, and top to bottom."""
    left, right, bottom, top = np.ravel(ranges)
    xs = left + (np.arange(width) + 0.5) * ((right - left) / width)
    return xs, top - (np.arange(height) + 0.5) * ((top - bottom) / height)


def live_map(
    drawing: Drawing, model: Model, ranges: tuple, size: tuple[int, int], pixels: int
) -> Mark:
    """The map of this shape, with so many pixels or, while something is held, with fewer."""
    if not live.hurried():
        return jobs.cached(maps, drawing, model, ranges, fitted(size, pixels))[0]
    editors = workspace().screen.editors
    pixels = next(some for most, some in PIXELS_WHILE_HELD.items() if editors <= most)
    given = drawing, model, ranges, fitted(size, pixels)
    # With many visitors the other cores are busy, so more threads would only add work.
    with on_one_thread() if editors > min(PIXELS_WHILE_HELD) else nullcontext():
        # The map of edited points is not cached, because it is unlikely to be needed again.
        return (maps(*given) if drawing.edited else jobs.cached(maps, *given))[0]


def maps(
    drawing: Drawing, model: Model, ranges: tuple, shape: tuple[int, int], min_k: int | None = None
) -> list[Mark]:
    """The map at the model's k or, from `min_k`, at each k up to it."""
    xs, ys = pixel_centres(ranges, *shape)
    xs, ys = drawing.scaler.only([0]).transform(xs), drawing.scaler.only([1]).transform(ys)
    given = xs, ys, model.k, model.metric, model.weights
    colours, first = [colour for colour, _ in palette.looks(drawing.labels)], min_k or model.k
    if not drawing.labels:
        values = value_maps(drawing.scaled, drawing.numbers, *given, min_k=first)
        steps = palette.value_steps(values, *drawing.value_range)
        return [marks.image(layer, ranges, colours, opacity=0.6) for layer in steps]
    present = np.flatnonzero(np.bincount(drawing.numbers))
    classes = Target(present.searchsorted(drawing.numbers), present)
    votes = vote_maps(drawing.scaled, classes, *given, model.ties, min_k=first)
    codes = present.astype(np.min_scalar_type((present[-1] + 1) * SHADES - 1)) * SHADES
    shades = _shades(min(max(len(present), 2), 4))
    return [
        marks.image(codes.take(winners) + shades.take(shade), ranges, colours, shades=SHADES)
        for winners, shade in zip(votes.winners, votes.shades, strict=True)
    ]


@cache
def _shades(classes: int) -> NDArray[np.uint8]:
    """Map the kernel's 256 shades to ours: even steps from the smallest win to the whole vote."""
    least = 255 / classes
    steps = np.clip((np.arange(256) - least) / (255 - least), 0, 1)
    shades = (1 + steps * (SHADES - 2)).astype(np.uint8)
    shades[0] = 0
    return shades


def _explain(drawing: Drawing, query: Place, model: Model) -> Explanation:
    return rank(drawing, query, model).explain(model.k)


def _within(model: Model, drawing: Drawing) -> Model:
    return model.plain().with_k(min(model.k, len(drawing)))
