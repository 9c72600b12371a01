"""Voronoi cells. A point's cell is every position whose nearest point it is: the map at k = 1."""

import numpy as np
from scipy.spatial import Voronoi

from knn_core.distance import CHEBYSHEV, COSINE, EUCLIDEAN, MANHATTAN, metric_code, prepare
from knn_core.kernels.compiling import kernel
from knn_core.support.checks import Floats, InputError

# With square neighbourhoods, a whole area can be equally near two points. A tiny
# rotation gives that area to one of them.
NUDGE = 1e-9  # radians
_SQUARE = np.array([[1.0, 1], [1, -1], [-1, -1], [-1, 1]])


def has_straight_edges(metric: str) -> bool:
    """Whether `cell_edges` can draw this metric's cells. Other metrics give curved edges."""
    return metric_code(metric) in (EUCLIDEAN, MANHATTAN, CHEBYSHEV, COSINE)


def cell_edges(points: Floats, corners: Floats, metric: str = "euclidean") -> Floats:
    """Straight edges, as [edge, end, axis]. They are exact within the box with these corners."""
    if not has_straight_edges(metric):
        raise InputError(
            f"The Voronoi cells of the {metric} metric are curved, and cannot be drawn."
        )
    code, both = metric_code(metric), np.vstack([points, corners])
    if code == COSINE:
        return _wedges(prepare(points, code)) * 2 * np.abs(both).max()
    middle, size = (both.min(axis=0) + both.max(axis=0)) / 2, np.ptp(both, axis=0).max()
    sites = np.unique((points - middle) / size, axis=0)
    if len(sites) < 2:
        return np.empty((0, 2, 2))
    if code == EUCLIDEAN:
        return _round_cells(sites) * size + middle
    angle = np.pi / 4 if code == MANHATTAN else 0  # a diamond is a square that is turned by 45°
    return _square_cells(sites, NUDGE + angle) * size + middle


def _wedges(directions: Floats) -> Floats:
    """Rays from the origin, half-way between each direction and the next."""
    angles = np.unique(np.arctan2(directions[:, 1], directions[:, 0]))
    if len(angles) < 2:
        return np.empty((0, 2, 2))
    between = angles + np.diff(angles, append=angles[0] + 2 * np.pi) / 2
    ends = np.column_stack([np.cos(between), np.sin(between)])
    return np.stack([0 * ends, ends], axis=1)


def _round_cells(sites: Floats) -> Floats:
    # Four distant points close every cell, and spare Qhull the case of points in one line.
    diagram = Voronoi(np.vstack([sites, 3 * _SQUARE]))
    own = (diagram.ridge_points < len(sites)).all(axis=1)
    return diagram.vertices[np.array(diagram.ridge_vertices)[own]]


def _square_cells(sites: Floats, angle: float) -> Floats:
    edges = []
    for quarter in range(4):
        cos, sin = np.cos(angle + quarter * np.pi / 2), np.sin(angle + quarter * np.pi / 2)
        turn = np.array([[cos, -sin], [sin, cos]])
        turned = sites @ turn
        # Every edge belongs to two cells. These are the quarters in which it is met just once.
        found = _rightwards(turned[np.argsort(turned[:, 0])], quarter < 2, quarter % 2 == 0)
        edges.append(np.reshape(found, (-1, 2, 2)) @ turn.T)
    return np.concatenate(edges)


@kernel
def _rightwards(sites: Floats, uprights: bool, diagonals: bool) -> Floats:
    """Edges of the quarter of each Chebyshev cell that lies to the right. Sites are sorted by x.

    There a place (x, y), measured from the site, is x away. Another site (a, b), with b > 0, is
    nearer if 2x > a and x + y > b. So it cuts the cell with an upright edge at x = a / 2, then a
    diagonal one along x + y = b. One with b < 0 does the same from below, and the cell ends where
    the two diagonals meet.
    """
    far, edges = 8.0, [0.0][:0]  # an empty list whose type numba can infer
    for site in range(len(sites)):
        x, y = sites[site, 0], sites[site, 1]
        limit, since = np.full(2, far), np.zeros(2)  # of the diagonal above, and of the one below
        for other in range(site + 1, len(sites) + 1):
            closes = max(min(limit[0] + limit[1], far), since[0], since[1])
            last = other == len(sites) or sites[other, 0] - x >= closes
            a, b = (closes, 0.0) if last else (sites[other, 0] - x, sites[other, 1] - y)
            for side in range(2):
                sign, old = 1.0 - 2 * side, limit[side]
                if not (last or 0 <= sign * b < old):
                    continue
                start = max(since[side], old)
                if diagonals and start < a:
                    for level in (start, a):
                        edges.extend((x + level / 2, y + sign * (old - level / 2)))
                if not last:
                    low, high = max(sign * b, a - limit[1 - side]), min(a, old)
                    if uprights and low < high:
                        for end in (low, high):
                            edges.extend((x + a / 2, y + sign * (end - a / 2)))
                    limit[side], since[side] = sign * b, a
            if last:
                break
    return np.array(edges)
