"""The points that the page cuts up, and the window through which they are seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_core.datasets import Dataset
from knn_core.distance import COSINE, metric_code, prepare
from knn_core.scoring.scaler import scale
from knn_core.search.trace import Cell, cells_of
from knn_core.search.tree import Tree
from knn_core.support.checks import Floats, InputError
from knn_core.support.wording import counted
from pages.shared.session.drawing import Drawing, Place

MOST_ROWS = 2000
ASPECT = 1.4  # the window's width over its height
_MOST_WASTE = 5  # rather than widen an axis more than this, let the scales differ
_SCALED = {"none": "", "standard": "standardised", "minmax": "min-max", "robust": "robust"}


@dataclass(frozen=True, eq=False)
class Sheet:
    """Points in a plane, in the units in which distances are taken."""

    points: Floats
    names: tuple[str, ...]
    scaling: str
    query: Floats  # until the visitor places one
    notes: tuple[str, ...] = ()

    @property
    def titles(self) -> list[str]:
        units = _SCALED[self.scaling]
        return [f"{name} ({units})" if units else name for name in self.names]


def drawn_sheet(drawing: Drawing, query: Place) -> Sheet:
    if not len(drawing):
        raise InputError("There are no drawn points. Add some in the playground.")
    points, start = drawing.scale(drawing.points), drawing.scale(np.array(query))
    return Sheet(points, drawing.names[:2], "standard" if drawing.scaled else "none", start)


def data_sheet(dataset: Dataset, columns: tuple[str, ...], scaling: str) -> Sheet:
    points, notes = dataset.X[list(columns)].dropna().to_numpy(np.float64), []
    if not len(points):
        raise InputError("No row has a number in both of these columns. Choose another pair.")
    if gaps := len(dataset.X) - len(points):
        notes.append(f"Left out for a missing value: {counted(gaps, 'row')}.")
    if len(points) > MOST_ROWS:
        notes.append(f"A random {MOST_ROWS:,} of the {len(points):,} rows are drawn.")
        chosen = np.random.default_rng(0).choice(len(points), MOST_ROWS, replace=False)
        points = points[np.sort(chosen)]
    points = scale(points, scaling)
    # Away from the crowded middle, the neighbourhood is large enough to see.
    middle = np.median(points, axis=0)
    outwards = np.argsort(np.abs(points - middle).sum(axis=1), kind="stable")
    query = points[outwards[len(points) * 4 // 5]] * 0.9 + middle * 0.1
    return Sheet(points, columns, scaling, query, tuple(notes))


@dataclass(frozen=True, eq=False)
class Scene:
    """A sheet's tree, seen through a window in which places run from 0 to 1 along each axis."""

    sheet: Sheet
    metric: str
    points: Floats  # as the tree holds them
    tree: Tree
    corner: Floats
    size: Floats
    notes: tuple[str, ...]

    @classmethod
    def of(cls, sheet: Sheet, metric: str, leaf_size: int) -> "Scene":
        code, notes = metric_code(metric), list(sheet.notes)
        points = np.ascontiguousarray(prepare(sheet.points, code))
        shown = np.vstack([points, sheet.query])
        if code == COSINE:
            shown = np.array([[-1.0, -1], [1, 1]])
            notes.append(
                "Cosine distance compares directions, so the tree holds each point, and the query, "
                "moved along its ray to length 1."
            )
        low, high = shown.min(axis=0), shown.max(axis=0)
        tight = (high - low) * 1.08
        height = max(tight[0] / ASPECT, tight[1]) or max(np.abs(low).max(), 1.0)
        size = np.array([ASPECT, 1]) * height
        if tight.all() and (size > _MOST_WASTE * tight).any():
            size = tight
            notes.append("The axes have different scales, so the neighbourhood looks stretched.")
        tree = Tree(points, code, leaf_size)
        return cls(sheet, metric, points, tree, (low + high - size) / 2, size, tuple(notes))

    @property
    def on_circle(self) -> bool:
        return self.tree.code == COSINE

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        return cells_of(self.tree)

    def in_window(self, places: Floats) -> list:
        return np.clip((places - self.corner) / self.size, 0, 1).round(5).tolist()

    def query_at(self, place: object) -> Floats:
        """The query for a place that the browser sent, if it sent one, prepared for the metric."""
        query = self.sheet.query
        match place:
            case [int() | float() as x, int() | float() as y] if 0 <= x <= 1 and 0 <= y <= 1:
                query = self.corner + self.size * [x, y]
        if self.on_circle and not query.any():  # the origin has no direction
            query = np.array([1.0, 0])
        return prepare(query, self.tree.code)
