"""The plain form in scikit-learn's terms: its model and its scores, with the parts they need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from knn_core.datasets import Dataset
from knn_core.datasets.builtin import LOADERS, readable_builtin
from knn_core.distance import METRICS
from knn_core.model import Model
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.preparation import encoded_width
from knn_core.voting import positive_class
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.preparation import PreparationCode
from pages.shared.export.program import Cell
from pages.shared.export.rows import RowsCode

# The script uses a ball tree for up to this many cells. A tree's distances are exact, and it picks
# the same tied rows on any number of cores. On a larger table it would be too slow.
TREE_CELLS = 1_000_000

ADJUSTED = """\
class AdjustedKNN(KNeighborsRegressor):
    def fit(self, X, y):
        ridge = RidgeCV(np.logspace(-3, 5, 17))
        self.trend_ = make_pipeline(StandardScaler(), ridge).fit(X, y)
        return super().fit(X, y - self.trend_.predict(X))

    def predict(self, X):
        return self.trend_.predict(X) + super().predict(X)"""


@dataclass(frozen=True, eq=False)
class Parts:
    """The pieces of code from which each page builds its plain script."""

    dataset: Dataset
    cleaned: Cleaned
    model: Model
    measure: str
    has_noise: bool = False  # whether columns are added after those of X

    @property
    def needs_csv(self) -> bool:
        """Whether scikit-learn alone cannot load and split these rows as the app does."""
        name, study = self.dataset.name, self.cleaned.study
        is_builtin = name in LOADERS and self.dataset is readable_builtin(name)
        return self.has_noise or not (is_builtin and study.split.classic)

    @cached_property
    def _rows(self) -> RowsCode:
        return RowsCode(self.cleaned.study, self.model, self.measure)

    @cached_property
    def _preparation(self) -> PreparationCode:
        return PreparationCode(self.cleaned, self.model, self.has_noise)

    @property
    def values(self) -> dict[str, Any]:
        """The value of each placeholder in the code."""
        study = self.cleaned.study
        values = self._preparation.values | {"target": self.cleaned.names[study.target_name]}
        if len(study.target.labels) == 2:
            values["positive"] = self.cleaned.labels[positive_class(study.target, self.model)]
        return values

    @property
    def has_tree(self) -> bool:
        study = self.cleaned.study
        cells = len(study.split.train) * encoded_width(study.features)
        return not METRICS[self.model.metric].of_directions and cells <= TREE_CELLS

    def rows(self, tested: bool = False) -> Cell:
        if self.needs_csv:
            return self._rows.from_csv(tested)
        return self._rows.from_scikit_learn(self.dataset.name)

    def preparation(self, scaler: str | None = None) -> tuple[list[str], str]:
        return self._preparation.statements(scaler)

    def definitions(self) -> list[Cell]:
        heading = "Fit a ridge regression, and then use KNN to predict its errors"
        return [Cell(heading, ADJUSTED)] if self.model.adjusted else []

    def knn(self, k: object) -> list[str]:
        """The statements that make `knn`, the last step of the model."""
        model, target = self.model, self.cleaned.study.target
        kind = "KNeighborsClassifier" if target.is_classes else "KNeighborsRegressor"
        options = [str(k)]
        if model.metric != "euclidean":
            for name, value in METRICS[model.metric].scikit_learn.items():
                options.append(f'{name}="{value}"' if isinstance(value, str) else f"{name}={value}")
        if model.weights == "distance":
            options.append('weights="distance"')
        elif model.weights == "distance_squared":
            options.append("weights=lambda d: 1 / (d**2 + 1e-30)")
        if self.has_tree:
            options.append('algorithm="ball_tree"')
        lines = [f"knn = {'AdjustedKNN' if model.adjusted else kind}({', '.join(options)})"]
        if model.threshold is not None and len(target.labels) == 2:
            rule = f"threshold={model.threshold!r}, pos_label=$positive"
            lines.append(f"knn = FixedThresholdClassifier(knn, {rule})")
        return lines

    def scorer(self) -> list[str]:
        """The statement that makes `scorer`, unless the measure is an estimator's own."""
        if self.measure == "average_precision":
            options = 'response_method="predict_proba", pos_label=$positive'
            return [f"scorer = make_scorer(average_precision_score, {options})"]
        is_own = self.measure in ("accuracy", "r2")
        return [] if is_own else [f'scorer = get_scorer("{MEASURES[self.measure].scoring}")']

    @property
    def cross_validation(self) -> str:
        """An expression for each fold's score."""
        scoring = ", scoring=scorer" if self.scorer() else ""
        return f"{self._sign}cross_val_score(model, X, y, cv=folds{scoring})"

    def score(self, rows: str = "test") -> str:
        """An expression for the score on the "test" or "training" rows, after learning from X."""
        given = "test[X.columns], test[$target]" if self.needs_csv else "X_test, y_test"
        if rows == "training":
            given = "X, y" if self.cleaned.study.split.scored.all() else "X[scored], y[scored]"
        if self.scorer():
            return f"{self._sign}scorer(model.fit(X, y), {given})"
        return f"model.fit(X, y).score({given})"

    @property
    def _sign(self) -> str:
        return "-" if MEASURES[self.measure].sign < 0 else ""

    def differences(self) -> Iterator[str]:
        """A sentence for each way in which this is not the app's model."""
        where = "version" if self.has_tree else "version or machine"
        yield (
            "When several rows tie for the k-th place, the app shares that vote among them. "
            f"scikit-learn picks some of them, and another {where} may pick others."
        )
        if self.model.ties == "nearest" and self.cleaned.study.target.is_classes:
            yield "scikit-learn cannot give a tied vote to the class of the nearest neighbour."
        if self.model.adjusted:
            yield (
                "The script uses a simpler ridge regression. The app limits the size of the trend, "
                "and scales all the columns of one categorical feature together."
            )
        if "ranks" in self._preparation.kinds:
            yield "The script uses quantiles. They are close to the app's ranks, but not the same."
        if "sentences" in self._preparation.kinds:
            yield "The script turns text into numbers in almost the same way as the app."
        if self._rows.folds_of_one_class:
            yield "The script leaves out a fold whose training rows are all of one class."
        if self.cleaned.has_empty_column:
            yield "The script still uses a feature that has no values in a fold's training rows."
