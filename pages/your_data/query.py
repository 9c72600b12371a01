"""The row that is being explained: one of the table's, or one that is typed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from knn_core.datasets import Dataset
from knn_core.datasets.columns import Column
from knn_core.experiments.inspection import (
    Inspection,
    Surroundings,
    around_new,
    around_row,
)
from knn_core.model import Model
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study
from knn_core.support.checks import LARGEST_VALUE, InputError
from pages.shared.figures import html
from pages.shared.session import jobs
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.session.study import test_revealed
from pages.your_data import finder, parts
from pages.your_data.state import IN_FOLD, ROW, TYPING, choose_row, size_of, soon
from pages.your_data.verdict import Verdict

MOST_INPUTS = 40

TYPED = Setting[dict[str, Any]]("typed-cells", {}, dict, of_data=True)
FILTER = Setting("typed-columns", "", of_data=True, linked=False)


@dataclass(frozen=True, eq=False)
class Query:
    """Its methods are for live functions, which then follow the choice of row."""

    loaded: Loaded
    verdict: Verdict

    def row(self) -> int:
        """The chosen row, from which a typed one starts too."""
        usable, folds = self.loaded.dataset.rows, self.verdict.study.split.fold_of
        row = int(usable.searchsorted(min(max(ROW.get(), -1), usable[-1])))
        return row if usable[row] == ROW.get() else int((folds >= 0).argmax())

    def name(self) -> str:
        return (
            "the new row" if TYPING.get() else f"row {self.loaded.dataset.rows[self.row()] + 1:,}"
        )

    def is_sealed(self) -> bool:
        """Whether it is a test row, whose answer is not to be seen yet."""
        return self._fold() == TEST and not TYPING.get() and not test_revealed(self.loaded.dataset)

    def cells(self) -> dict[str, Any]:
        """The typed row: numbers, categories, and None for a gap."""
        cells = self.loaded.dataset.X.iloc[self.row()].to_dict() | self._typed().cells
        return {name: None if pd.isna(cell) else cell for name, cell in cells.items()}

    def written(self, name: str) -> str:
        """A cell of the typed row as it was typed or, until then, as the file has it."""
        own = self.loaded.plan.columns[name].cells.array[self.loaded.dataset.rows[self.row()]]
        return str(TYPED.get().get(name, "" if pd.isna(own) else own))

    def _typed(self) -> "_Typed":
        dataset = self.loaded.dataset
        written = tuple((name, str(cell)) for name, cell in TYPED.get().items())
        return jobs.cached(_read_typed, dataset, written, keep=2)

    def in_fold(self) -> bool:
        """Whether it is explained from the other folds, as it was when it was scored."""
        return IN_FOLD.get() and not TYPING.get() and self._fold() >= 0

    def model(self) -> Model:
        return self.verdict.fold_models()[self._fold()] if self.in_fold() else self.verdict.model()

    def _fold(self) -> int:
        return int(self.verdict.study.split.fold_of[self.row()])

    def found(self) -> Inspection | None:
        around = self.surroundings()
        return around.at(self.model().k) if around else None

    def surroundings(self) -> Surroundings | None:
        """Its neighbours for every k on the slider, once they are found."""
        study, model = self.verdict.study, self.model()
        model, size = replace(model, k=max(model.k, self.verdict.k.high)), size_of(study)
        if TYPING.get():
            return soon("Searching", size, _around_typed, study, tuple(self.cells().items()), model)
        return soon("Searching", size, around_row, study, self.row(), model, self.in_fold())

    def show_chooser(self) -> None:
        html.show("choose-row", self._chooser, on_click=self.command)

    def command(self, sent: Any) -> None:
        match sent:
            case {"row": int(row)}:
                choose_row(row)
            case {"typing": bool(typing)}:
                TYPING.set(typing)
            case ["find", str(wanted)]:
                finder.find(self.loaded, wanted)
            case ["filter", str(wanted)]:
                FILTER.set(wanted)
            case [{"cell": str(name)}, str(value)]:
                TYPED.set(TYPED.get() | {name: value})
            case "among all":
                IN_FOLD.set(False)
            case "copy":
                TYPED.set(None)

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
        start = f"It starts as row {dataset.rows[self.row()] + 1:,}. An empty cell is filled. "
        again = parts.text_button("Start again", "copy") if TYPED.get() else ""
        hint = {"placeholder": f"Find among {len(cells):,} columns"}
        narrow = parts.field("filter", "Find a column", FILTER.get(), **hint)
        return [
            html.tag("div", fields, kind="knn-cells"),
            [html.tag("p", note, kind="knn-warning") for note in self._typed().notes],
            html.tag(
                "p", start, again, " ", narrow if len(cells) > MOST_INPUTS else "", kind="knn-note"
            ),
        ]


@dataclass(frozen=True)
class _Typed:
    cells: dict[str, Any]
    notes: list[str]


def _read_typed(dataset: Dataset, written: tuple[tuple[str, str], ...]) -> _Typed:
    """Each cell is read as it would be in a file. One that cannot be read is a gap."""
    typed = _Typed({}, [])
    for name, cell in written:
        if name not in dataset.X:
            continue
        column = Column(pd.Series([cell or None], dtype="str", name=name))
        try:
            (value,) = dataset.feature_of(name, column, typed.notes)
        except InputError as error:
            value = None
            typed.notes.append(f"{error} The cell counts as empty.")
        too_large = isinstance(value, float) and abs(value) > LARGEST_VALUE
        typed.cells[name] = None if too_large else value
    return typed


def _around_typed(study: Study, cells: tuple[tuple[str, Any], ...], model: Model) -> Surroundings:
    row = {name: [np.nan if cell is None else cell] for name, cell in cells}
    return around_new(study, pd.DataFrame(row), model)
