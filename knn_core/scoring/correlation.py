"""How strongly each column is associated with the target, on its own."""

import numpy as np

from knn_core.support.checks import Floats
from knn_core.support.target import Target


def relevance(points: Floats, target: Target) -> Floats:
    """The share of each column's variance that the target explains, or −1 if it is constant."""
    centred = points - points.mean(axis=0)
    total = np.einsum("ij,ij->j", centred, centred)
    if target.is_classes:
        sums = np.zeros((len(target.labels), points.shape[1]))
        np.add.at(sums, target.values, centred)
        sizes = np.maximum(np.bincount(target.values, minlength=len(sums)), 1)
        explained = (sums**2 / sizes[:, None]).sum(axis=0)
    else:
        values = target.values - target.values.mean()
        explained = ((values / (np.linalg.norm(values) or 1)) @ centred) ** 2
    varies = (np.ptp(points, axis=0) > 0) & (total > 0)
    return np.divide(explained, total, out=np.full(len(total), -1.0), where=varies)
