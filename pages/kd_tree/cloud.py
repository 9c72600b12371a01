"""The point cloud that the tree divides, and the window in which it is drawn."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from knn_core.datasets import Dataset
from knn_core.distance import COSINE, METRICS, Metric, metric_code, prepare
from knn_core.scoring.scaler import scale
from knn_core.scoring.splits import some_rows
from knn_core.search import Index
from knn_core.search.trace import Cell, cells_of
from knn_core.search.tree import Tree
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.wording import counted
from pages.shared.session.drawing import NO_AXIS, Drawing, Place, pair

MOST_ROWS = 2000
ASPECT = 1.4  # the window's width over its height
_MOST_WASTE = 5  # if equal scales would widen an axis more than this, the scales differ
_SCALED = {"none": "", "standard": "standardised", "minmax": "min-max", "robust": "robust"}


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in a plane, in the units in which distances are taken."""

    points: Floats
    names: tuple[str, ...]
    scaling: str
    query: Floats  # until the visitor places one
    notes: tuple[str, ...] = ()

    @property
    def titles(self) -> list[str]:
        units = _SCALED[self.scaling]
        return [f"{name} ({units})" if units and name else name for name in self.names]

    def placed(self, query: Floats) -> Floats:
        """Points on a line have one feature, so their query has no second one either."""
        if self.names[1] == NO_AXIS:
            return np.array([query[0], 0.0])
        return query + 0.0  # a copy, in which −0.0 becomes 0.0


def drawn_cloud(drawing: Drawing, query: Place) -> Cloud:
    if not len(drawing):
        raise InputError("The playground has no points. Add some points there first.")
    return Cloud(drawing.scaled, drawing.names[:2], drawing.scaling, drawing.scale(np.array(query)))


def data_cloud(dataset: Dataset, columns: tuple[str, ...], scaling: str) -> Cloud:
    points, notes = dataset.X[list(columns)].dropna().to_numpy(np.float64), []
    if not len(points):
        raise InputError("No row has a number in both of these columns. Choose another pair.")
    if missing := len(dataset.X) - len(points):
        notes.append(f"The picture omits {counted(missing, 'row')} with a missing value.")
    if len(points) > MOST_ROWS:
        notes.append(f"The picture shows a random sample of {MOST_ROWS:,} of {len(points):,} rows.")
        points = points[some_rows(np.arange(len(points)), MOST_ROWS)]
    points = scale(points, scaling)
    # Away from the crowded middle, the neighbourhood is large enough to see.
    middle = np.median(points, axis=0)
    outwards = np.argsort(np.abs(points - middle).sum(axis=1), kind="stable")
    query = points[outwards[len(points) * 4 // 5]] * 0.9 + middle * 0.1
    return Cloud(points, columns, scaling, query, tuple(notes))


@dataclass(frozen=True, eq=False)
class DrawnTree:
    """A cloud's tree, and the window that holds its points."""

    cloud: Cloud
    metric: str
    points: Floats  # as the tree holds them
    tree: Tree
    corner: Floats
    size: Floats
    notes: tuple[str, ...]

    @classmethod
    def of(cls, cloud: Cloud, metric: str, leaf_size: int) -> "DrawnTree":
        code, notes = metric_code(metric), list(cloud.notes)
        points = np.ascontiguousarray(prepare(cloud.points, code))
        shown = np.vstack([points, cloud.placed(cloud.query)])
        if code == COSINE:
            shown = _quadrants(cloud)
            notes.append(
                "Cosine distance compares only directions. So each point is moved to distance 1 "
                "from the origin, in the same direction. The points then lie on a circle."
            )
        low, high = shown.min(axis=0), shown.max(axis=0)
        tight = (high - low) * 1.08
        height = max(tight[0] / ASPECT, tight[1]) or max(np.abs(low).max(), 1.0)
        size = np.array([ASPECT, 1]) * height
        if tight.all() and (size > _MOST_WASTE * tight).any():
            size = tight
            notes.append("The axes have different scales, so equal distances do not look equal.")
        tree = Tree(points, code, leaf_size)
        return cls(cloud, metric, points, tree, (low + high - size) / 2, size, tuple(notes))

    @property
    def on_circle(self) -> bool:
        return self.tree.code == COSINE

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        return cells_of(self.tree)

    @property
    def geometry(self) -> Metric:
        """On the unit circle, a cosine neighbourhood has the same shape as a Euclidean one."""
        return METRICS["euclidean" if self.on_circle else self.metric]

    @cached_property
    def index(self) -> Index:
        return Index(self.cloud.points, self.metric)

    @cached_property
    def levels(self) -> Ints:
        return np.array([cell.level for cell in self.cells])

    @cached_property
    def regions(self) -> Floats:
        """Each cell's low and high corners, within the window."""
        return np.clip([cell.region for cell in self.cells], self.corner, self.corner + self.size)

    @cached_property
    def cuts(self) -> Floats:
        """The two ends of each cell's cut: NaN if it has none."""
        cuts = np.full_like(self.regions, np.nan)
        for number, cell in enumerate(self.cells):
            if cell.axis is not None:
                cuts[number] = self.regions[number]
                cuts[number, :, cell.axis] = cell.cut
        return cuts

    @cached_property
    def nodes(self) -> Floats:
        """Each cell's place in the diagram, from 0 to 1: the leaves evenly, the root on top."""
        across, leaves, placed = np.empty(len(self.cells)), (len(self.cells) + 1) / 2, count(0.5)

        def put(number: int) -> float:
            below = [put(child) for child in self.cells[number].children]
            across[number] = np.mean(below) if below else next(placed) / leaves
            return across[number]

        put(0)
        return np.column_stack([across, 1 - self.levels / max(self.levels.max(), 1)])

    def query_at(self, shares: Place | None) -> Floats:
        """The query at these fractions of the window, or the default, prepared for the metric."""
        query = self.cloud.query if shares is None else self.corner + self.size * shares
        query = self.cloud.placed(query)
        if self.on_circle:
            low, high = _quadrants(self.cloud)
            query = np.where(((query < 0) & (low == 0)) | ((query > 0) & (high == 0)), 0, query)
            if not query.any():  # the origin has no direction
                query = self.points[0]
        return prepare(query, self.tree.code)

    def shares_of(self, place: ArrayLike) -> Place:
        return pair(np.clip((np.asarray(place) - self.corner) / self.size, 0, 1))


def _quadrants(cloud: Cloud) -> Floats:
    """The corners of the box around the quadrants of the unit circle that contain points."""
    signs = np.sign(np.vstack([cloud.points, cloud.placed(cloud.query), (0, 0)]))
    return np.array([signs.min(axis=0), signs.max(axis=0)])
