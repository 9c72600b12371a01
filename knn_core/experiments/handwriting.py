"""Converts pen strokes to an image like those of scikit-learn's digits.

Each of those was centred and scaled to fill the height of a bitmap of 32 × 32 dots, and a pixel
is the number of inked dots in a block of 4 × 4. The same is done here, so neither the size of a
drawing nor its position matters.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from knn_core.experiments.images import SIDE
from knn_core.support.checks import Floats

BLOCK = 4
DOTS = SIDE * BLOCK
# In dots, to match the dataset: half the thickness of its lines, and the usual width of a digit.
PEN_RADIUS, USUAL_WIDTH = 3.0, 15.0
MOST_WIDENED = 1.3  # so that a 1 stays thin


def scan(strokes: Sequence[ArrayLike]) -> Floats:
    """The image of one or more strokes, each a list of (x, y) with y upwards."""
    lines = [np.reshape(stroke, (-1, 2)).astype(float) for stroke in strokes]
    low, (width, height) = np.vstack(lines).min(axis=0), np.ptp(np.vstack(lines), axis=0)
    y_scale = (DOTS - 2 * PEN_RADIUS + 1) / (max(height, width / 2) or 1)
    x_scale = min(USUAL_WIDTH / (width or 1), y_scale * MOST_WIDENED)
    ink = np.vstack(
        [_resampled((line - low - (width / 2, height / 2)) * (x_scale, y_scale)) for line in lines]
    )
    ink[:, 0] -= ink[:, 0].mean()
    centres = np.arange(DOTS) - (DOTS - 1) / 2
    dots = np.stack(np.meshgrid(centres, -centres), axis=-1)
    inked = KDTree(ink).query(dots, distance_upper_bound=PEN_RADIUS)[0] <= PEN_RADIUS
    return inked.reshape(SIDE, BLOCK, SIDE, BLOCK).sum(axis=(1, 3)).astype(float)


def _resampled(line: Floats) -> Floats:
    """Equally spaced points along a line, less than half a dot apart."""
    lengths = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    stops = np.linspace(0, lengths[-1], int(2 * lengths[-1]) + 2)
    return np.column_stack([np.interp(stops, lengths, axis) for axis in line.T])
