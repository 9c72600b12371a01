"""A close look at one model: one row's neighbours, and a flat view of the rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from knn_core.distance import METRICS, prepare
from knn_core.experiments.reduction import principal_axes
from knn_core.explanation import Explanation, Ranking
from knn_core.model import Model
from knn_core.scoring.features import Features
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.ranges import far_rows
from knn_core.scoring.study import Study
from knn_core.search import nearest
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.voting import Voters, pinned

MOST_DRAWN = 2000
MOST_CHECKED = 300  # rows whose neighbours are compared with the view's


def find_rows(names: pd.DataFrame, wanted: str) -> Ints:
    """Places in a table: the row with this number, those with this id, or else with it in a name.

    `names` has all the table's rows, and those of its columns that identify them.
    """
    wanted, found = wanted.strip().casefold(), list[int]()
    digits = re.fullmatch(r"(?:row|#)?\s*([0-9][0-9,]{0,14})", wanted)
    if digits and 0 < (number := int(digits[1].replace(",", ""))) <= len(names):
        found.append(number - 1)
    for _, cells in names.select_dtypes("number").items():
        found.extend(np.flatnonzero(cells == pd.to_numeric(wanted, errors="coerce")))
    words = names.select_dtypes(exclude="number").astype("str")
    for _, cells in words.items():
        found.extend(np.flatnonzero(cells.str.casefold() == wanted))
    for _, cells in words.items() if wanted and not found else ():
        found.extend(np.flatnonzero(cells.str.casefold().str.contains(wanted, regex=False)))
    return pd.unique(np.array(found, np.int64))


@dataclass(frozen=True, eq=False)
class Inspection:
    """One prediction. The explanation's rows are the study's, and its targets are labels."""

    explanation: Explanation
    feature_shares: Floats  # of the distances to all the neighbours, for each of `features.names`
    features: Features  # the study's
    query_terms: Mapping[Any, Sequence[str]]  # in each worded column that counts, the rarest first
    far: tuple[str, ...] = ()  # for a new row, a warning on each column that is far out of range

    def shared_words(self, neighbour: int) -> dict[Any, list[str]]:
        """By column, the words or answers that the query shares with one of its neighbours."""
        row, shared = self.explanation.rows[neighbour], {}
        for column, codes in zip(self.features.worded, self.features.word_codes, strict=True):
            if column.name in self.query_terms:
                own = set(column.terms(column.cells[codes[row]]))
                shared[column.name] = [one for one in self.query_terms[column.name] if one in own]
        return shared


@dataclass(frozen=True, eq=False)
class Surroundings:
    """One search around a row, from which its prediction at any k can be taken apart."""

    query: Features
    ranking: Ranking
    rows: Ints  # of the study, for each of the ranking's
    parts: Floats  # those rows × `features.names`: each feature's part of the distance
    features: Features
    query_terms: Mapping[Any, Sequence[str]]
    far: tuple[str, ...] = ()

    @classmethod
    def of(cls, study: Study, query: Features, voters: Ints, model: Model) -> "Surroundings":
        """Learn from the `voters` alone, and search as far as the model's k."""
        encoder = Encoder(study.features, voters, model.scaling, model.feature_weights)
        point, metric = encoder.transform(query), METRICS[model.metric]
        among = Voters(encoder.points, study.target.take(voters), pinned(model, study.target))
        ranking = Ranking.among(among, point, min(model.k, len(voters)))
        found = ranking.explain(len(ranking.outcomes)).rows
        near, point = (prepare(rows, metric.code) for rows in (encoder.points[found], point))
        worded = zip(query.worded, query.word_codes, encoder.vocabularies, strict=True)
        terms = {
            column.name: vocabulary.known_terms(column, codes[0])
            for column, codes, vocabulary in worded
            if model.feature_weights.get(column.name, 1)
        }
        parts = encoder.by_column(metric.parts(near - point))
        return cls(query, ranking, voters[found], parts, study.features, terms)

    def at(self, k: int) -> Inspection:
        one = self.ranking.explain(min(k, len(self.ranking.outcomes)))
        rows, tie = self.rows[: len(one.rows)], one.distance_tie
        parts = one.places @ self.parts[: len(rows)]
        tie = tie and replace(tie, rows=rows[-len(tie.rows) :])
        one = replace(one, rows=rows, distance_tie=tie)
        return Inspection(
            one, parts / (parts.sum() or 1), self.features, self.query_terms, self.far
        )


def around_row(study: Study, row: int, model: Model, in_fold: bool = False) -> Surroundings:
    """A row among the training rows that may vote on it: all, or those that did in its fold."""
    split = study.split
    voters = split.fold(split.fold_of[row]).train if in_fold else study.voters_for(row)
    if not len(voters):
        raise InputError(
            "No training row is earlier than this one, so there is nothing to predict it from. "
            "Choose a later row."
        )
    return Surroundings.of(study, study.features.take(np.array([row])), voters, model)


def around_new(study: Study, row: pd.DataFrame, model: Model) -> Surroundings:
    """A new row among every row of the study, as in `predict_table`."""
    query = study.features.like(row)
    _, far = far_rows(study.features, query, model.feature_weights)
    found = Surroundings.of(study, query, np.arange(len(study.target)), model)
    return replace(found, far=tuple(far))


@dataclass(frozen=True, eq=False)
class FlatView:
    """The training rows seen along two directions, and how faithful that picture is."""

    encoder: Encoder
    columns: tuple[int, int] | None  # places among the numeric features, or None for PCA
    origin: Floats
    axes: Floats  # encoded columns × 2
    rows: Ints  # those to draw: all the training rows, or a sample
    kept: Floats  # for k from 1: the share of a row's k true neighbours among its k nearest here
    checked: int  # the rows that `kept` is an average over
    variance: float  # the share of the encoded rows' variance that the principal components hold

    def place(self, features: Features) -> Floats:
        """Where rows lie in the picture: chosen columns are in their own units, gaps filled."""
        flat = (self.encoder.transform(features) - self.origin) @ self.axes
        if self.columns is None:
            return flat
        columns = list(self.columns)
        filled = self.encoder.scaler.only(columns).inverse(flat)
        given = features.numbers[:, columns]
        return np.where(np.isnan(given), filled, given)


def flat_view(
    study: Study, model: Model, columns: tuple[int, int] | None, progress: Progress = SILENT
) -> FlatView:
    """The view along two numeric columns or, for None, the first two principal components."""
    train = study.split.train
    encoder = Encoder(study.features, train, model.scaling, model.feature_weights)
    points, axes = encoder.points, np.zeros((len(encoder.owners), 2))
    origin = np.zeros(len(axes))
    if columns is None:
        origin = points.mean(axis=0)
        found = principal_axes(points - origin, 2)
        # An axis has no direction of its own: this keeps the picture from flipping.
        found = found * np.sign(found[np.abs(found).argmax(axis=0), range(found.shape[1])])
        axes[:, : found.shape[1]] = found
        flat = (points - origin) @ axes
    else:
        if model.feature_weights:  # a column is drawn as it is, whatever it counts for
            encoder = Encoder(study.features, train, model.scaling)
        axes[columns, (0, 1)] = 1
        flat = encoder.points[:, list(columns)]
    progress.advance(0.3)

    shuffled = np.random.default_rng(0).permutation(len(train))
    asked, k = shuffled[:MOST_CHECKED], min(model.k, len(train) - 1)
    true = _others_nearest(points, asked, k, model.metric)
    progress.advance(0.7)
    whole = columns is not None and (
        not METRICS[model.metric].of_directions or points.shape[1] == 2
    )
    seen = _others_nearest(flat, asked, k, model.metric if whole else "euclidean")
    kept = np.zeros(k)
    for mine, theirs in zip(true, seen, strict=True):
        # A row that is in both lists counts from the k that reaches it in both.
        _, *places = np.intersect1d(mine, theirs, assume_unique=True, return_indices=True)
        kept += np.bincount(np.maximum(*places), minlength=k)
    kept = kept.cumsum() / np.arange(1, k + 1) / len(asked)
    variance = flat.var(axis=0).sum() / (points.var(axis=0).sum() or 1)
    drawn = train[np.sort(shuffled[:MOST_DRAWN])]
    return FlatView(encoder, columns, origin, axes, drawn, kept, len(asked), float(variance))


def _others_nearest(points: Floats, rows: Ints, k: int, metric: str) -> Ints:
    _, found = nearest(points, points[rows], k + 1, metric)
    itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last, axis=1)[:, :k]
