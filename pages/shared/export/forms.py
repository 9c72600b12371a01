"""The two forms of an export: plain scikit-learn, and the same experiment with `knn_core`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from knn_core.datasets import Dataset
from knn_core.datasets.builtin import BUILTINS, Renaming
from knn_core.datasets.choices import Choices
from knn_core.model import Model
from knn_core.scoring.measures import MEASURES, measures_for
from knn_core.scoring.study import Study
from knn_core.support.progress import SILENT, Progress
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.layout import Keywords
from pages.shared.export.pipeline import Parts
from pages.shared.export.program import Cell, Program, within
from pages.shared.export.running import printed_by
from pages.shared.session.analysis import USUAL_FOLDS, File
from pages.shared.session.loading import Loaded

PLAIN_LINES, LIBRARY_LINES = 40, 15
DRAWN_FILE = "drawn_points.csv"


@dataclass(frozen=True)
class Experiment(ABC):
    """What a page shows, as a value that a job can take. Each page has its own subclass."""

    title: ClassVar[str]
    predicts: ClassVar[bool] = False  # whether the form with `knn_core` takes a file of new rows

    dataset: Dataset
    study: Study
    folds: int  # the number that the visitor asked for
    model: Model

    @abstractmethod
    def plain(self, parts: Parts) -> Iterator[tuple[Sequence[Cell], str]]:
        """The code, and then any shorter versions, each with a sentence on what it leaves out.

        Every line that it prints is a label, a colon and a number.
        """

    @abstractmethod
    def on_screen(self, progress: Progress) -> dict[str, str]:
        """The app's own numbers, under those labels."""

    @abstractmethod
    def library(self) -> list[Cell]:
        """The code with `knn_core`. It may load the table with `$file` and `$choices`."""

    @property
    def promise(self) -> str:
        """What the code with `knn_core` will print."""
        return "This script prints exactly the same numbers as the app."

    @property
    def measure(self) -> str:
        return measures_for(self.study.target)[0]

    def parts(self, cleaned: Cleaned) -> Parts:
        return Parts(self.dataset, cleaned, self.model, self.measure)

    def values(self, cleaned: Cleaned | None) -> dict[str, Any]:
        """The values of its own placeholders. `cleaned` is given only for the plain form."""
        return {}

    def differences(self, parts: Parts) -> list[str]:
        return list(parts.differences())

    @property
    def measure_name(self) -> str:
        return MEASURES[self.measure].name.replace("²", "2")  # some consoles cannot print ²

    def field(self, score: str) -> str:
        """The field of an f-string that prints a score as the screen does."""
        return f"{{{score}:{MEASURES[self.measure].format}}}"

    def text(self, score: float) -> str:
        return MEASURES[self.measure].printed(score)

    def printing(self, table: str) -> str:
        """The statement that prints a table of scores."""
        return f'print({table}.to_string(float_format="{self.field("")}".format))'

    @property
    def folds_option(self) -> str:
        return "" if self.folds == USUAL_FOLDS else f", folds={self.folds}"

    def loading(self, *lines: str) -> Cell:
        code = ["data = load_dataset($file, $choices)", *(lines or ["model = Model($model)"])]
        return Cell("Read the table, and choose the model", "\n".join(code))


@dataclass(frozen=True)
class Outcome:
    """What the plain form does when it is run."""

    printed: dict[str, str]
    on_screen: dict[str, str]
    differences: list[str]  # between its model and the app's
    failure: str = ""

    @property
    def differing(self) -> list[str]:
        """The labels of the numbers that are not the screen's."""
        return [label for label, text in self.printed.items() if text != self.on_screen.get(label)]


def plain_form(experiment: Experiment, cleaned: Cleaned) -> Program:
    needs_csv = experiment.parts(cleaned).needs_csv
    if not needs_csv:
        renamed = Renaming.of(experiment.dataset).columns
        cleaned = replace(cleaned, original_names={new: old for old, new in renamed.items()})
    parts = experiment.parts(cleaned)
    name = _name(experiment, cleaned.digest if needs_csv else "")
    title = f"{experiment.title}, in plain scikit-learn"
    values = parts.values | experiment.values(cleaned) | {"csv": f"{name}.csv"}
    versions = experiment.plain(parts)
    return within(
        PLAIN_LINES, [Program(name, title, cells, values, why) for cells, why in versions]
    )


def outcome(experiment: Experiment, cleaned: Cleaned, progress: Progress = SILENT) -> Outcome:
    """Run the exported code, and compare its numbers with the app's."""
    stoppable = Progress(lambda _: progress.advance(0))
    try:
        out = printed_by(plain_form(experiment, cleaned), cleaned, stoppable)
    except (ValueError, TypeError, AttributeError) as error:  # how scikit-learn rejects data
        return Outcome({}, {}, [], str(error).strip().partition("\n")[0])
    printed = dict(line.rsplit(": ", 1) for line in out.splitlines())
    differences = experiment.differences(experiment.parts(cleaned))
    return Outcome(printed, experiment.on_screen(stoppable), differences)


def library_form(experiment: Experiment, loaded: Loaded) -> Program:
    choices = replace(loaded.plan.choices, target=loaded.dataset.target)
    keywords = Keywords(_changes(choices.record(), Choices().record()))
    if isinstance(loaded.source, File):
        file = f"./{loaded.name}" if loaded.name in BUILTINS else loaded.name
        keywords |= {
            name: how for name, how in vars(loaded.source.format).items() if how is not None
        }
    else:
        file = loaded.source if isinstance(loaded.source, str) else DRAWN_FILE
    values = {"file": file, "choices": keywords, "model": keywords_of(experiment.model)}
    name, title = _name(experiment, "core"), f"{experiment.title}, with knn_core"
    program = Program(name, title, experiment.library(), values | experiment.values(None))
    return within(LIBRARY_LINES, [program])


def keywords_of(model: Model, with_k: bool = True) -> Keywords:
    """The model's settings that differ from the defaults, as keyword arguments."""
    weights = {name: weight for name, weight in model.feature_weights.items() if weight != 1}
    changes = _changes(replace(model, feature_weights=weights).record(), Model().record())
    changes.pop("k", None)
    return Keywords({"k": int(model.k), **changes} if with_k else changes)


def _changes(record: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if value != usual[name]}


def _name(experiment: Experiment, ending: str) -> str:
    """The files' name. It keeps only letters and digits, so it is safe to write in code."""
    table = re.sub(r"\.\w{1,7}$", "", experiment.dataset.name)[:16]
    return "_".join(re.findall(r"[a-z0-9]+", f"knn {experiment.title} {table} {ending}".lower()))
