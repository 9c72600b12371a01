"""The part that all exported scripts share: the data, its split, and the model in scikit-learn.

A user's words enter a script only through `repr`, so they are always string literals.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pprint import pformat
from textwrap import indent

import numpy as np
import pandas as pd

from knn_core.datasets import Dataset
from knn_core.datasets.builtin import BUILTINS, builtin
from knn_core.model import Model
from knn_core.scoring.splits import TEST_SHARE
from knn_core.scoring.study import Study

CSV_NAME = "knn_data.csv"
SCALERS = {
    "none": '"passthrough"',
    "standard": "StandardScaler()",
    "minmax": "MinMaxScaler()",
    "robust": "RobustScaler()",
}
# What a script may call, by module. It imports those that its code names.
LIBRARY = {
    "sklearn.compose": ["make_column_transformer"],
    "sklearn.datasets": [f"load_{name.replace(' ', '_')}" for name in sorted(BUILTINS)],
    "sklearn.decomposition": ["PCA"],
    "sklearn.dummy": ["DummyClassifier", "DummyRegressor"],
    "sklearn.feature_selection": ["SelectKBest", "f_classif", "f_regression"],
    "sklearn.impute": ["SimpleImputer"],
    "sklearn.metrics": ["confusion_matrix", "get_scorer"],
    "sklearn.model_selection": [
        *(
            "KFold",
            "PredefinedSplit",
            "StratifiedKFold",
            "cross_val_predict",
            "cross_val_score",
            "train_test_split",
        )
    ],
    "sklearn.neighbors": ["KNeighborsClassifier", "KNeighborsRegressor"],
    "sklearn.pipeline": ["make_pipeline"],
    "sklearn.preprocessing": ["MinMaxScaler", "OneHotEncoder", "RobustScaler", "StandardScaler"],
}

INVERSE_SQUARE = '''\
def weights(distances):
    """1/d², but points at distance zero share the whole vote."""
    exact = distances == 0
    return np.where(exact.any(axis=1, keepdims=True), exact, 1 / (distances + exact) ** 2)
'''
NEAREST_BREAKS_TIES = '''\
def weights(distances):
    """Equal votes, plus a bonus for being nearer that can only ever break a tie."""
    return np.ones_like(distances) + 0.5 ** np.arange(2, distances.shape[1] + 2)
'''


@dataclass(frozen=True)
class ScriptData:
    """The rows that a script works on."""

    dataset: Dataset
    study: Study

    @property
    def needs_csv(self) -> bool:
        """Whether scikit-learn alone cannot load and split these rows as the app does."""
        name = self.dataset.name
        return not (self.study.split.classic and name in BUILTINS and self.dataset is builtin(name))

    @property
    def names(self) -> list[str]:
        """The CSV's columns: the features, the target, the fold and, for a sample, who is in it."""
        extra = ["fold"] if self.study.split.scored.all() else ["fold", "scored"]
        names: dict[str, None] = {}
        for name in map(str, (*self.study.features.names, self.dataset.target, *extra)):
            while name in names:
                name += "_"
            names[name] = None
        return list(names)

    def table(self) -> pd.DataFrame:
        """The cleaned rows, gaps and all, with their folds. Test rows are in fold −1."""
        features, target, split = self.study.features, self.study.target, self.study.split
        columns = [*features.numbers.T]
        for codes, levels in zip(features.codes.T, features.levels, strict=True):
            columns.append(np.array([*_plain(levels), None], object)[codes])
        if target.is_classes:
            columns.append(pd.Series(_plain(target.labels)).to_numpy()[target.values])
        else:
            columns.append(target.values)
        columns += [split.fold_of, split.scored.astype(np.int64)]
        return pd.DataFrame(dict(zip(self.names, columns, strict=False)))


def assemble(title: str, source: ScriptData, model: Model, body: str) -> str:
    """A whole script. The body may use X_train, y_train, X_test, y_test, folds and knn."""
    data = _from_csv(source) if source.needs_csv else _from_scikit_learn(source)
    code = "\n\n".join([data, *_model(source.study, model), body])
    words = set(re.findall(r"\w+", code))
    imports = [
        f"import {name} as {short}"
        for name, short in (("numpy", "np"), ("pandas", "pd"))
        if short in words
    ]
    for module, names in LIBRARY.items():
        if used := [name for name in names if name in words]:
            imports.append(f"from {module} import {', '.join(used)}")
    return f'"""{title}, from KNN Explorer."""\n\n' + "\n".join(imports) + f"\n\n{code}"


def assign(name: str, items: Iterable[object]) -> str:
    """The statement that gives a name to a list, on as many lines as it needs."""
    lines = pformat(list(items), width=96 - len(name), compact=True)
    return f"{name} = " + indent(lines, " " * (len(name) + 3)).lstrip()


def _plain(labels: Iterable[object]) -> list:
    """Labels as a CSV can hold them: all numbers, or all text."""
    values = pd.Index(list(labels))
    return values.tolist() if values.dtype.kind in "iuf" else [str(label) for label in labels]


def _from_scikit_learn(source: ScriptData) -> str:
    name, classes = source.dataset.name, source.study.target.is_classes
    options = ", scaled=False" if name == "diabetes" else ""
    return f"""\
data = load_{name.replace(" ", "_")}(as_frame=True{options})
X, y = data.data, {"data.target_names[data.target]" if classes else "data.target"}
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size={TEST_SHARE}, random_state=0{", stratify=y" if classes else ""}
)
folds = {"StratifiedKFold" if classes else "KFold"}({source.study.split.n_folds})
"""


def _from_csv(source: ScriptData) -> str:
    features, target, split = source.study.features, source.study.target, source.study.split
    names, count = source.names, len(features.numeric)
    label, fold, *scored = names[len(features.names) :]
    lines = [
        assign("numeric", names[:count]),
        assign("categorical", names[count : names.index(label)]),
    ]

    levels = dict(zip(names[count:], map(_plain, features.levels), strict=False))
    if target.is_classes:
        levels[label] = _plain(target.labels)
    words = {name: found for name, found in levels.items() if found and isinstance(found[0], str)}
    lines.append(f"""\
table = pd.read_csv(
    "{CSV_NAME}",
    header=0,
    names=[*numeric, *categorical, {", ".join(map(repr, [label, fold, *scored]))}],
    dtype={_as_text(list(words), names[count : names.index(label)])},
    keep_default_na=False,
    na_values="",
)""")
    if any(word.lstrip("'")[:1] in "=+-@\t\r" for found in words.values() for word in found):
        lines += [
            "# An apostrophe keeps a spreadsheet from running text that looks like a formula.",
            r"""table = table.replace(r"^'(?='*[-=+@\t\r])", "", regex=True)""",
        ]
    if target.is_classes:
        lines += [
            assign("classes", levels[label]),
            f"table[{label!r}] = table[{label!r}].map(classes.index)",
        ]

    in_test = f"(table[{fold!r}] == -1) & (table[{scored[0]!r}] == 1)" if scored else ""
    lines.append(f"""
# Fold -1 holds the test rows.
train, test = table[table[{fold!r}] >= 0], table[{in_test or f"table[{fold!r}] == -1"}]
X_train, y_train = train[numeric + categorical], train[{label!r}]
X_test, y_test = test[numeric + categorical], test[{label!r}]""")
    if scored:
        lines.append(f"""\
fold, scored = train[{fold!r}], train[{scored[0]!r}] == 1  # only a sample is scored
folds = [
    (np.flatnonzero(fold != number), np.flatnonzero((fold == number) & scored))
    for number in range({split.n_folds})
]""")
    else:
        lines.append(f"folds = PredefinedSplit(train[{fold!r}])")
    return "\n".join(lines) + "\n"


def _as_text(columns: list[str], categorical: list[str]) -> str:
    """The `dtype` that keeps 01 and 1 apart in the columns that hold text."""
    if categorical and columns[: len(categorical)] == categorical:
        return f"dict.fromkeys(categorical + {columns[len(categorical) :]!r}, object)"
    return f"dict.fromkeys({columns!r}, object)" if columns else "None"


def _model(study: Study, model: Model) -> list[str]:
    gaps, parts = study.features.missing_cells, []
    steps, first = "", 'SimpleImputer(strategy="median"), scaler' if gaps else "scaler"
    if study.features.categorical:
        numbers = f"make_pipeline({first})" if gaps else first
        steps = f"    numbers = {numbers}\n"
        steps += '    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)\n'
        if gaps:
            fill = 'SimpleImputer(strategy="most_frequent")'
            steps += f"    categories = make_pipeline({fill}, categories)\n"
        steps += """\
    columns = make_column_transformer(
        (numbers, lambda X: [name for name in X if name not in categorical]),
        (categories, categorical),
    )
"""
        first = "columns"

    options = "" if model.metric == "euclidean" else f', metric="{model.metric}"'
    if model.weights == "distance":
        options += ', weights="distance"'
    elif model.weights == "distance_squared":
        parts.append(INVERSE_SQUARE)
        options += ", weights=weights"
    elif model.ties == "nearest" and study.target.is_classes:
        parts.append(NEAREST_BREAKS_TIES)
        options += ", weights=weights"
    # scikit-learn's brute force loses Euclidean distances to rounding: those of zero, which
    # matter to weights, and all of them far from the origin.
    if model.metric == "euclidean" and (model.weights != "uniform" or _far_from_the_origin(study)):
        options += ', algorithm="ball_tree"'
    kind = "Classifier" if study.target.is_classes else "Regressor"
    knn = f'''\
def knn(k, scaler={SCALERS[model.scaling]}):
    """A pipeline, so that everything is learnt from the training part of each fold alone."""
{steps}    return make_pipeline({first}, KNeighbors{kind}(k{options}))
'''
    return [*parts, knn]


def _far_from_the_origin(study: Study) -> bool:
    low, high = np.fmin.reduce(study.features.numbers), np.fmax.reduce(study.features.numbers)
    return bool((np.abs(low) > 1000 * (high - low)).any())
