import numpy as np


def weighted_vote(distances: np.ndarray, labels: np.ndarray) -> object:
    on_the_query = distances == 0  # 1/0 is no weight: such points share the whole vote
    weights = on_the_query if on_the_query.any() else 1 / distances**2
    classes = np.unique(labels)
    totals = [weights[labels == label].sum() for label in classes]
    return classes[np.argmax(totals)]
