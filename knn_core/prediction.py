"""Predictions for a table of new rows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.datasets import Dataset
from knn_core.datasets.columns import Column, label_text, spelling
from knn_core.model import Model
from knn_core.scoring.measures import MEASURES, score
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.study import features_and_target
from knn_core.support.checks import InputError
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.support.wording import counted
from knn_core.table.reading import plain_name
from knn_core.voting import Voters

MOST_SHARES = 50_000_000


@dataclass(frozen=True, eq=False)
class Predicted:
    answers: pd.DataFrame  # the prediction and, for classes, whether it tied and each vote share
    notes: tuple[str, ...]


def predict_table(
    dataset: Dataset,
    table: pd.DataFrame,
    model: Model,
    decimal: str = ".",
    progress: Progress = SILENT,
) -> Predicted:
    """Predict each row of `table`, its columns matched by name, from every row of the dataset."""
    new, notes = dataset.match(table, decimal)
    features, target = features_and_target(dataset.X, dataset.y, dataset.task)
    if len(new) * len(target.labels) > MOST_SHARES:
        raise InputError(
            f"{len(new):,} rows with {len(target.labels):,} classes make more than the limit of "
            f"{MOST_SHARES:,} vote shares. Predict fewer rows at a time."
        )
    encoder = Encoder(features, np.arange(len(target)), model.scaling)
    k = min(model.k, len(target))
    if k < model.k:
        notes.append(f"k = {k} is used instead of {model.k}: there are no more rows to ask.")
    queries, voters = encoder.transform(features.like(new)), Voters(encoder.points, target, model)
    found = voters.answer(queries, np.array([k]), progress, shares=True)
    name, classes = f"predicted {dataset.target}", len(target.labels)
    columns = {name: target.names(found.predicted[:, 0])}
    if classes:
        columns["tied vote"] = found.tied[:, 0]
        for label, shares in zip(target.labels, found.shares.T, strict=True):
            columns[f"share of {label}"] = shares
    answers = pd.DataFrame(columns)
    if classes and (tied := int(answers["tied vote"].sum())):
        notes.append(f"{counted(tied, 'vote')} tied, and the tie rule decided.")
    for given in table.columns:
        if plain_name(given) == plain_name(dataset.target):
            copies = int((voters.index.query(queries, 1)[0] == 0).sum())
            notes += _score_notes(Column(table[given], decimal), answers[name], classes > 0, copies)
    answers.columns = pd.Index([unused(column, table.columns) for column in answers.columns])
    return Predicted(answers, tuple(notes))


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, marked if need be to tell it from the user's own columns."""
    while name in taken:
        name += " (KNN)"
    return name


def _score_notes(actual: Column, predicted: pd.Series, classes: bool, copies: int) -> list[str]:
    """The score on the new rows, where they come with answers."""
    known = actual.labels.codes >= 0 if classes else ~np.isnan(actual.numbers)
    if known.sum() < 2:
        return []
    if classes:
        guesses = Column(predicted).labels
        distinct = {spelling(label) for label in guesses.categories}
        plain = spelling if len(distinct) == len(guesses.categories) else label_text
        given, guessed = (
            np.asarray(labels[known].map(plain, "ignore")) for labels in (actual.labels, guesses)
        )
        both = Target.of(np.concatenate([given, guessed]), "classification")
        measure, truth = "accuracy", both.take(np.arange(len(given)))
        answers = both.values[len(given) :]
    else:
        measure, truth = "r2", Target.of(actual.numbers[known], "regression")
        answers = predicted.to_numpy()[known]
    value = score(truth, answers[:, None], measure)[0]
    note = (
        f"On the {known.sum():,} new rows that come with an answer, {MEASURES[measure].name} is "
        f"{MEASURES[measure].text(value)}."
    )
    flattery = f" That flatters: the model has already seen {counted(copies, 'row')} of this file."
    return [note + flattery * bool(copies)]
