"""Predictions for a table of new rows, which is read as the first table was."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.assessing import check_columns
from knn_core.datasets import Dataset
from knn_core.datasets.columns import Column, label_text
from knn_core.datasets.conversions import Ticks
from knn_core.datasets.features import respelt
from knn_core.model import Model
from knn_core.scoring.copies import copy_units
from knn_core.scoring.features import Features
from knn_core.scoring.measures import MEASURES, can_score, check_measure, measures_for, score_either
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.ranges import FAR, far_rows
from knn_core.scoring.study import features_and_target
from knn_core.support.checks import Bools, InputError
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.support.wording import counted, listed, quoted
from knn_core.table.precedent import Kind
from knn_core.table.reading import File, Format, Reading, plain_name, read_file
from knn_core.voting import Answers, Voters, positive_class

MOST_SHARES = 50_000_000


@dataclass(frozen=True, eq=False)
class Predicted:
    """One answer for each new row, in order. That of an empty row is blank."""

    answers: pd.DataFrame  # the prediction first; then, for classes, the tie and each vote share
    notes: tuple[str, ...]
    table: pd.DataFrame  # the new rows, as they were understood
    reading: Reading | None  # if they came from a file

    @property
    def separator(self) -> str:
        """That of the file, where a spreadsheet would know it, and otherwise a comma."""
        own = self.reading.format.separator if self.reading else None
        return own if own and own != " " else ","

    @property
    def decimal(self) -> str:
        """The mark that the answers' numbers need, to match the file's own."""
        return _decimal(self.reading) if self.reading and self.separator != "," else "."

    def with_cells(self) -> pd.DataFrame:
        """The table to download: the new rows' cells as they were written, then the answers."""
        own = self.reading.cells if self.reading else self.table.reset_index(drop=True)
        return pd.concat([own, self.answers], axis=1)


def read_new_rows(dataset: Dataset, file: File, format: Format | None = None) -> Reading:
    """Read a file as the dataset's own was. With no header, it may lack the target."""
    return read_file(file, format, outline_for_new_rows(dataset))


def outline_for_new_rows(dataset: Dataset) -> Reading:
    first = dataset.reading or Reading.outline_of(dataset.X)
    others = [name for name in first.precedent.kinds if name != dataset.target]
    # A tick box that held 1 or nothing was read as numbers, but a new row may say "yes".
    ticks = [str(name) for name, read in dataset.conversions.items() if isinstance(read, Ticks)]
    kinds = {**first.precedent.kinds, **dict.fromkeys(ticks, Kind(is_numbers=False))}
    first = replace(first, precedent=replace(first.precedent, kinds=kinds))
    return first.outline(others, map(str, dataset.X))


def predict_table(
    dataset: Dataset,
    new_rows: pd.DataFrame | Reading | File,
    model: Model = Model(),  # noqa: B008
    *,
    progress: Progress = SILENT,
) -> Predicted:
    """Predict each new row, its columns matched by name, from every row of the dataset."""
    reading = None
    if not isinstance(new_rows, pd.DataFrame):
        reading = new_rows if isinstance(new_rows, Reading) else read_new_rows(dataset, new_rows)
    table = reading.table if reading else pd.DataFrame(new_rows)
    if not len(table):
        raise InputError("There are no new rows to predict.")
    decimal = _decimal(reading or dataset.reading or Reading.outline_of(table))
    matched, notes = dataset.match(table, decimal)
    features, target = features_and_target(
        dataset.X, dataset.y, dataset.task, dataset.text, dataset.multiple
    )
    if len(table) * len(target.labels) > MOST_SHARES:
        raise InputError(
            f"{len(table):,} rows with {len(target.labels):,} classes make more than the limit of "
            f"{MOST_SHARES:,} vote shares. Predict fewer rows at a time."
        )
    check_columns(dataset, model)
    encoder = Encoder(features, np.arange(len(target)), model.scaling, model.feature_weights)
    new, asked = features.like(matched), table
    if (empty := _empty_rows(dataset, table, new)).any():
        new, asked = new.take(np.flatnonzero(~empty)), table[~empty]
        notes = dataset.match(asked, decimal)[1] if len(asked) else []
        notes.append(f"Left the answer blank for {counted(int(empty.sum()), 'empty row')}.")
    k = min(model.k, len(target))
    if k < model.k:
        notes.append(f"k = {k} is used instead of {model.k}: there are no more rows to ask.")
    voters = Voters(encoder.points, target, model)
    found = voters.answer(
        encoder.transform(new), np.array([k]), progress, shares=True, positive_shares=True
    )
    columns = {f"predicted {dataset.target}": target.names(found.predicted[:, 0])}
    if target.is_classes:
        columns["tied vote"] = found.tied[:, 0]
        for label, shares in zip(target.labels, found.shares.T, strict=True):
            columns[f"share of {label}"] = shares
        if tied := int(found.tied.sum()):
            notes.append(f"{counted(tied, 'vote')} tied, and the tie rule decided.")
    far, far_notes = far_rows(features, new, model.feature_weights)
    if far.any():
        columns[FAR] = far
    for place, name in enumerate(table.columns):
        if plain_name(name) == plain_name(dataset.target):
            actual = _actual(dataset, target, Column(asked.iloc[:, place], decimal), notes)
            notes += _score_notes(features, target, new, actual, found, model)
    answers = pd.DataFrame({unused(name, table.columns): cells for name, cells in columns.items()})
    if empty.any():
        answers = _with_blank_rows(answers, empty)
    read = (*reading.doubts, *reading.notes) if reading else ()
    return Predicted(answers, (*far_notes, *read, *notes), table, reading)


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, marked if need be to tell it from the user's own columns."""
    while name in taken:
        name += " (KNN)"
    return name


def _decimal(reading: Reading) -> str:
    """The mark of most columns, which a few new rows may owe to the first file."""
    marks = [kind.mark for kind in reading.precedent.kinds.values() if kind.mark]
    return mode(marks) if marks else reading.format.decimal or "."


def _empty_rows(dataset: Dataset, table: pd.DataFrame, new: Features) -> Bools:
    """The rows whose features are all blank, unless a blank is an answer in every column.

    It is one where it needs no filling and the training rows have it too: an unticked box, no
    words, or a category of its own.
    """
    seen_blank = all((dataset.X[name] == "").any() for name in (*dataset.text, *dataset.multiple))
    if seen_blank and not (np.isnan(new.numbers).any() or (new.codes < 0).any()):
        return np.zeros(len(new), np.bool_)
    nothing = pd.DataFrame(np.nan, [0], table.columns, object)
    blank = new.like(dataset.match(nothing)[0])
    if seen_blank and not (np.isnan(blank.numbers).any() or (blank.codes < 0).any()):
        return np.zeros(len(new), np.bool_)
    numbers = np.isnan(new.numbers) | (new.numbers == blank.numbers)
    return numbers.all(axis=1) & (new.codes == blank.codes).all(axis=1)


def _with_blank_rows(answers: pd.DataFrame, empty: Bools) -> pd.DataFrame:
    """The answers in their rows' places. Whole labels stay whole, and marks stay booleans."""
    places = np.where(empty, -1, np.cumsum(~empty) - 1)
    columns = {}
    for at, (name, cells) in enumerate(answers.items()):
        if at and cells.dtype == bool:
            columns[name] = cells.array.take(places, allow_fill=True, fill_value=False)
        else:
            nullable = cells.convert_dtypes() if cells.dtype.kind in "biu" else cells
            columns[name] = nullable.array.take(places, allow_fill=True)
    return pd.DataFrame(columns)


def _actual(dataset: Dataset, target: Target, given: Column, notes: list[str]) -> NDArray:
    """The answers that came with the new rows, as the target's values, or NaN."""
    if not target.is_classes:
        coded = np.isin(given.numbers, dataset.missing_codes.get(dataset.target, ()))
        return np.where(coded, np.nan, given.numbers)
    classes = {label_text(label): place for place, label in enumerate(target.labels)}
    labels = respelt(given.labels.categories, classes)
    actual = np.array([*(classes.get(label, np.nan) for label in labels), np.nan])
    if unknown := [quoted(label) for label in labels if label not in classes]:
        count = int(np.isnan(actual[given.labels.codes]).sum()) - (len(given.cells) - given.filled)
        notes.append(
            f"{quoted(given.name)} has labels that the model does not know, so no score is made of "
            f"{counted(count, 'row')}: {listed(unknown)}. It knows {listed(map(quoted, classes))}."
        )
    return actual[given.labels.codes]


def _score_notes(
    features: Features, target: Target, new: Features, actual: NDArray, found: Answers, model: Model
) -> list[str]:
    """The score on the new rows, where they come with answers."""
    if len(rows := np.flatnonzero(~np.isnan(actual))) < 2:
        return []
    truth = replace(target, values=actual[rows].astype(target.values.dtype))
    if not can_score(truth, name := measures_for(target)[0]):
        name = check_measure(None, target)
    given = found.predicted[rows], found.positive_shares[rows]
    (result,) = score_either(truth, *given, name, positive_class(target, model))
    note = (
        f"On the {len(rows):,} new rows that come with an answer, {MEASURES[name].name} is "
        f"{MEASURES[name].text(result)}."
    )
    both = replace(
        new,
        numbers=np.vstack([features.numbers, new.numbers[rows]]),
        codes=np.vstack([features.codes, new.codes[rows]]),
    )
    units = copy_units(both, replace(target, values=np.append(target.values, truth.values)))
    copies = int((units[len(target) :] < len(target)).sum())
    if copies:
        note += f" That flatters: the model has already seen {counted(copies, 'row')} of this file."
    return [note]
