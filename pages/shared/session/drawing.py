"""Points in a plane, with their classes or values. An edit makes a new drawing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from knn_core.datasets import generated
from knn_core.datasets.generated import Sample
from knn_core.scoring.scaler import Scaler
from knn_core.support.checks import Floats, InputError, as_numbers
from knn_core.support.target import Target
from pages.shared.figures.palette import LETTERS

MOST_ROWS = 5000  # of a table or a starting set
MOST_POINTS = MOST_ROWS + 1000  # which leaves room for clicks
NO_AXIS = ""  # the second name of a regression on a line, whose second column is all 0

Place = tuple[float, float]


@dataclass(frozen=True)
class View:
    """The smallest region that the plot must show."""

    low: Place = (0.0, 0.0)
    high: Place = (generated.WIDTH, generated.HEIGHT)
    aspect: float = 1.0  # how much of y takes the same room on screen as 1 of x

    @classmethod
    def around(cls, points: Floats) -> "View":
        """A view in which one standard deviation is the same length on both axes."""
        low, high = points.min(axis=0), points.max(axis=0)
        alone = np.where(low == 0, 1, np.abs(low) / 10)
        spread = np.where(high > low, Scaler.fit(points, "standard").spread, alone)
        margin = np.where(high > low, (high - low) * 0.06, alone)
        return cls(pair(low - margin), pair(high + margin), float(spread[1] / spread[0]))

    def holding(self, points: Floats) -> "View":
        """This view, widened if need be; or a new one, if the points are in quite other units."""
        if not len(points):
            return self
        low, high, size = points.min(axis=0), points.max(axis=0), np.subtract(self.high, self.low)
        margin = size * 0.02
        wide = np.maximum(high + margin, self.high) - np.minimum(low - margin, self.low)
        tiny = len(points) > 1 and 0 < (np.ptp(points, axis=0) / size).max() < 0.01
        if tiny or (wide > 5 * size).any():
            fitted = View.around(points)
            return replace(fitted, aspect=1.0) if 0.2 < fitted.aspect < 5 else fitted
        low, high = np.minimum(low - margin, self.low), np.maximum(high + margin, self.high)
        return replace(self, low=pair(low), high=pair(high))

    @property
    def ends(self) -> Floats:
        """The ends (columns) of each axis (rows), on a plot that the view fills."""
        return np.column_stack([self.low, self.high])

    @property
    def middle(self) -> Place:
        return self.snapped(np.add(self.low, self.high) / 2)

    def snapped(self, place: ArrayLike) -> Place:
        return pair(np.round(np.asarray(place) / self.steps) * self.steps)

    @cached_property
    def steps(self) -> Floats:
        """The round numbers to which a pointer's place snaps: about a pixel."""
        return 10 ** np.floor(np.log10(np.subtract(self.high, self.low) / 250))

    def ranges(self, width: float, height: float) -> Floats:
        """The ends (columns) of each axis (rows) on a plot of this many pixels."""
        (left, bottom), (right, top), tall = self.low, self.high, height * self.aspect
        unit = max((right - left) / width, (top - bottom) / tall)
        halves = ((left + right) / 2, width * unit / 2), ((bottom + top) / 2, tall * unit / 2)
        return np.array([(middle - half, middle + half) for middle, half in halves])


def place(numbers: Any) -> Place:
    """Two checked coordinates, from untrusted input."""
    x, y = as_numbers(numbers, "coordinates").reshape(2).tolist()
    return x, y


def pair(numbers: Floats) -> Place:
    """Two numbers, without the binary noise of the arithmetic that made them."""
    x, y = (float(f"{number:.15g}") for number in numbers)
    return x, y


@dataclass(frozen=True, eq=False)
class Drawing:
    points: Floats = field(default_factory=lambda: np.empty((0, 2)))
    targets: Floats = field(default_factory=lambda: np.empty(0))  # values, or places in `labels`
    labels: tuple[str, ...] = LETTERS  # in sorted order; none for a regression
    names: tuple[str, str, str] = ("x", "y", "class")
    view: View = View()
    scaling: str = "none"
    sample: Sample | None = None  # the starting set that it grew from
    origin: str = ""  # for a table's rows: which table, and which rows were left out
    private: bool = False  # it holds rows of an upload
    edited: bool = False
    fixed_scaler: Scaler | None = None  # in place of the one that `scaling` would learn

    @classmethod
    def of_sample(cls, sample: Sample) -> "Drawing":
        points, targets = sample.draw()
        view = View(high=(6.0, 6.0)) if sample.name == generated.WORKED_EXAMPLE else View()
        blank = BLANKS["classes" if sample.task == "classification" else "values"]
        return replace(
            blank, points=points, targets=targets, view=view.holding(points), sample=sample
        )

    @classmethod
    def line_of(cls, sample: Sample) -> "Drawing":
        """A regression on a line: a slice through the sample's surface."""
        random = np.random.default_rng(sample.seed)
        x = random.uniform(0, generated.WIDTH, sample.size).round(generated.DECIMALS)
        y = generated.SURFACES[sample.name](x, x * 0 + 1) + random.normal(0, sample.noise, len(x))
        places = np.column_stack([x, y.round(generated.DECIMALS)])
        drawn = BLANKS["line"].with_places(places, y)
        return replace(drawn, view=drawn.view.holding(places), sample=sample, edited=False)

    @classmethod
    def of_rows(
        cls, points: Floats, target: Target, names: Sequence[object], **more: Any
    ) -> "Drawing":
        """Two columns of a table and its target, whose `names` those are, in a view that fits."""
        x, y, label = map(str, names)
        labels, values = tuple(map(str, target.labels)), target.values.astype(float)
        return cls(
            np.ascontiguousarray(points), values, labels, (x, y, label), View.around(points), **more
        )

    def along_x(self) -> "Drawing":
        """This regression on a line: its first column is then its only feature."""
        x, _, value = self.names
        return replace(self, points=self.points * [1, 0] + 0.0, names=(x, NO_AXIS, value))

    @property
    def on_line(self) -> bool:
        return self.names[1] == NO_AXIS and not self.labels

    @cached_property
    def places(self) -> Floats:
        """Where the points are drawn. On a line, a point's height is its value."""
        return np.column_stack([self.points[:, 0], self.targets]) if self.on_line else self.points

    def with_places(self, places: Floats, targets: Floats) -> "Drawing":
        if self.on_line:
            return self.with_points(places * [1, 0] + 0.0, places[:, 1].copy())
        return self.with_points(places, targets)

    def __len__(self) -> int:
        return len(self.points)

    def with_points(self, points: Floats, targets: Floats) -> "Drawing":
        if len(points) > MOST_POINTS:
            raise InputError(f"The plot can hold at most {MOST_POINTS:,} points.")
        return replace(self, points=points, targets=targets, edited=True)

    @cached_property
    def scaler(self) -> Scaler:
        return self.fixed_scaler or Scaler.fit(self.points, self.scaling if len(self) else "none")

    @cached_property
    def scaled(self) -> Floats:
        """The points, in the units in which distances are taken."""
        return self.scale(self.points)

    def scale(self, places: Floats) -> Floats:
        return self.scaler.transform(places)

    @cached_property
    def target(self) -> Target:
        return Target(self.numbers, np.array(self.labels))

    @cached_property
    def numbers(self) -> NDArray:
        """The targets as numbers for KNN. They are integers if they stand for classes."""
        return self.targets.astype(np.int64) if self.labels else self.targets

    @cached_property
    def value_range(self) -> Place:
        """The ends of a regression's colour scale. Drawing by hand leaves room from 0 to 10."""
        values = self.targets if self.origin and len(self) else np.append(self.targets, [0, 10])
        low, high = float(values.min()), float(values.max())
        return (low, high) if high > low else (low, low + (abs(low) or 1))

    @cached_property
    def table(self) -> pd.DataFrame:
        target = np.array(self.labels)[self.numbers] if self.labels else self.targets
        table = pd.DataFrame(dict(zip(self.names, [*self.points.T, target], strict=True)))
        return table.drop(columns=NO_AXIS) if self.on_line else table

    @property
    def kind(self) -> str:
        """One of `BLANKS`."""
        if self.labels:
            return "classes"
        return "line" if self.on_line else "values"


BLANKS = {
    "classes": Drawing(),
    "values": Drawing(labels=(), names=("x", "y", "value")),
    "line": Drawing(labels=(), names=("x", NO_AXIS, "y"), view=View((-1, 0), (11, 10), 1.5)),
}
