"""Predictions for a table of new rows, with their intervals, neighbours and notes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.datasets import Dataset
from knn_core.datasets.columns import Column, check_characters, label_text
from knn_core.datasets.conversions import units_of
from knn_core.datasets.features import respelt
from knn_core.datasets.row_ids import names_of_rows
from knn_core.fitted import FittedModel, check_shares, fit
from knn_core.intervals import HIGH, LOW
from knn_core.model import Model
from knn_core.schema import Rows, decimal_of
from knn_core.scoring.copies import copy_units
from knn_core.scoring.features import Features
from knn_core.scoring.measures import MEASURES, can_score, check_measure, measures_for, score_either
from knn_core.scoring.ranges import FAR, far_rows
from knn_core.support.checks import Bools, Floats
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.support.wording import counted, listed, quoted
from knn_core.table.reading import Reading, plain_name
from knn_core.voting import Answers, positive_class

# Limits on the neighbours ("comparables") that a download lists, in all and for each row, so that a
# spreadsheet can open it.
MOST_COMPARABLES, FEWEST_EACH, MOST_EACH = 1_000_000, 3, 200


@dataclass(frozen=True, eq=False)
class Predicted:
    """One prediction for each new row, in order. An empty row's prediction is blank."""

    # The prediction first; then its interval or, for classes, the tie and each vote share.
    answers: pd.DataFrame
    notes: tuple[str, ...]
    table: pd.DataFrame  # the new rows, as they were understood
    reading: Reading | None  # if they came from a file
    comparables: pd.DataFrame  # each neighbour's id, value and distance, nearest first
    interval_note: str = ""  # how the intervals were made, or why there are none
    warnings: tuple[str, ...] = ()  # those of the notes that say a prediction cannot be trusted

    @property
    def separator(self) -> str:
        """The file's own separator if a spreadsheet would recognise it, and otherwise a comma."""
        own = self.reading.format.separator if self.reading else None
        return own if own and own != " " else ","

    @property
    def decimal(self) -> str:
        """The mark that the answers' numbers need, to match the file's own."""
        return decimal_of(self.reading) if self.reading and self.separator != "," else "."

    def with_cells(self) -> pd.DataFrame:
        """The table to download: the cells as they were written, the answers, the comparables."""
        own = self.reading.cells if self.reading else self.table.reset_index(drop=True)
        return pd.concat([own, self.answers, self.comparables], axis=1)


def predict_table(
    dataset: Dataset,
    new_rows: Rows,
    model: Model = Model(),  # noqa: B008
    *,
    progress: Progress = SILENT,
) -> Predicted:
    """Predict each new row, its columns matched by name, from every row of the dataset."""
    steps = (part for _, part in progress.over(range(4)))
    fitted = fit(dataset, model, progress=next(steps))
    schema, predictor = fitted.schema, fitted.predictor
    table, reading = schema.open(new_rows)
    check_characters(table)
    check_shares(len(table), len(fitted.classes))

    notes: list[str] = []
    new, asked = schema.read(reading or table, notes), table
    if (empty := _empty_rows(dataset, fitted, new)).any():
        new, asked = new.take(np.flatnonzero(~empty)), table[~empty]
        notes.append(f"The prediction is blank for {counted(int(empty.sum()), 'empty row')}.")
    if missing := new.missing_cells:
        notes.append(
            f"The model filled in {counted(missing, 'missing value')} from the training rows."
        )
    if (k := fitted.model.k) < model.k:
        notes.append(
            f"k = {k} is used instead of {model.k}, because there are no more training rows."
        )

    queries = predictor.encoder.transform(new)
    found = predictor.answer(queries, None, next(steps), shares=True, positive_shares=True)
    columns = _answers(fitted, queries, found, notes, next(steps))
    units = units_of(schema.conversions)
    far, far_notes = far_rows(schema.ranges, new, model.feature_weights, units)
    if far.any():
        columns[FAR] = far
    comparables = _comparables(fitted, queries, found, notes, next(steps))
    for place, name in enumerate(table.columns):
        if plain_name(name) == plain_name(dataset.target):
            given = Column(asked.iloc[:, place], decimal_of(reading or schema.outline))
            actual = _actual(dataset, predictor.target, given, notes)
            notes += _score_notes(dataset, fitted, new, actual, found, columns)

    read = (*reading.doubts, *reading.notes) if reading else ()
    return Predicted(
        _in_place(columns, table, empty),
        (*far_notes, *read, *notes),
        table,
        reading,
        _in_place(comparables, table, empty),
        fitted.calibration.sentence() if fitted.calibration else "",
        tuple(far_notes),
    )


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, marked if need be to tell it from the user's own columns."""
    while name in taken:
        name += " (KNN)"
    return name


def _answers(
    fitted: FittedModel, queries: Floats, found: Answers, notes: list[str], progress: Progress
) -> dict[str, Any]:
    predictor, calibration = fitted.predictor, fitted.calibration
    predicted = predictor.target.names(found.predicted[:, 0])
    columns = {f"predicted {fitted.target}": predicted}
    if not calibration:
        columns["tied vote"] = found.tied[:, 0]
        for label, shares in zip(fitted.classes, found.shares.T, strict=True):
            columns[f"share of {label}"] = shares
        if tied := int(found.tied.sum()):
            notes.append(f"The vote was tied for {counted(tied, 'row')}, so the tie rule decided.")
    elif refusal := calibration.refusal():
        notes.append(refusal)
    else:
        columns[LOW], columns[HIGH] = fitted.interval_ends(queries, predicted, progress=progress)
    return columns


def _comparables(
    fitted: FittedModel, queries: Floats, found: Answers, notes: list[str], progress: Progress
) -> dict[str, Any]:
    predictor, k, target = fitted.predictor, fitted.model.k, fitted.target
    count = min(k, MOST_EACH, max(MOST_COMPARABLES // max(len(queries), 1), FEWEST_EACH))
    if count < k:
        notes.append(f"The download lists only the nearest {count} of the {k:,} neighbours.")
    distances, places = predictor.nearest(queries, count, progress)
    values = predictor.target.names(predictor.target.values[places])
    adjusted = predictor.adjusted_values(queries, places)
    id_name = "row" if fitted.ids is None else fitted.ids.name
    columns: dict[str, Any] = {}
    for at in range(count):
        facts = [
            (id_name, names_of_rows(fitted.ids, fitted.rows[places[:, at]])),
            (target, values[:, at]),
        ]
        if adjusted is not None:
            facts.append((f"adjusted {target}", adjusted[:, at]))
        for name, cells in [*facts, ("distance", distances[:, at])]:
            columns[unused(f"neighbour {at + 1} {name}", columns)] = cells
    if found.shared.any():  # and then the neighbours that are named do not give the answer alone
        columns["more rows tie for the last place"] = found.shared[:, 0]
    return columns


def _empty_rows(dataset: Dataset, fitted: FittedModel, new: Features) -> Bools:
    """The rows whose features are all blank, unless a blank is an answer in every column.

    It is one where it needs no filling and the training rows have it too: an unticked box, no
    words, or a category of its own.
    """
    blank = fitted.schema.read(pd.DataFrame(np.nan, [0], dataset.X.columns, object))
    seen_blank = all((dataset.X[name] == "").any() for name in (*dataset.text, *dataset.multiple))
    if seen_blank and not blank.missing_cells:
        return np.zeros(len(new), np.bool_)
    empty = (np.isnan(new.numbers) | (new.numbers == blank.numbers)).all(axis=1)
    empty &= (new.codes == blank.codes)[:, : len(new.categorical)].all(axis=1)
    for column, codes in zip(new.worded, new.word_codes, strict=True):
        empty &= (column.cells == "")[codes]
    return empty


def _in_place(columns: dict[str, Any], table: pd.DataFrame, empty: Bools) -> pd.DataFrame:
    """Answers beside the table's rows, blank for empty ones. Whole numbers stay whole."""
    answers = pd.DataFrame({unused(name, table.columns): cells for name, cells in columns.items()})
    if not empty.any():
        return answers
    places = np.where(empty, -1, np.cumsum(~empty) - 1)
    spread = {}
    for (name, cells), plain in zip(answers.items(), columns, strict=True):
        if plain in (FAR, "tied vote"):
            spread[name] = cells.array.take(places, allow_fill=True, fill_value=False)
        else:
            nullable = cells.convert_dtypes() if cells.dtype.kind in "biu" else cells
            spread[name] = nullable.array.take(places, allow_fill=True)
    return pd.DataFrame(spread)


def _actual(dataset: Dataset, target: Target, given: Column, notes: list[str]) -> NDArray:
    """The known targets of the new rows, as the target's values, or NaN."""
    if not target.is_classes:
        coded = np.isin(given.numbers, dataset.missing_codes.get(dataset.target, ()))
        return np.where(coded, np.nan, given.numbers)
    classes = {label_text(label): place for place, label in enumerate(target.labels)}
    labels = respelt(given.labels.categories, classes)
    actual = np.array([*(classes.get(label, np.nan) for label in labels), np.nan])
    if unknown := [quoted(label) for label in labels if label not in classes]:
        count = int(np.isnan(actual[given.labels.codes]).sum()) - (len(given.cells) - given.filled)
        notes.append(
            f"{quoted(given.name)} has classes that the model does not know: {listed(unknown)}. "
            f"So the score leaves out {counted(count, 'row')}. The known classes are "
            f"{listed(map(quoted, classes))}."
        )
    return actual[given.labels.codes]


def _score_notes(
    dataset: Dataset,
    fitted: FittedModel,
    new: Features,
    actual: NDArray,
    found: Answers,
    columns: dict[str, Any],
) -> list[str]:
    """The score on the new rows, if they have known targets."""
    if len(rows := np.flatnonzero(~np.isnan(actual))) < 2:
        return []
    target = fitted.predictor.target
    truth = replace(target, values=actual[rows].astype(target.values.dtype))
    if not can_score(truth, name := measures_for(target)[0]):
        name = check_measure(None, target)
    given = found.predicted[rows], found.positive_shares[rows]
    (result,) = score_either(truth, *given, name, positive_class(target, fitted.model))
    note = (
        f"On the {len(rows):,} new rows that have a known target, {MEASURES[name].name} is "
        f"{MEASURES[name].text(result)}."
    )
    if LOW in columns:
        held = ((columns[LOW] <= actual) & (actual <= columns[HIGH])).sum()
        note += f" The prediction intervals contain {held:,} of the actual values."
    both = Features.of(dataset.X, dataset.text, dataset.multiple).followed_by(new.take(rows))
    units = copy_units(both, replace(target, values=np.append(target.values, truth.values)))
    copies = int((units[len(target) :] < len(target)).sum())
    if copies:
        note += (
            " This overestimates the score on new data, because the training rows include "
            f"{counted(copies, 'row')} of this file."
        )
    return [note]
