"""The plain form's code that fills, scales, encodes and weights the features."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from knn_core.model import Model
from knn_core.scoring.words import COMPONENTS, LENGTH
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.layout import literal

SCALERS = {"standard": "StandardScaler()", "minmax": "MinMaxScaler()", "robust": "RobustScaler()"}
NOTHING = '"passthrough"'
WORDED = ("sentences", "answers")  # the kinds of column whose steps take one column at a time
LONGEST_STEP = 45  # characters; a longer step gets a variable of its own
QUANTILES = 1000  # scikit-learn's default
FEW_WEIGHTS = 6  # up to this many are written by name, and more as a list


@dataclass(frozen=True, eq=False)
class PreparationCode:
    cleaned: Cleaned
    model: Model
    has_noise: bool  # whether the script adds noise features after the columns of X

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
        """The value of each placeholder in this code."""
        study, names = self.cleaned.study, self.cleaned.names
        amounts = study.features.weights(self.model.feature_weights).tolist()
        amounts = [int(amount) if amount.is_integer() else amount for amount in amounts]
        values: dict[str, Any] = {
            "weights": amounts,
            "named_weights": {
                n: w for n, w in zip(names.values(), amounts, strict=False) if w != 1
            },
        }
        for kind, own in self.kinds.items():
            values |= {kind: [names[name] for name in own], f"{kind}_column": names[own[0]]}
        return values

    def statements(self, scaler: str | None = None) -> tuple[list[str], str]:
        """The statements that prepare the features, and the pipeline steps that result.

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
        if self.has_noise:
            options.append(f"remainder={number}")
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
        incomplete = self.cleaned.incomplete
        to_fill = incomplete - others if kind == "numbers" else incomplete & set(self.kinds[kind])
        if to_fill:
            keep = ", keep_empty_features=True" if self.cleaned.has_empty_column else ""
            steps.append(f'SimpleImputer(strategy="median"{keep})')
        if kind == "ranks":
            # It warns of fewer rows than quantiles, and takes a random sample of very many.
            rows = self.cleaned.study.split.largest_k
            option = f"n_quantiles={rows}" if rows < QUANTILES else "subsample=None"
            steps.append(f"QuantileTransformer({option})")
        if kind in ("numbers", "ranks") and (scaling := scaler or SCALERS.get(self.model.scaling)):
            steps.append(scaling)
        # Standard scaling treats a yes/no column as if half its rows were 1.
        if kind == "flags" and (scaler or self.model.scaling == "standard"):
            factor = f"(2 if isinstance({scaler}, StandardScaler) else 1)" if scaler else "2"
            steps.append(f"FunctionTransformer(lambda x: {factor} * x)")
        return steps


def _named(name: str, steps: list[str], definitions: list[str]) -> str:
    """The steps as one expression. A long one is added to `definitions`, and its name is used."""
    if len(chain := _chain(steps)) <= LONGEST_STEP:
        return chain
    definitions.append(f"{name} = {chain}")
    return name


def _chain(steps: list[str]) -> str:
    if len(steps) > 1:
        return f"make_pipeline({', '.join(steps)})"
    return steps[0] if steps else NOTHING
