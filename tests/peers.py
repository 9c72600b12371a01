"""Awkward tables, and the scikit-learn pipeline that the evaluation must agree with on them."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)

SCALERS = {
    "none": "passthrough",
    "standard": StandardScaler(),
    "minmax": MinMaxScaler(),
    "robust": RobustScaler(),
}


def mixed_table(task="classification", rows=90, seed=0):
    """(X, y) with no ties in distance, but with gaps, outliers, categories and a rare level."""
    random = np.random.default_rng(seed)
    numbers = random.standard_t(2, (rows, 4))
    colour = random.choice(["red", "green", "blue"], rows)
    signal = numbers[:, :3].clip(-2, 2).sum(axis=1) + (colour == "red") + random.normal(size=rows)
    X = pd.DataFrame(numbers * [1, 30, 0.2, 4] + [0, 100, 5, -3], columns=list("abcd"))
    X[["a", "b"]] = X[["a", "b"]].mask(random.random((rows, 2)) < 0.2)
    X.insert(1, "colour", pd.Series(colour).mask(random.random(rows) < 0.15))
    X["size"] = pd.Categorical(["rare", *random.choice(["S", "L"], rows - 1)])
    classes = np.array(["low", "mid", "high"])[np.digitize(signal, [-0.5, 1.5])]
    return X, classes if task == "classification" else signal


def preparation(X, scaling="standard"):
    ordered = [name for name in X.select_dtypes("category") if X[name].cat.ordered]
    categorical = list(X.select_dtypes(exclude=["number", "bool"]).drop(columns=ordered))
    encode = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    rank = OrdinalEncoder(
        categories=[list(X[name].cat.categories) for name in ordered],
        handle_unknown="use_encoded_value",
        unknown_value=np.nan,
    )
    numbers = make_pipeline(SimpleImputer(strategy="median"), SCALERS[scaling])
    spread = 0.5 if scaling == "standard" else 1  # of separate flags; these tables have no others
    as_floats = FunctionTransformer(lambda flags: flags.astype(float) / spread)
    return make_column_transformer(
        (numbers, list(X.select_dtypes("number"))),
        (make_pipeline(rank, numbers), ordered),
        (make_pipeline(as_floats, SimpleImputer(strategy="median")), list(X.select_dtypes("bool"))),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), encode), categorical),
    )


def owners(prepared):
    """For each column that a fitted `preparation` makes, the name of the one that it came from."""
    *single, (_, encode, categorical) = prepared.transformers_[:4]
    widths = map(len, encode[-1].categories_) if categorical else ()
    spread = [name for name, width in zip(categorical, widths, strict=True) for _ in range(width)]
    return np.array([name for *_, names in single for name in names] + spread)


def ridge(points, values, owners):
    """A fitted ridge regression, to which each original column brings a variance of 1."""
    variances = pd.Series(points.var(axis=0)).groupby(owners).transform("sum").to_numpy()
    scale = FunctionTransformer(lambda rows: rows / np.sqrt(np.where(variances, variances, 1)))
    return make_pipeline(scale, RidgeCV(np.logspace(-3, 5, 17))).fit(points, values)


def pipeline(X, task="classification", scaling="standard", between="passthrough", **options):
    knn = KNeighborsClassifier if task == "classification" else KNeighborsRegressor
    return Pipeline(
        [("prepare", preparation(X, scaling)), ("between", between), ("knn", knn(**options))]
    )
