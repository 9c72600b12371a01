import numpy as np


def predict(X: np.ndarray, y: np.ndarray, query: np.ndarray, k: int) -> str:
    differences = X - query
    distances = np.sqrt((differences**2).sum(axis=1))
    nearest = np.argsort(distances)[:k]
    classes, votes = np.unique(y[nearest], return_counts=True)
    winner = np.argmax(votes)
    return classes[winner]
