"""A line chart of results by the number of noise features. Its lines follow k."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from knn_core.experiments.dimensions import NOISE_COLUMNS
from knn_core.support.checks import Floats
from pages.shared.figures import charts, figure, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.figures.palette import Look
from pages.shared.figures.slider import Slider
from pages.shared.session.settings import Setting

# The counts are evenly spaced. That is nearly a log scale, and it has a place for zero.
PLACES = np.arange(len(NOISE_COLUMNS))
PLACE = Slider("Noise features", Setting("noise", NOISE_COLUMNS.index(100)), 0, int(PLACES[-1]), 1)
SLIDERS = "slider-k", "slider-noise"


@dataclass(frozen=True)
class Line:
    name: str
    look: Look
    draws: Floats  # draws × counts


def guide(name: str, level: float) -> Line:
    """A flat grey line, such as the baseline."""
    return Line(name, (palette.NEUTRAL, "x"), np.full((1, len(PLACES)), level))


def show(
    name: str,
    lines: Callable[[], Sequence[Line]],
    up: dict[str, Any],
    result: str,
    **options: Any,
) -> None:
    """Each line's mean, in a band from its lowest draw to its highest. The last is a `guide`.

    `up` is the y axis, and `result` names the element that gives the result in words.
    """

    def rings() -> list[Mark]:
        at = PLACE()
        here = [(line.draws[:, at].mean(), line.look[0]) for line in lines()[:-1]]
        return [marks.rule(at), *(marks.rings((at, y), colour, width=3) for y, colour in here)]

    def numbers() -> pd.DataFrame:
        table: dict[str, object] = {"Noise features": NOISE_COLUMNS}
        for line in lines():
            table[line.name] = line.draws.mean(axis=0)
            if len(line.draws) > 1:
                table[f"{line.name}, lowest"] = line.draws.min(axis=0)
                table[f"{line.name}, highest"] = line.draws.max(axis=0)
        return pd.DataFrame(table)

    across = charts.named_axis(
        "Noise features (unequal steps)",
        NOISE_COLUMNS,
        range=[-0.3, PLACES[-1] + 0.3],
    )
    figure.show(
        name,
        charts.chart([], across, up),
        points=lambda: [mark for line in lines()[::-1] for mark in _drawn(line)],
        marks=rings,
        legend=lambda: [(line.look, line.name) for line in lines()[:-1]],
        pointer=PLACE.drag,
        vertical_drag=False,
        handle=lambda: (
            PLACE(),
            float(np.clip(lines()[0].draws[:, PLACE()].mean(), *up["range"])),
        ),
        numbers=numbers,
        beside=[result, *SLIDERS],
        **options,
    )


def _drawn(line: Line) -> list[Mark]:
    colour, mean = line.look[0], np.column_stack([PLACES, line.draws.mean(axis=0)])
    if colour == palette.NEUTRAL:
        name = marks.text(mean[0], [line.name], align="left", shift=(0, 11))
        return [marks.path(mean, colour, 1.5, dash=True), name]
    edge = np.append(line.draws.max(axis=0), line.draws.min(axis=0)[::-1])
    band = np.column_stack([np.append(PLACES, PLACES[::-1]), edge])
    return [
        marks.path(band, colour, 0, fill=palette.translucent(colour, 0.14)),
        marks.path(mean, colour, 2.5),
        marks.dots(mean, [line.look], size=4),
    ]
