"""A visitor's analysis of one table, as one value that never changes."""

from dataclasses import dataclass, field, replace

from knn_core.datasets import Dataset, Unlabelled
from knn_core.datasets.choices import Choices
from knn_core.model import Model
from knn_core.support.frozen import FrozenMap
from knn_core.table import Format

DRAWN, UPLOAD = "drawn points", "upload"
NO_TARGET = "", ""  # the target and task of a table with no target
FEWEST_FOLDS, USUAL_FOLDS, MOST_FOLDS = 2, 5, 20


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)
    format: Format = field(default_factory=Format)  # the visitor's corrections
    private: bool = True  # unless it is the command's FILE, which everyone has


@dataclass(frozen=True)
class Tuned:
    """How tuning chose a model."""

    model: Model  # as it was chosen, with no threshold
    start: Model  # the plain model that it replaced
    fingerprint: str = ""  # of the rows, columns and folds on which it was chosen
    fold_models: tuple[Model, ...] = ()  # chosen afresh in each fold, for nested cross-validation


@dataclass(frozen=True)
class Analysis:
    """Every number on a page follows from this and the table's cells."""

    source: str | File = "wine"  # a built-in dataset's name, DRAWN or a file
    choices: Choices = field(default_factory=Choices)
    folds: int = USUAL_FOLDS
    model: Model = field(default_factory=Model)
    tuned: Tuned | None = None
    new_rows: File | None = None  # to predict
    # The weights of columns that are not in use, and the models for other targets and tasks.
    other_weights: FrozenMap[str, float] = field(default_factory=FrozenMap)
    other_models: FrozenMap[tuple[str, str], tuple[Model, Tuned | None]] = field(
        default_factory=FrozenMap
    )
    other_ranked: frozenset[str] = frozenset()  # columns to rank when they are numbers in use again

    @property
    def table(self) -> str:
        """A built-in dataset's name, DRAWN or UPLOAD."""
        return self.source if isinstance(self.source, str) else UPLOAD

    @property
    def files(self) -> list[File]:
        """The files that only this visitor has."""
        files = self.source, self.new_rows
        return [file for file in files if isinstance(file, File) and file.private]

    @property
    def plain_model(self) -> Model:
        """The settings that suit any table, and so follow the visitor to the next one."""
        return (self.tuned.start if self.tuned else self.model).plain()

    @property
    def has_own_model(self) -> bool:
        """Whether the model was made for this table and target."""
        return bool(self.tuned) or self.model != self.model.plain()

    def with_dataset(self, before: Dataset | Unlabelled, after: Dataset | Unlabelled) -> "Analysis":
        """Fit the model to a new target, new roles or a new reading of the same table.

        A model that was made for one target is stored, and restored with that target. So are
        the weight and the ranking of a column that is no longer used. Any model is stored while
        there is no target, since k then means something else.
        """
        model = replace(
            self.model,
            feature_weights=self.other_weights | self.model.feature_weights,
            ranked={*self.other_ranked, *self.model.ranked},
        )
        tuned, others = self.tuned, dict(self.other_models)
        old, new = _target_and_task(before), _target_and_task(after)
        if new != old:
            if tuned or model != model.plain() or new == NO_TARGET:
                others[old] = model, tuned
            model, tuned = others.pop(new, (self.plain_model, None))
        weights = FrozenMap(model.feature_weights)
        if not any(weights.get(name, 1) for name in after.X):  # no distance would be left
            weights = weights.only(weights.keys() - set(after.X))
        ranked = frozenset(model.ranked).intersection(rankable(after))
        return replace(
            self,
            model=replace(model, feature_weights=weights.only(after.X), ranked=ranked),
            tuned=tuned,
            other_weights=weights.only(weights.keys() - set(after.X)),
            other_models=FrozenMap(others),
            other_ranked=frozenset(model.ranked) - ranked,
        )

    def with_model(self, model: Model, tuned: Tuned | None = None) -> "Analysis":
        """This analysis with a new model. Nothing is kept from the present model."""
        return replace(
            self, model=model, tuned=tuned, other_weights=FrozenMap(), other_ranked=frozenset()
        )


def rankable(dataset: Dataset | Unlabelled) -> list[str]:
    """The features whose values have an order, and can be more than two."""
    kinds = dataset.X.dtypes.items()
    return [name for name, kind in kinds if kind.kind == "f" or getattr(kind, "ordered", False)]


def _target_and_task(table: Dataset | Unlabelled) -> tuple[str, str]:
    return (table.target, table.task) if isinstance(table, Dataset) else NO_TARGET
