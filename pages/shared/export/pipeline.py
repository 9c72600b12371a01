"""The parts of the plain form: the rows, the model and its scores, in scikit-learn's terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from knn_core.datasets import Dataset
from knn_core.datasets.builtin import BUILTINS, builtin
from knn_core.distance import METRICS
from knn_core.model import Model
from knn_core.scoring.cross_validation import telling_folds
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.preparation import encoded_width
from knn_core.scoring.splits import TEST, TEST_SHARE
from knn_core.scoring.words import COMPONENTS, LENGTH
from knn_core.voting import positive_class
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.layout import literal
from pages.shared.export.program import Cell

SCALERS = {"standard": "StandardScaler()", "minmax": "MinMaxScaler()", "robust": "RobustScaler()"}
NOTHING = '"passthrough"'
WORDED = ("sentences", "answers")  # the kinds of column whose steps take one column at a time
LONGEST_STEP = 45  # characters, of one that is written where it is used
QUANTILES = 1000  # scikit-learn's default
FEW_WEIGHTS = 6  # are given by name, and more as a list
# Up to so many cells a tree searches, since its choice among rows that tie is the same on any
# number of cores, and its distances are exact. Beyond that it would be too slow.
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
    """The code makes X, y and `folds` from the training rows, and may make X_test and y_test."""

    dataset: Dataset
    cleaned: Cleaned
    model: Model
    measure: str
    has_noise: bool = False  # whether columns are added after those of X

    @property
    def needs_csv(self) -> bool:
        """Whether scikit-learn alone cannot load and split these rows as the app does."""
        name, study = self.dataset.name, self.cleaned.study
        is_builtin = name in BUILTINS and self.dataset is builtin(name)
        return self.has_noise or not (is_builtin and study.split.classic)

    @cached_property
    def kinds(self) -> dict[str, list[Any]]:
        """The features that are not plain numbers, by the name of the step that prepares them."""
        features, ranked = self.cleaned.study.features, set(self.model.ranked)
        ranked, flags = ranked - set(features.binary), set(features.flags)
        kinds = {
            "ranks": [name for name in features.numeric if name in ranked],
            "flags": list(features.flags),
            "dummies": [name for name in features.binary if name not in flags],
            "categories": list(features.categorical),
            "sentences": [column.name for column in features.worded if column.is_text],
            "answers": [column.name for column in features.worded if not column.is_text],
        }
        return {kind: names for kind, names in kinds.items() if names}

    @cached_property
    def values(self) -> dict[str, Any]:
        """What the placeholders stand for."""
        study, names = self.cleaned.study, self.cleaned.names
        amounts = study.features.weights(self.model.feature_weights).tolist()
        amounts = [int(amount) if amount.is_integer() else amount for amount in amounts]
        values: dict[str, Any] = {
            "target": names[study.target_name],
            "weights": amounts,
            "named_weights": {
                n: w for n, w in zip(names.values(), amounts, strict=False) if w != 1
            },
        }
        if len(study.target.labels) == 2:
            values["positive"] = self.cleaned.labels[positive_class(study.target, self.model)]
        for kind, own in self.kinds.items():
            values |= {kind: [names[name] for name in own], f"{kind}_column": names[own[0]]}
        return values

    @property
    def has_tree(self) -> bool:
        study = self.cleaned.study
        cells = len(study.split.train) * encoded_width(study.features)
        return not METRICS[self.model.metric].of_directions and cells <= TREE_CELLS

    def rows(self, tested: bool = False) -> Cell:
        lines = self._from_csv(tested) if self.needs_csv else self._from_scikit_learn()
        heading = "Load the rows, and divide them into folds"
        if self.needs_csv and len(self.cleaned.study.split.test):
            heading += f". Fold {TEST} holds the test rows"
        return Cell(heading, "\n".join(lines))

    def _from_scikit_learn(self) -> Iterator[str]:
        name, study = self.dataset.name, self.cleaned.study
        options = ", scaled=False" if name == "diabetes" else ""
        yield f"data = load_{name.replace(' ', '_')}(as_frame=True{options})"
        is_classes = study.target.is_classes
        y = "data.target_names[data.target]" if is_classes else "data.target"
        yield f"X, y = data.data, {y}"
        split = f"test_size={TEST_SHARE}, random_state=0{', stratify=y' if is_classes else ''}"
        yield f"X, X_test, y, y_test = train_test_split(X, y, {split})"
        yield f"folds = {'StratifiedKFold' if is_classes else 'KFold'}({study.split.n_folds})"

    def _from_csv(self, tested: bool) -> Iterator[str]:
        split = self.cleaned.study.split
        is_sampled, training = not split.scored.all(), f'.query("fold != {TEST}")'
        if tested:
            yield "table = pd.read_csv($csv)"
            yield f"X = table{training}"
        else:
            yield f"X = pd.read_csv($csv){training if len(split.test) else ''}"
        yield 'y, fold = X.pop($target), X.pop("fold").to_numpy()'
        if is_sampled:
            yield 'scored = X.pop("scored").to_numpy()  # A sample of this large table.'
        if tested:
            yield f'test = table.query("fold == {TEST}{" and scored" if is_sampled else ""}")'
        numbers = self._fold_numbers
        every = f"range({split.n_folds})" if len(numbers) == split.n_folds else str(numbers)
        learnt = "fold < n" if split.forward else "fold != n"
        scored = "(fold == n) & scored" if is_sampled else "fold == n"
        how = "  # From past to future." if split.forward and not is_sampled else ""
        yield f"folds = [({learnt}, {scored}) for n in {every}]{how}"

    @cached_property
    def _folds_of_one_class(self) -> set[int]:
        """Those whose training rows give scikit-learn no second class to have a share."""
        study = self.cleaned.study
        if not MEASURES[self.measure].of_shares and self.model.threshold is None:
            return set()
        folds = enumerate(study.split.folds())
        return {n for n, fold in folds if not np.ptp(study.target.values[fold.train])}

    @property
    def _fold_numbers(self) -> list[int]:
        study = self.cleaned.study
        numbers = telling_folds(study.target, study.split.folds(), self.measure)
        return [n for n in numbers if n not in self._folds_of_one_class] or numbers

    def preparation(self, scaler: str | None = None) -> tuple[list[str], str]:
        """The statements that prepare the columns, and the step or steps that they come to.

        `scaler` is the name of a variable, to use in place of the model's own scaling.
        """
        number = self._steps("numbers", scaler)
        is_weighted = bool(self.values["named_weights"])
        if self.kinds or (is_weighted and self.has_noise):
            write = self._by_column if is_weighted else self._by_kind
            return list(write(scaler)), "prepare"
        if not is_weighted:
            return [], ", ".join(number) or NOTHING
        weigh = "FunctionTransformer(lambda x: x * weights)"
        lines = ["weights = $weights", f"prepare = {_chain([*number, weigh])}"]
        return lines, "prepare"

    def _by_kind(self, scaler: str | None) -> Iterator[str]:
        """A step for each kind of column."""
        definitions, items = list[str](), []
        for kind in self.kinds:
            step = _named(kind, self._steps(kind, scaler), definitions)
            if kind not in WORDED:
                items.append(f"({step}, {self._names(kind)})")
            elif len(self.kinds[kind]) == 1:
                items.append(f"({step}, ${kind}_column)")
            else:
                items.append(f"*[({step}, name) for name in ${kind}]")
        items.append(f"remainder={_named('numbers', self._steps('numbers', scaler), definitions)}")
        yield from definitions
        yield "prepare = make_column_transformer("
        yield from (f"    {item}," for item in items + self._dense)
        yield ")"

    def _by_column(self, scaler: str | None) -> Iterator[str]:
        """A step for each column, since a weight belongs to a step."""
        few = len(self.values["named_weights"]) <= FEW_WEIGHTS
        yield f"weights = {'$named_weights' if few else 'dict(zip(X, $weights))'}"
        definitions = list[str]()
        number = _named("numbers", self._steps("numbers", scaler), definitions)
        tabular, worded = list[str](), list[str]()
        for kind in self.kinds:
            step, names = _named(kind, self._steps(kind, scaler), definitions), self._names(kind)
            if kind in WORDED:
                worded.append(f"steps += [(name, {step}, name) for name in {names}]")
            else:
                sign = "|=" if tabular else "="
                tabular.append(f"step_for {sign} dict.fromkeys({names}, {step})")
        yield from definitions + tabular
        step = f"step_for.get(name, {number})" if tabular else number
        last = len(self.cleaned.study.features.worded)
        columns = f"X.columns[:-{last}]" if last else "X"
        yield f"steps = [(name, {step}, [name]) for name in {columns}]"
        yield from worded
        options = ["transformer_weights=weights", *self._dense]
        options += [f"remainder={number}"] if self.has_noise else []
        yield f"prepare = ColumnTransformer(steps, {', '.join(options)})"

    @property
    def _dense(self) -> list[str]:
        return ["sparse_threshold=0"] if self.cleaned.study.features.codes.shape[1] else []

    def _names(self, kind: str) -> str:
        is_long = len(literal(self.values[kind])) > 40
        if kind == "categories" and is_long and not self.cleaned.study.features.worded:
            return 'X.select_dtypes(exclude="number").columns'
        return f"${kind}"

    def _steps(self, kind: str, scaler: str | None) -> list[str]:
        if kind == "categories":
            return ['OneHotEncoder(handle_unknown="ignore")']
        if kind == "answers":
            return ['CountVectorizer(token_pattern="[^;]+", lowercase=False, binary=True)']
        if kind == "sentences":
            steps = ["TfidfVectorizer()"]
            if self.cleaned.most_words > COMPONENTS:
                size = min(COMPONENTS, self.cleaned.fewest_words)
                steps += [f"TruncatedSVD({size}, random_state=0)", "Normalizer()"]
            return [*steps, f"FunctionTransformer(lambda x: {LENGTH:g} * x)"]
        steps, others = [], {name for names in self.kinds.values() for name in names}
        gaps = self.cleaned.gaps
        if gaps - others if kind == "numbers" else gaps.intersection(self.kinds[kind]):
            keep = ", keep_empty_features=True" if self.cleaned.has_empty_column else ""
            steps.append(f'SimpleImputer(strategy="median"{keep})')
        if kind == "ranks":
            # It warns of fewer rows than quantiles, and takes a random sample of very many.
            rows = self.cleaned.study.split.largest_k
            option = f"n_quantiles={rows}" if rows < QUANTILES else "subsample=None"
            steps.append(f"QuantileTransformer({option})")
        if kind in ("numbers", "ranks"):
            return [*steps, *filter(None, [scaler or SCALERS.get(self.model.scaling)])]
        # Standard scaling treats a yes/no column as if half its rows were 1.
        if kind == "flags" and (scaler or self.model.scaling == "standard"):
            factor = f"(2 if isinstance({scaler}, StandardScaler) else 1)" if scaler else "2"
            steps.append(f"FunctionTransformer(lambda x: {factor} * x)")
        return steps

    def definitions(self) -> list[Cell]:
        heading = "Ridge regression gives the trend, and the neighbours correct it"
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
        options += ['algorithm="ball_tree"'] if self.has_tree else []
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
            "Where rows tie for the k-th place, the app lets them share it. scikit-learn picks "
            f"some of them, and another {where} may pick others."
        )
        if self.model.ties == "nearest" and self.cleaned.study.target.is_classes:
            yield "scikit-learn has no rule that gives a tied vote to the nearest class."
        if self.model.adjusted:
            yield (
                "The script's ridge regression is simpler: the app's limits the trend, and scales "
                "a category's columns together."
            )
        if "ranks" in self.kinds:
            yield "The script's quantiles are close to the app's ranks, but not the same."
        if "sentences" in self.kinds:
            yield "The script's SVD of the words is close to the app's, but not the same."
        if self._folds_of_one_class:
            yield "The script leaves out a fold whose training rows are all of one class."
        if self.cleaned.has_empty_column:
            yield "The script still measures a column that is empty in a fold's training rows."


def _named(name: str, steps: list[str], definitions: list[str]) -> str:
    """The steps as one expression or, if that is long, as a name that `definitions` then has."""
    if len(chain := _chain(steps)) <= LONGEST_STEP:
        return chain
    definitions.append(f"{name} = {chain}")
    return name


def _chain(steps: list[str]) -> str:
    return f"make_pipeline({', '.join(steps)})" if len(steps) > 1 else [*steps, NOTHING][0]
