import numpy as np


def classify(points: np.ndarray, labels: np.ndarray, query: np.ndarray, k: int) -> object:
    distances = np.sqrt(((points - query) ** 2).sum(axis=1))
    nearest = np.argsort(distances, kind="stable")[:k]
    classes, votes = np.unique(labels[nearest], return_counts=True)
    return classes[votes.argmax()]
