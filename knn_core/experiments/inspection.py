"""Inspecting one model: one row's neighbours, and a two-dimensional view of the rows."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.distance import METRICS
from knn_core.experiments.reduction import principal_axes
from knn_core.model import Model
from knn_core.predictor import Predictor
from knn_core.scoring.features import Features
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.study import Study
from knn_core.search import nearest
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.surroundings import Surroundings

MOST_DRAWN = 2000
MOST_CHECKED = 300  # rows whose neighbours are compared with the view's


def find_rows(names: pd.DataFrame, wanted: str) -> Ints:
    """The indices of the rows whose number, id or name is `wanted`.

    If there are none, the result is the rows whose name contains `wanted`.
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
    if wanted and not found:
        for _, cells in words.items():
            found.extend(np.flatnonzero(cells.str.casefold().str.contains(wanted, regex=False)))
    return pd.unique(np.array(found, np.int64))


def around_row(study: Study, row: int, model: Model, in_fold: bool = False) -> Surroundings:
    """A row's neighbours among the training rows or, with `in_fold`, among the other folds."""
    split = study.split
    voters = split.fold(split.fold_of[row]).train if in_fold else study.voters_for(row)
    if not len(voters):
        raise InputError(
            "No training row is earlier than this one, so it cannot be predicted. "
            "Choose a later row."
        )
    predictor = Predictor.learn(study.features, study.target, voters, model)
    return Surroundings.of(predictor, study.features.take(np.array([row])), voters)


@dataclass(frozen=True, eq=False)
class FlatView:
    """The training rows seen along two directions, and how well that preserves their neighbours."""

    encoder: Encoder
    columns: tuple[int, int] | None  # indices of the numeric features, or None for PCA
    origin: Floats
    axes: Floats  # encoded columns × 2
    rows: Ints  # those to draw: all the training rows, or a sample
    kept: Floats  # for k from 1: the share of a row's k true neighbours among its k nearest here
    checked: int  # the rows that `kept` is an average over
    variance: float  # the share of the encoded rows' variance that the principal components hold

    def place(self, features: Features) -> Floats:
        """The rows' positions. Chosen features keep their own units, with missing values filled."""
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
    encoder = Encoder.of(study.features, train, model)
    points, axes = encoder.points, np.zeros((len(encoder.owners), 2))
    origin = np.zeros(len(axes))
    if columns is None:
        origin = points.mean(axis=0)
        found = principal_axes(points - origin, 2)
        # The sign of a principal axis is arbitrary. Fixing it keeps the picture from flipping.
        found = found * np.sign(found[np.abs(found).argmax(axis=0), range(found.shape[1])])
        axes[:, : found.shape[1]] = found
        flat = (points - origin) @ axes
    else:
        if model.feature_weights or model.ranked:  # a column is drawn as it is
            encoder = Encoder(study.features, train, model.scaling)
        axes[columns, (0, 1)] = 1
        flat = encoder.points[:, list(columns)]
    progress.advance(0.3)

    shuffled = np.random.default_rng(0).permutation(len(train))
    asked, k = shuffled[:MOST_CHECKED], min(model.k, len(train) - 1)
    true = _others_nearest(points, asked, k, model.metric)
    progress.advance(0.7)
    use_own_metric = columns is not None and (
        not METRICS[model.metric].of_directions or points.shape[1] == 2
    )
    seen = _others_nearest(flat, asked, k, model.metric if use_own_metric else "euclidean")
    kept = np.zeros(k)
    for true_rows, seen_rows in zip(true, seen, strict=True):
        # A row that is in both lists counts for every k at which both lists include it.
        _, *places = np.intersect1d(true_rows, seen_rows, assume_unique=True, return_indices=True)
        kept += np.bincount(np.maximum(*places), minlength=k)
    kept = kept.cumsum() / np.arange(1, k + 1) / len(asked)
    variance = flat.var(axis=0).sum() / (points.var(axis=0).sum() or 1)
    drawn = train[np.sort(shuffled[:MOST_DRAWN])]
    return FlatView(encoder, columns, origin, axes, drawn, kept, len(asked), float(variance))


def _others_nearest(points: Floats, rows: Ints, k: int, metric: str) -> Ints:
    _, found = nearest(points, points[rows], k + 1, metric)
    itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last, axis=1)[:, :k]
