"""Bias and variance in pictures: the same k on three training sets, beside the true boundary."""

from dataclasses import replace

import numpy as np
import streamlit as st

from knn_core.datasets.generated import Sample
from knn_core.experiments.population import Population
from knn_core.maps.decision import decision_maps
from knn_core.model import Model
from pages.lesson import alone
from pages.lesson.theory import parts
from pages.shared.figures import charts, figure, html, plane
from pages.shared.figures.marks import Mark
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing

SETS = 3


def show(first: Sample, k: int, *result: html.Content) -> None:
    """The result, above the decision maps of this sample and of those with the following seeds."""
    words = f"training-sets-at-{k}"
    html.show(words, html.tag("p", *result))
    frame = charts.bare(parts.PLANE, to_scale=True) | {"data": [jobs.cached(true_boundary, first)]}
    names = {number: f"training-set-{number}-at-{k}" for number in range(1, SETS + 1)}
    for number, column in enumerate(st.columns(SETS, gap="small"), 1):
        drawing = jobs.cached(Drawing.of_sample, replace(first, seed=first.seed + number - 1))
        with column:
            figure.show(
                names[number],
                frame,
                title=f"Training set {number}, k = {k}",
                alt=f"The decision map of training set {number} at k = {k}, and the true boundary",
                map=jobs.cached(_map, drawing, k),
                points=[plane.dots(drawing) | {"size": 2.5}],
                numbers=drawing.table.copy,
                beside=[words, *(name for other, name in names.items() if other != number)],
                about=[f"{len(drawing)} example points", *alone.settings(Model(k))],
                data_only={},
                legend=[((parts.BEST, "line"), "True boundary")],
                height=220,
            )


def true_boundary(sample: Sample) -> charts.Trace:
    truth = Population.of(sample)
    odds = np.log(truth.chances[::2, ::2, 0] / truth.chances[::2, ::2, 1])
    return charts.border(truth.xs[::2], truth.ys[::2], odds.round(2), width=3.5, color=parts.BEST)


def _map(drawing: Drawing, k: int) -> Mark:
    xs, ys = plane.pixel_centres(parts.PLANE, 300, 210)
    return parts.two_class_map(decision_maps(drawing.points, drawing.numbers, xs, ys, k)[-1])
