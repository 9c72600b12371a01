"""The row that is being explained: one of the table's, or one that is typed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from knn_core.datasets.columns import Column
from knn_core.datasets.features import features_of
from knn_core.experiments.inspection import around_row
from knn_core.explanation import Explanation
from knn_core.fitted import FittedModel
from knn_core.intervals import Calibration, calibrate_for_new_rows, calibrate_on_folds
from knn_core.model import Model
from knn_core.schema import Schema
from knn_core.scoring.splits import TEST
from knn_core.support.checks import InputError
from knn_core.support.wording import quoted
from knn_core.surroundings import Surroundings
from pages.shared.figures import html, projected
from pages.shared.session import jobs
from pages.shared.session.loading import Loaded
from pages.shared.session.questions import Prediction
from pages.shared.session.settings import Setting
from pages.shared.session.study import test_revealed
from pages.your_data import finder, parts
from pages.your_data.scoring import Scoring
from pages.your_data.state import (
    EVERY_ROW,
    IN_FOLD,
    ROW,
    TYPED,
    TYPING,
    size_of,
    soon,
)

MOST_INPUTS = 40
BESIDE_QUERY = "answer", "slider-k", "choose-row"  # the elements that go with a figure of it

FILTER = Setting("typed-columns", "", of_data=True, linked=False)


@dataclass(frozen=True, eq=False)
class Query:
    """Its methods are for live functions, which then follow the choice of row."""

    loaded: Loaded
    scoring: Scoring

    def row(self) -> int:
        """The chosen row's place in the dataset or, if it has no target, a training row's."""
        usable, folds = self.loaded.dataset.rows, self.scoring.study.split.fold_of
        row = int(usable.searchsorted(min(max(ROW.get(), -1), usable[-1])))
        return row if usable[row] == ROW.get() else int((folds >= 0).argmax())

    def place(self) -> int:
        """The place in the table of the row that is explained, or from which a typed one starts."""
        if TYPING.get() and 0 <= ROW.get() < len(self.loaded.table):
            return ROW.get()
        return int(self.loaded.dataset.rows[self.row()])

    def lacks_target(self) -> bool:
        """Whether the row at `place` has no target, and so can be explained only as a new row."""
        return bool(self.place() != self.loaded.dataset.rows[self.row()])

    def is_in_table(self) -> bool:
        """Whether it is the table's own row, and so has its number and names."""
        return not TYPING.get() or (self.lacks_target() and not TYPED.get())

    def name(self) -> str:
        return f"row {self.place() + 1:,}" if self.is_in_table() else "the new row"

    def own_cell(self, name: str) -> Any:
        """The table's own cell in the row at `place`."""
        return self.loaded.plan.columns[name].cells.array[self.place()]

    def is_hidden_test_row(self) -> bool:
        """Whether it is a test row whose target must stay hidden until the test is scored."""
        return self._fold() == TEST and not TYPING.get() and not test_revealed(self.loaded.dataset)

    def cells(self) -> dict[str, Any]:
        """The typed row: numbers, categories, other cells as written, and None if missing."""
        return self._typed().cells

    def written(self, name: str) -> str:
        """A cell of the typed row as it was typed or, until then, as the file has it."""
        if name in TYPED.get():
            return str(TYPED.get()[name])
        own = self.own_cell(name)
        if pd.isna(own):
            return ""
        return f"{own:.12g}" if isinstance(own, float) else str(own)

    def _typed(self) -> "_Typed":
        written = tuple((name, str(cell)) for name, cell in TYPED.get().items())
        schema = jobs.cached(Schema.of, self.loaded.dataset, self.scoring.study.features, keep=1)
        return jobs.cached(_read_typed, self.loaded, schema, self.place(), written, keep=2)

    def in_fold(self) -> bool:
        """Whether it is explained from the other folds, as it was when it was scored."""
        return IN_FOLD.get() and not TYPING.get() and self._fold() >= 0

    def model(self) -> Model:
        return self.scoring.fold_models()[self._fold()] if self.in_fold() else self.scoring.model()

    def _fold(self) -> int:
        return int(self.scoring.study.split.fold_of[self.row()])

    def found(self) -> Explanation | None:
        """The neighbours at the present k. Their rows are indices in the dataset."""
        around = self.surroundings()
        return around.at(self.model().k) if around else None

    def prediction(self) -> Prediction | None:
        one = self.found()
        return projected.prediction_of(self.scoring.study.target, one) if one else None

    def surroundings(self) -> Surroundings | None:
        """Its neighbours for every k on the slider, once they are found."""
        study, model = self.scoring.study, self._widest_model()
        size = size_of(study)
        if not TYPING.get():
            return soon("Searching", size, around_row, study, self.row(), model, self.in_fold())
        fitted = soon(
            "Preparing the model", size, FittedModel.without_intervals, self.loaded.dataset, model
        )
        return soon("Searching", size, _around_typed, fitted, self._typed()) if fitted else None

    def calibration(self) -> Calibration | None:
        """What a regression's interval needs, once it is ready. A typed row uses that of `fit`."""
        study, model = self.scoring.study, self._widest_model()
        label, size, ks = (
            "Computing the intervals",
            EVERY_ROW * size_of(study),
            range(1, model.k + 1),
        )
        if TYPING.get():
            by_k = soon(label, size, calibrate_for_new_rows, self.loaded.dataset, model, ks)
        else:
            by_k = soon(label, size, calibrate_on_folds, study, model, ks)
        return by_k[self.model().k] if by_k else None

    def _widest_model(self) -> Model:
        """The model with the slider's largest k, so that moving the slider needs no new search."""
        model = self.model()
        return replace(model, k=max(model.k, self.scoring.k.high))

    def show_chooser(self) -> None:
        html.show("choose-row", self._chooser, on_click=self.command)

    def command(self, sent: Any) -> None:
        match sent:
            case {"typing": bool(typing)}:
                TYPING.set(typing)
            case ["filter", str(wanted)]:
                FILTER.set(wanted)
            case [{"cell": str(name)}, str(value)]:
                TYPED.set(TYPED.get() | {name: value})
                # The row is no longer the one that was found. A field reports only a change, so
                # it must be empty for the same row to be found again.
                finder.SOUGHT.set(None)
            case "among all":
                IN_FOLD.set(False)
            case "copy":
                TYPED.set(None)
            case _:
                finder.command(self.loaded, sent)

    def _chooser(self) -> html.Content:
        typing = TYPING.get()
        kinds = [
            html.button(label, sends={"typing": new}, aria_pressed=str(new == typing).lower())
            for label, new in (("A row of the data", False), ("A new row", True))
        ]
        below = self._inputs() if typing else finder.other_matches(self.loaded)
        return [html.tag("div", kinds, finder.field(), kind="knn-row"), below]

    def _inputs(self) -> list[html.Content]:
        dataset, cells = self.loaded.dataset, self.cells()
        names = [name for name in cells if FILTER.get().casefold() in name.casefold()]
        fields = []
        for name in names[:MOST_INPUTS]:
            sends, cell = {"cell": name}, cells[name]
            if name in dataset.categorical:
                options = ["", *dataset.X[name].cat.categories]
                field = parts.field(sends, name, cell or "", options)
            elif name in dataset.conversions or name not in dataset.numeric:
                field = parts.field(sends, name, self.written(name))
            else:
                value = "" if cell is None else f"{cell:.12g}"
                field = parts.field(sends, name, value, type="number", step="any")
            fields.append(html.tag("label", html.tag("span", name, title=name), field))
        lack = f", which has no {quoted(dataset.target)}" if self.lacks_target() else ""
        start = (
            f"The new row starts as a copy of row {self.place() + 1:,}{lack}. An empty field is "
            "a missing value. "
        )
        again = parts.text_button("Reset the values", "copy") if TYPED.get() else ""
        hint = {"placeholder": f"Search {len(cells):,} columns"}
        narrow = parts.field("filter", "Find a column", FILTER.get(), **hint)
        return [
            html.tag("div", fields, kind="knn-cells"),
            [html.tag("p", note, kind="knn-warning") for note in self._typed().notes],
            html.tag(
                "p", start, again, " ", narrow if len(cells) > MOST_INPUTS else "", kind="knn-note"
            ),
        ]


@dataclass(frozen=True, eq=False)
class _Typed:
    cells: dict[str, Any]
    notes: list[str]


def _starting_cells(loaded: Loaded, place: int) -> dict[str, Any]:
    """The features of a row of the table. Those that are converted stay as they were written."""
    dataset = loaded.dataset
    X = dataset.X[dataset.rows == place]
    if X.empty:
        X = features_of(loaded.plan, np.array([place]), [])
    written = {name: loaded.plan.columns[name].cells.array[place] for name in dataset.conversions}
    return X.iloc[0].to_dict() | written


def _read_typed(
    loaded: Loaded, schema: Schema, place: int, written: tuple[tuple[str, str], ...]
) -> _Typed:
    """Each cell is read as it would be in a file. An unreadable cell is a missing value."""
    dataset, notes = loaded.dataset, list[str]()
    cells = dict(jobs.cached(_starting_cells, loaded, place, keep=1))
    for name, cell in written:
        if name not in cells:
            continue
        cells[name] = cell or None
        column = Column(pd.Series([cells[name]], dtype="str", name=name))
        try:
            if name in dataset.numeric:
                (number,) = schema.numbers(name, column, notes)
                cells[name] = cells[name] if name in dataset.conversions else number
        except InputError as error:
            cells[name] = None
            notes.append(f"{error} The cell counts as a missing value.")
    cells = {name: None if pd.isna(cell) else cell for name, cell in cells.items()}
    schema.read(pd.DataFrame([cells]), notes)
    return _Typed(cells, list(dict.fromkeys(notes)))


def _around_typed(fitted: FittedModel, typed: _Typed) -> Surroundings:
    return fitted.surroundings(typed.cells, np.arange(len(fitted.rows)))
