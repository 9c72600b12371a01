"""Pictures of a model on one or two features."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from knn_core.experiments.projection import MOST_ROWS, Projection
from knn_core.model import Model
from knn_core.scoring.study import Study
from knn_core.support.target import Target
from pages.shared.figures import maps, palette
from pages.shared.figures.chart import show_chart
from pages.shared.widgets import frame, text

HEIGHT = 340


def surface(plane: Projection, model: Model) -> NDArray:
    return plane.map(model, *maps.grid(plane.points))


def picture(plane: Projection, predicted: NDArray | None = None) -> go.Figure:
    """The plane's rows, over a map of predictions if there is one."""
    target, names = plane.study.target, plane.study.features.numeric
    labels = list(target.labels) if target.is_classes else None
    if predicted is None:
        predicted = np.full((2, 2), np.nan)
    else:  # fewer bytes, and still far finer than a colour scale can show
        predicted = predicted.astype(np.uint16 if target.is_classes else np.float32)
    xs, ys = maps.grid(plane.points, len(predicted))
    figure = maps.boundary_figure(
        xs, ys, predicted, plane.points, target.values, labels, names, HEIGHT
    )
    figure.layout.dragmode = False
    return figure


def show_boundary(plane: Projection, predicted: NDArray, name: str, alt: str) -> None:
    def numbers() -> pd.DataFrame:
        xs, ys = np.meshgrid(*maps.grid(plane.points))
        columns = [xs.ravel(), ys.ravel(), as_answers(plane.study.target, predicted.ravel())]
        return table(columns, [*plane.study.features.numeric, "prediction"])

    show_chart(picture(plane, predicted), numbers, name, alt=alt)


def show_steps(plane: Projection, model: Model, target_name: str, name: str, alt: str) -> None:
    """The fitted curve along one feature, over the rows that it was fitted to."""
    target, (feature,) = plane.study.target, plane.study.features.numeric
    edges, heights = plane.steps(model)
    rows = frame.line("Training rows", plane.points[:, 0], target.values, palette.NEUTRAL)
    rows |= {"mode": "markers", "opacity": 0.6}
    curve = frame.line("Prediction", edges, np.append(heights, heights[-1]), palette.colour(0))
    curve["line"]["shape"], curve["mode"] = "hv", "lines"
    up: dict[str, object] = {"title": {"text": text.plotly(target_name)}}
    if target.is_classes:
        up["tickvals"] = np.arange(len(target.labels))
        up["ticktext"] = [text.plotly(label) for label in target.labels]
    across = {"title": {"text": text.plotly(feature)}}
    show_chart(
        frame.figure([rows, curve], HEIGHT, xaxis=across, yaxis=up, hovermode="closest"),
        table([edges[:-1], edges[1:], as_answers(target, heights)], ["from", "to", "prediction"]),
        name,
        alt=alt,
    )


def as_answers(target: Target, values: NDArray) -> NDArray:
    """Labels in place of their numbers, for classes."""
    return target.labels[values] if target.is_classes else values


def table(columns: list[NDArray], names: list[object]) -> pd.DataFrame:
    """A table in which a user's column may share its name with one of ours."""
    return pd.DataFrame(dict(enumerate(columns))).set_axis([str(name) for name in names], axis=1)


def sample_note(study: Study) -> str:
    """A sentence, with a space before it, if the picture leaves rows out or fills cells in."""
    rows = len(study.split.train)
    note = f" Drawn from a sample of {MOST_ROWS:,} of the {rows:,} training rows."
    filled = " A missing value is drawn at its column's median."
    return note * (rows > MOST_ROWS) + filled * bool(np.isnan(study.features.numbers).any())
