"""A model that is fitted to the features of some training rows, and predicts other rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from knn_core.model import Model
from knn_core.scoring.adjustment import Adjustment
from knn_core.scoring.cross_validation import columns_in_use
from knn_core.scoring.features import Features
from knn_core.scoring.preparation import Encoder
from knn_core.search.batches import BATCH_CELLS
from knn_core.support.checks import Floats, Ints, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import Answers, Voters, pinned

FEWEST_TO_DISAGREE = Model().k  # one or two neighbours give a poor standard deviation


@dataclass(frozen=True, eq=False)
class Predictor:
    """The training rows as points, with all that was learnt from them.

    Its methods take queries from `encoder.transform`.
    """

    model: Model  # with its positive class named, and a k that the rows can fill
    encoder: Encoder
    points: Floats  # of the encoded columns, only those in `used`
    used: slice | Ints
    target: Target
    adjustment: Adjustment | None
    trends: Floats | None  # the adjustment's linear prediction at each of the points

    @classmethod
    def learn(cls, features: Features, target: Target, rows: Ints, model: Model) -> "Predictor":
        k = min(check_k(model.k, np.iinfo(np.int64).max), len(rows))
        model, target = pinned(model, target).with_k(k), target.take(rows)
        encoder = Encoder.of(features, rows, model)
        adjustment, used = Adjustment.of(encoder, target, model), columns_in_use(encoder.weights)
        trends = adjustment.trend(encoder.points) if adjustment else None
        points = np.ascontiguousarray(encoder.points[:, used])
        return cls(model, encoder, points, used, target, adjustment, trends)

    def __getstate__(self) -> dict[str, Any]:
        # Searches are quicker to prepare again than to load, and categories make mostly zeros.
        state = {name: getattr(self, name) for name in self.__dataclass_fields__}
        if 2 * np.count_nonzero(self.points) < self.points.size:
            state["points"] = sparse.csr_array(self.points)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        points = state["points"]
        vars(self).update(state, points=points.toarray() if sparse.issparse(points) else points)

    @cached_property
    def voters(self) -> Voters:
        """The training points. In an adjusted model, their values are residuals from the trend."""
        values = self.target.values if self.trends is None else self.target.values - self.trends
        return Voters(self.points, replace(self.target, values=values), self.model)

    def answer(
        self,
        queries: Floats,
        ks: Ints | None = None,
        progress: Progress = SILENT,
        shares: bool = False,
        positive_shares: bool = False,
    ) -> Answers:
        """Predict at the model's k, or at each of `ks`."""
        ks = np.array([self.model.k]) if ks is None else np.minimum(ks, len(self.target))
        found = self.voters.answer(queries[:, self.used], ks, progress, shares, positive_shares)
        if self.adjustment:
            return replace(
                found, predicted=found.predicted + self.adjustment.trend(queries)[:, None]
            )
        return found

    def disagreement(self, queries: Floats, ks: Ints, progress: Progress = SILENT) -> Floats:
        """For each query and k, the weighted standard deviation of the neighbours' values.

        It is √(mean of the squares − square of the mean), so it needs two ordinary KNN averages.
        """
        ks = np.minimum(np.maximum(ks, FEWEST_TO_DISAGREE), len(self.target))
        centre, size, squares = self._squares
        means, mean_squares = (
            voters.answer(queries[:, self.used], ks, part).predicted
            for voters, part in progress.over([self.voters, squares])
        )
        return size * np.sqrt(np.maximum(mean_squares - ((means - centre) / size) ** 2, 0))

    @cached_property
    def _squares(self) -> tuple[float, float, Voters]:
        """Values are centred and scaled first, or their squares could cancel or overflow."""
        target = self.voters.target
        centre = float(np.median(target.values))
        size = float(np.abs(target.values - centre).max()) or 1.0
        squares = replace(target, values=((target.values - centre) / size) ** 2)
        return centre, size, Voters(self.points, squares, self.model)

    def nearest(self, queries: Floats, k: int, progress: Progress = SILENT) -> tuple[Floats, Ints]:
        """The distances and indices of exactly k points each. In a tie, earlier rows come first."""
        distances, places = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
        size = max(BATCH_CELLS // (k + self.points.shape[1]), 1)
        for start, _ in progress.over(range(0, len(queries), size)):
            block = slice(start, start + size)
            distances[block], places[block] = self.voters.index.query(queries[block, self.used], k)
        return distances, places

    def adjusted_values(self, queries: Floats, places: Ints) -> Floats | None:
        """The adjusted value of each query's neighbours, or `None` if the model is not adjusted."""
        if not self.adjustment:
            return None
        return self.voters.target.values[places] + self.adjustment.trend(queries)[:, None]
