"""A score that is fast enough to update while the user drags a feature's weight."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from knn_core.model import Model
from knn_core.scoring.adjustment import Adjustment, Trends, check_adjustable
from knn_core.scoring.assessment import headline_of
from knn_core.scoring.cross_validation import Evaluations, columns_in_use, scorable_folds
from knn_core.scoring.measures import measures_for, sampling_strata, score_answers
from knn_core.scoring.preparation import Encoder, encoded_width
from knn_core.scoring.splits import Fold, some_rows, stratified_sample
from knn_core.scoring.study import Study
from knn_core.support.checks import Bools, Floats, Ints
from knn_core.voting import Answers, Voters, pinned, positive_class

MOST_CELLS = 400_000  # of encoded training rows
MOST_DIFFERENCES = 400_000_000  # differences between cells that are computed for one score
FEWEST_ROWS, MOST_SCORED = 500, 2000


class QuickScore:
    """The study's folds, encoded once: whole if they are small, and otherwise a fixed sample."""

    def __init__(
        self, study: Study, scaling: str = "standard", ranked: Collection[Any] = ()
    ) -> None:
        self._prepared_for = Model(scaling=scaling, ranked=ranked)
        self._latest_trends: tuple[bytes, list[Trends]] = b"", []
        self.measure, self._study = measures_for(study.target)[0], study
        width = encoded_width(study.features)
        folds = study.split.folds()
        folds = [folds[place] for place in scorable_folds(study.target, folds, self.measure)]
        voters = min(max(len(fold.train) for fold in folds), max(MOST_CELLS // width, FEWEST_ROWS))
        scored = int(np.clip(MOST_DIFFERENCES // (voters * width), FEWEST_ROWS, MOST_SCORED))
        strata = sampling_strata(study.target, self.measure)
        self._folds = [
            Fold(
                some_rows(fold.train, voters),
                stratified_sample(fold.scored, strata, -(-scored // len(folds))),
            )
            for fold in folds
        ]
        self._encoded: list[tuple[Ints, Floats, Floats]] = []
        for fold in self._folds:
            encoder = Encoder.of(study.features, fold.train, self._prepared_for)
            queries = encoder.transform(study.features.take(fold.scored))
            self._encoded.append((encoder.owners, encoder.points, queries))

        self.note = ""
        kept, whole = (
            [sum(map(len, side)) for side in zip(*f, strict=True)] for f in (self._folds, folds)
        )
        if kept != whole:
            among = "all" if kept[0] == whole[0] else f"at most {voters:,}"
            self.note = (
                f"For speed, this score uses {kept[1]:,} rows. Each is predicted from {among} of "
                "the training rows of its fold."
            )

    def score(self, model: Model) -> float:
        """The mean over the folds. The model must scale and rank as the folds were encoded."""
        target = self._study.target
        positive = positive_class(target, model)
        scores = [
            score_answers(target.take(fold.scored), found, self.measure, positive)
            for fold, found in self._answers(model)
        ]
        return float(np.mean(scores))

    def headline(self, model: Model) -> str:
        """The same in the words of `Assessment.headline`, without any score in blocks."""
        k, found = self._usable_k(model), self._answers(model)
        every = Evaluations.gather(self._study.target, self._folds, found, model, np.array([k]))
        return headline_of(self._study, every.at(k))

    def _usable_k(self, model: Model) -> int:
        return min(model.k, *(len(fold.train) for fold in self._folds))

    def _answers(self, model: Model) -> Iterator[tuple[Fold, Answers]]:
        target, model = self._study.target, pinned(model, self._study.target)
        if Model(scaling=model.scaling, ranked=model.ranked) != self._prepared_for:
            raise ValueError("These folds were encoded under another scaling, or with other ranks.")
        check_adjustable(model, target)
        by_column = self._study.features.weights(model.feature_weights)
        ks = np.array([self._usable_k(model)])
        every = self._trends(by_column > 0) if model.adjusted else [Trends()] * len(self._folds)
        folds = zip(self._folds, self._encoded, every, strict=True)
        for fold, (owners, points, queries), trends in folds:
            used = columns_in_use(by_column[owners])
            weights = by_column[owners][used]
            known = trends.removed_from(target.take(fold.train))
            voters = Voters(points[:, used] * weights, known, model)
            found = voters.answer(queries[:, used] * weights, ks, positive_shares=True)
            yield fold, trends.added_to(found)

    def _trends(self, in_use: Bools) -> list[Trends]:
        """Each fold's trends. They are cached, since a weight changes them only at 0."""
        key, found = self._latest_trends
        if key != in_use.tobytes():
            found = []
            for fold, (owners, points, queries) in zip(self._folds, self._encoded, strict=True):
                values = self._study.target.values[fold.train]
                adjustment = Adjustment.fit(points * in_use[owners], values, owners)
                found.append(Trends.of(adjustment, points, queries))
            self._latest_trends = in_use.tobytes(), found
        return found
