"""What the lesson's steps show: a vote and its calculation, a listing, and bars."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core import Explanation, Model
from knn_core.datasets.builtin import readable_builtin
from knn_core.scoring.leave_one_out import OwnPredictions, predict_own_points
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from knn_core.support.wording import as_given, figures
from pages.lesson import alone, examples
from pages.shared.figures import charts, figure, html, marks, palette, plane
from pages.shared.session import jobs
from pages.shared.session.canvas import Canvas
from pages.shared.session.drawing import Drawing, Place, pair, place
from pages.shared.session.settings import Setting

HEIGHT, SHAPE = 390, (10, 6)
SCALINGS = {"none": "Unscaled", "standard": "Standard scaling"}
BAR_COLOURS = palette.colour(1), palette.colour(0), palette.NEUTRAL


def listing(path: Path) -> None:
    st.code(path.read_text(encoding="utf-8"))


def written(coordinates: Iterable[float]) -> str:
    return f"({', '.join(map(as_given, coordinates))})"


def study(name: str) -> Study:
    return jobs.cached(Study.of, jobs.publish(readable_builtin(name)))


def own_predictions(drawing: Drawing, most_k: int) -> OwnPredictions:
    """Each point's prediction at each k: from all the points, and from all the other points."""
    model = Model(most_k)
    (found,) = predict_own_points(drawing.points, drawing.target, model, drawing.scaling != "none")
    return found


def own_accuracies(drawing: Drawing, most_k: int) -> tuple[Floats, Floats]:
    """The training accuracy and the leave-one-out accuracy, at each k from 1."""
    found, actual = own_predictions(drawing, most_k), drawing.numbers[:, None]
    return (found.training == actual).mean(axis=0), (found.left_out == actual).mean(axis=0)


@dataclass(frozen=True)
class Vote:
    """Points, a query and a model. Its figure, words and table all come from these three."""

    name: str
    title: str
    drawing: Callable[[], Drawing]
    start: Place
    model: Callable[[], Model]
    movable: bool = True
    by_hand: bool = False  # the query is rounded to tenths, so a reader can check the numbers

    def query(self) -> Place:
        if not self.movable:
            return self.start
        x, y = np.clip(self._query.get(), *self._ranges().T).tolist()
        return x, y

    def answer(self) -> Explanation:
        drawing = self.drawing()
        return plane.explain(drawing, self.query(), self.model()).renamed(drawing.labels)

    def sentence(self) -> str:
        return self.answer().sentence(rows="points")

    def working(self) -> html.Node:
        """Every point's distance from the query, nearest first, and its vote if it has one."""
        drawing, found = self.drawing(), self.answer()
        ranked = plane.explain(drawing, self.query(), replace(found.model, k=len(drawing)))
        votes = {
            row: f"{weight:.3g}" if found.model.weights == "uniform" else figures(weight, 3)
            for row, weight in zip(found.rows, found.weights, strict=True)
        }
        rows = [
            [written(drawing.points[row]), self.label(row), f"{distance:.3f}", votes.get(row, "")]
            for row, distance in zip(ranked.rows, ranked.distances, strict=True)
        ]
        heads = "Point", "Class", f"Distance from {written(self.query())}", "Vote"
        return html.table(f"Distances and votes: {self.title}", heads, rows)

    def label(self, row: int) -> html.Content:
        drawing = self.drawing()
        number = drawing.numbers[row]
        return [html.swatch(palette.looks(drawing.labels)[number]), drawing.labels[number]]

    def move(self, to: Place) -> None:
        self._query.set(pair(np.round(to, 1)) if self.by_hand else to)

    def show(self, data: str, *controls: alone.Companion, result: str = "", **options: Any) -> None:
        """The figure. `data` names its points, and `controls` are those that change it.

        `result` names the element with its sentence, if that is not from `show_sentence`.
        """

        def about() -> list[str]:
            facts = [data, *alone.settings(self.model(), self.drawing().scaling)]
            if self.by_hand or not self.movable:
                facts.append(f"query {written(self.query())}")
            return facts

        usual: Any = {"size": SHAPE, "height": HEIGHT, "title": self.title}
        plane.show(
            self.name,
            self.drawing,
            self.model,
            alt=lambda: (
                f"{self.title}. A line joins the query at {written(self.query())} "
                "to each nearest neighbour."
            ),
            query=self.query,
            move_query=self.move if self.movable else None,
            beside=alone.beside(result or f"{self.name}-answer", *controls),
            about=about,
            data_only={
                "marks": lambda: [marks.query(self.query())],
                "title": alone.question_title(self.title, about),
            },
            **usual | options,
        )

    def show_sentence(self) -> None:
        html.finding(f"{self.name}-answer", self.sentence)

    def show_working(self) -> None:
        html.show(f"{self.name}-working", self.working)

    def playground_button(self) -> None:
        examples.to_playground(self.name, lambda: Canvas(self.drawing(), self.query()), self.model)

    @property
    def _query(self) -> Setting[Place]:
        return Setting(f"lesson-{self.name}-query", self.start, place)

    def _ranges(self) -> Floats:
        """The axes, a little widened so that a query rounded at their edge stays as it is."""
        return self.drawing().view.ranges(*SHAPE) + np.array([-0.1, 0.1])


def bars(
    name: str,
    measure: str,
    values: Callable[[], Mapping[str, float]],
    style: str,
    count: int = 2,
    excess: bool = False,
    **options: Any,
) -> None:
    """Bars for a mistake, its correction, and any cost of that. `style` formats their numbers.

    With `excess`, the first of two fractions is an overestimate, and its extra length is marked.
    """

    def drawn() -> list[marks.Mark]:
        shown, made = values(), []
        for at, (label, value) in enumerate(shown.items()):
            length = value / max(1, *shown.values())
            made += [
                marks.boxes([(0, -at - 0.2)], [(length, 0.2 - at)], BAR_COLOURS[at]),
                marks.text([(0, 0.38 - at)], [label], align="left", size=16),
                marks.text(
                    [(length, -at)], [f" {value:{style}}"], align="left", size=20, bold=True
                ),
            ]
        if excess and shown:
            high, fair = shown.values()
            red = palette.colour(5)
            made += [
                marks.boxes([(0, -0.2)], [(fair, 0.2)], BAR_COLOURS[1]),
                marks.boxes([(fair, -0.2)], [(high, 0.2)], red),
                marks.text(
                    [(high, -0.33)],
                    [f"too high by {high - fair:{style}} ↑"],
                    align="right",
                    bold=True,
                ),
            ]
        return made

    figure.show(
        name,
        charts.bare([[0, 1.45], [0.7 - count, 0.6]]),
        title=measure,
        alt=lambda: ", ".join(f"{label}: {value:{style}}" for label, value in values().items()),
        marks=drawn,
        numbers=lambda: pd.DataFrame(values().items(), columns=["case", measure]),
        height=95 * count,
        **options,
    )
