"""A whole script: the data and its split, the model, and what a page goes on to do with them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from knn_core.datasets import Dataset
from knn_core.datasets.builtin import BUILTINS
from knn_core.model import Model
from knn_core.scoring.study import Study
from knn_core.support.checks import InputError
from knn_core.support.wording import listed, quoted
from knn_core.voting import pinned
from pages.shared.export import pipeline, predicting
from pages.shared.export.data import ScriptData
from pages.shared.export.ties import NoisySearch, Search, is_sure

# What a script may use. It imports those that its code names.
MODULES = {
    **{name: name for name in ("csv", "io", "re", "sys", "unicodedata", "zipfile")},
    "np": "numpy as np",
    "pd": "pandas as pd",
}
LIBRARY = {
    "collections": "Counter",
    "collections.abc": "Callable Sequence",
    "itertools": "groupby",
    "pathlib": "Path",
    "types": "SimpleNamespace",
    "typing": "Any NamedTuple Self",
    "scipy.spatial.distance": "cdist",
    "sklearn.base": "BaseEstimator ClassifierMixin RegressorMixin TransformerMixin",
    "sklearn.compose": "make_column_transformer",
    "sklearn.datasets": " ".join(f"load_{name.replace(' ', '_')}" for name in sorted(BUILTINS)),
    "sklearn.decomposition": "PCA",
    "sklearn.dummy": "DummyClassifier DummyRegressor",
    "sklearn.feature_selection": "SelectKBest f_classif f_regression",
    "sklearn.impute": "SimpleImputer",
    "sklearn.metrics": "accuracy_score average_precision_score balanced_accuracy_score "
    "confusion_matrix f1_score r2_score roc_auc_score root_mean_squared_error",
    "sklearn.model_selection": "KFold StratifiedKFold cross_val_score train_test_split",
    "sklearn.neighbors": "KNeighborsClassifier KNeighborsRegressor",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": "FunctionTransformer MinMaxScaler OneHotEncoder RobustScaler "
    "StandardScaler",
}


@dataclass(frozen=True)
class Body:
    """A page's own part of a script. It may use X_train, y_train, X_test, y_test, folds and knn."""

    code: Callable[[ScriptData, bool], str]  # told whether `knn` is plain scikit-learn
    searches: tuple[Search | NoisySearch, ...]  # all the predictions that it makes
    of_shares: bool = False  # whether it calls `share`
    predicts_at: int | None = None  # the k for a file of new rows


@dataclass(frozen=True)
class Script:
    name: str  # of the script and of its data file, without their endings
    code: str
    source: ScriptData
    is_plain: bool  # whether its scores come from scikit-learn alone


def write(
    title: str,
    dataset: Dataset,
    study: Study,
    model: Model,
    body: Body,
    compute: Callable[..., Any] = lambda function, *args: function(*args),
) -> Script:
    """Whatever takes a pass over the table is asked of `compute`."""
    if names := [quoted(column.name) for column in study.features.worded]:
        raise InputError(
            "A script cannot be written for a model that uses sentences, or cells with several "
            f"answers. To export one, leave out {listed(names)}."
        )
    model = pinned(replace(model, k=1), study.target)
    blocks = any(isinstance(one, Search) and one.rows == "blocks" for one in body.searches)
    source: ScriptData = compute(ScriptData.of, dataset, study, blocks)
    is_plain = all(compute(is_sure, one, study, model, body.of_shares) for one in body.searches)
    table = re.sub(r"\.\w{1,7}$", "", dataset.name)
    words = re.findall(r"[a-z0-9]+", f"knn {title} {table[:40]}".lower())
    name = "_".join(words + [source.digest] * source.needs_csv)

    parts = [source.code(f"{name}.csv")]
    if body.of_shares or pipeline.has_threshold(source, model):
        parts += pipeline.two_classes(source, model)
    needs, voter = (pipeline.plain_voter if is_plain else pipeline.sharing_voter)(source, model)
    fills = source.has_gaps or body.predicts_at is not None
    widens = any(isinstance(one, NoisySearch) for one in body.searches)
    parts += [*needs, *pipeline.knn(source, model, voter, fills, widens)]
    parts.append(body.code(source, is_plain))
    if body.predicts_at is not None:
        parts += predicting.code(source, model, body.predicts_at, not is_plain)
    code = "\n\n".join(parts)
    return Script(
        name, f'"""{title}, from KNN Explorer."""\n\n{_imports(code)}\n\n{code}', source, is_plain
    )


def _imports(code: str) -> str:
    lines = [f"import {MODULES[name]}" for name in MODULES if re.search(rf"\b{name}\.\w", code)]
    words = set(re.findall(r"\w+", code))
    for module, names in LIBRARY.items():
        if used := [name for name in names.split() if name in words]:
            lines.append(f"from {module} import {', '.join(used)}")
    return "\n".join(lines)
