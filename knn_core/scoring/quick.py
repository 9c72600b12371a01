"""A score that keeps up with a hand that is dragging a column's weight."""

import numpy as np

from knn_core.model import Model
from knn_core.scoring.cross_validation import columns_in_use, telling_folds
from knn_core.scoring.measures import MEASURES, measures_for, sampling_strata, score_answers
from knn_core.scoring.preparation import Encoder, encoded_width
from knn_core.scoring.splits import Fold, some_of_each, some_rows
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, Ints
from knn_core.voting import Voters, pinned, positive_class

MOST_CELLS = 400_000  # of encoded training rows
MOST_GAPS = 400_000_000  # measured for one score
FEWEST_ROWS, MOST_SCORED = 500, 2000


class QuickScore:
    """The study's folds, encoded once: whole if they are small, and otherwise a fixed sample."""

    def __init__(self, study: Study, scaling: str = "standard") -> None:
        self.measure, self._whole = measures_for(study.target)[0], study.target
        self._features, width = study.features, encoded_width(study.features)
        folds = study.split.folds()
        folds = [folds[place] for place in telling_folds(study.target, folds, self.measure)]
        voters = min(max(len(fold.train) for fold in folds), max(MOST_CELLS // width, FEWEST_ROWS))
        scored = int(np.clip(MOST_GAPS // (voters * width), FEWEST_ROWS, MOST_SCORED))
        strata = sampling_strata(study.target, self.measure)
        self._folds = [
            Fold(
                some_rows(fold.train, voters),
                some_of_each(fold.scored, strata, -(-scored // len(folds))),
            )
            for fold in folds
        ]
        self._encoded: list[tuple[Ints, Floats, Floats]] = []
        for fold in self._folds:
            encoder = Encoder(study.features, fold.train, scaling)
            queries = encoder.transform(study.features.take(fold.scored))
            self._encoded.append((encoder.owners, encoder.points, queries))

        self.note = ""
        kept, whole = (
            [sum(map(len, side)) for side in zip(*f, strict=True)] for f in (self._folds, folds)
        )
        if kept != whole:
            among = "all" if kept[0] == whole[0] else f"at most {voters:,}"
            self.note = (
                f"To keep up, this score is of {kept[1]:,} rows, each against {among} of its "
                "fold's training rows."
            )

    def score(self, model: Model) -> float:
        """The mean over the folds. The model's own scaling plays no part."""
        target, model = self._whole, pinned(model, self._whole)
        by_column, positive = (
            self._features.weights(model.feature_weights),
            positive_class(target, model),
        )
        ks = np.array([min(model.k, *(len(fold.train) for fold in self._folds))])
        ranked, scores = MEASURES[self.measure].of_shares, []
        for fold, (owners, points, queries) in zip(self._folds, self._encoded, strict=True):
            used = columns_in_use(by_column[owners])
            weights = by_column[owners][used]
            voters = Voters(points[:, used] * weights, target.take(fold.train), model)
            found = voters.answer(queries[:, used] * weights, ks, positive_shares=ranked)
            scores.append(score_answers(target.take(fold.scored), found, self.measure, positive))
        return float(np.mean(scores))
