import numpy as np


def weighted_vote(distances: np.ndarray, labels: np.ndarray) -> object:
    """Predict the class whose neighbours have the largest total weight."""
    # We cannot divide by 0. If any distance is 0, only those points vote.
    is_zero = distances == 0
    weights = is_zero if is_zero.any() else 1 / distances**2
    classes = np.unique(labels)
    totals = [weights[labels == label].sum() for label in classes]
    return classes[np.argmax(totals)]
