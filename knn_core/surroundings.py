"""One row's neighbourhood, which explains its prediction at any k, feature by feature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.distance import METRICS, prepare
from knn_core.explanation import Explanation
from knn_core.predictor import Predictor
from knn_core.ranking import Ranking
from knn_core.scoring.features import Features
from knn_core.support.checks import Floats, Ints


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A row's nearest neighbours up to the predictor's k, with each feature's contribution."""

    query: Features
    ranking: Ranking
    rows: Ints  # of the neighbours, nearest first
    parts: Floats  # those rows × `query.names`: each feature's contribution to the distance
    disagreement: Floats  # the standard deviation of the values at each k; empty for classes
    query_terms: Mapping[Any, Sequence[str]]  # its words in each text feature in use, rarest first
    far: tuple[str, ...] = ()  # for a new row, a warning on each column that is far out of range

    @classmethod
    def of(cls, predictor: Predictor, query: Features, rows: Ints) -> "Surroundings":
        """`rows` gives the number to report for each of the predictor's training rows."""
        model, encoder, used = predictor.model, predictor.encoder, predictor.used
        point, metric = encoder.transform(query), METRICS[model.metric]
        ranking = Ranking.among(predictor.voters, point[:, used])
        if predictor.adjustment and predictor.trends is not None:
            trend = predictor.adjustment.trend(point).item()
            ranking.add_trend(trend, predictor.target.values, predictor.trends)
        widest = ranking.explain(model.k)
        near, own = (
            prepare(one, metric.code) for one in (predictor.points[widest.rows], point[:, used])
        )
        parts = np.zeros((len(near), len(encoder.owners)))
        parts[:, used] = metric.parts(near - own)
        disagreement = np.empty(0)
        if not predictor.target.is_classes:
            (disagreement,) = predictor.disagreement(point, np.arange(1, model.k + 1))
        worded = zip(query.worded, query.word_codes, encoder.vocabularies, strict=True)
        terms = {
            column.name: vocabulary.known_terms(column, codes[0])
            for column, codes, vocabulary in worded
            if model.feature_weights.get(column.name, 1)
        }
        return cls(
            query,
            ranking,
            rows[widest.rows],
            encoder.by_column(parts),
            disagreement,
            terms,
        )

    def at(self, k: int) -> Explanation:
        one = self.ranking.explain(min(k, len(self.ranking.outcomes)))
        count, tie = len(one.rows), one.distance_tie
        rows, parts = self.rows[:count], one.places @ self.parts[:count]
        shares = (parts / (parts.sum() or 1)).tolist()
        return replace(
            one,
            rows=rows,
            distance_tie=tie and replace(tie, rows=rows[-len(tie.rows) :]),
            column_shares=dict(zip(self.query.names, shares, strict=True)),
        )

    def shared_words(self, features: Features, row: int) -> dict[Any, list[str]]:
        """By column, the words or answers that the query shares with one row of `features`."""
        shared = {}
        for column, codes in zip(features.worded, features.word_codes, strict=True):
            if column.name in self.query_terms:
                own = set(column.terms(column.cells[codes[row]]))
                shared[column.name] = [one for one in self.query_terms[column.name] if one in own]
        return shared
