"""How much memory a job will need, judged before it starts from the data that it is given."""

from knn_core.scoring.study import Study

COPIES = 3  # of the encoded rows: the points, their index, and one more while they are made


def estimate(args: tuple) -> int:
    """Bytes."""
    return max((_encoded(arg) * COPIES for arg in args if isinstance(arg, Study)), default=0)


def _encoded(study: Study) -> int:
    features = study.features
    return 8 * len(study.split.train) * (len(features.numeric) + sum(map(len, features.levels)))
