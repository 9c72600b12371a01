"""The results of the pages' experiments for a `Dataset`. Each is a table that can be printed."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from knn_core.arguments import check_arguments
from knn_core.datasets import Dataset
from knn_core.experiments import dimensions, scaling
from knn_core.model import Model
from knn_core.scoring.cross_validation import score_test_rows
from knn_core.scoring.curves import training_curves, validation_curves
from knn_core.scoring.measures import MEASURES, check_measure, measures_for
from knn_core.scoring.study import Study
from knn_core.support.checks import InputError, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.wording import quoted

Units = tuple[str, float]  # a numeric column, and the factor by which it is multiplied
NOISE_MODELS = {"none": "KNN", "selection": "Feature selection", "pca": "PCA"}
LINE = "Linear model"


def held_out_score(
    dataset: Dataset, model: Model, measure: str | None = None, progress: Progress = SILENT
) -> float:
    """The score on the test rows, of a model that was trained on all the training rows."""
    check_arguments(dataset, model)
    result = score_test_rows(Study.of(dataset), model, measure, progress)
    return MEASURES[result.measure].settled(result.score)


def k_scores(
    dataset: Dataset,
    model: Model,
    ks: Iterable[int],
    measure: str | None = None,
    folds: int = 5,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """A row for each k: the training score, and the cross-validated score with its spread."""
    check_arguments(dataset, model)
    study = Study.of(dataset, folds)
    measure = check_measure(measure or measures_for(study.target)[0], study.target)
    steps = (part for _, part in progress.over(range(2)))
    curve = validation_curves(study, model, ks, [measure], next(steps))[measure]
    training = training_curves(study, model, curve.ks, [measure], next(steps))[measure]
    columns = {"training": training.mean, "cross-validated": curve.mean, "spread": curve.spread}
    return pd.DataFrame(columns, pd.Index(curve.ks, name="k")).map(MEASURES[measure].settled)


def scaling_scores(
    dataset: Dataset,
    model: Model,
    units: Units | None = None,
    folds: int = 5,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """A row for each scaling. `units` affect only the unscaled row, as scaling removes units."""
    check_arguments(dataset, model)
    study, ks = Study.of(dataset, folds), [model.k]
    steps = (part for _, part in progress.over(range(2)))
    curves = dict(scaling.compare_scalings(study, model, ks, Progress(next(steps).advance)).curves)
    if units:
        place, factor = _numeric_index(study, units[0]), units[1]
        curves["none"] = scaling.change_units(study, model, place, factor, ks, next(steps)).curve
    rows = {name: (curve.mean[0], curve.spread[0]) for name, curve in curves.items()}
    table = pd.DataFrame.from_dict(rows, "index", columns=["cross-validated", "spread"])
    return table.map(MEASURES[measures_for(study.target)[0]].settled)


def raw_shares(dataset: Dataset, model: Model, units: Units | None = None) -> pd.Series:
    """Each feature's share of the unscaled distance between training rows, the largest first."""
    check_arguments(dataset, model)
    study = Study.of(dataset)
    if units:
        study = scaling.in_units(study, _numeric_index(study, units[0]), units[1])
    shares = scaling.distance_shares(study, "none", model.metric)
    return pd.Series(shares, list(study.features.names)).sort_values(ascending=False, kind="stable")


def noise_scores(
    dataset: Dataset,
    model: Model,
    keep: int | None = None,
    counts: Iterable[int] = dimensions.NOISE_COLUMNS,
    folds: int = 5,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """A row for each number of noise features, with the mean score of each model.

    The models are KNN, a linear model, and KNN after feature selection or PCA has reduced the
    features to `keep`. For a fair comparison with the linear model, KNN has no threshold here. Its
    neighbours are not adjusted, because the adjustment is itself a linear model.
    """
    check_arguments(dataset, model)
    study, counts = Study.of(dataset, folds), tuple(counts)
    keep = dimensions.usual_keep(study) if keep is None else check_k(keep, np.iinfo(np.int64).max)
    model = replace(model, threshold=None, positive=None, adjusted=False)
    width = max(*counts, *dimensions.NOISE_COLUMNS)
    steps = (Progress(part.advance) for _, part in progress.over(range(2)))
    knn = dimensions.add_noise(study, model, keep, counts, progress=next(steps), width=width)
    line = dimensions.linear_with_noise(study, counts, progress=next(steps), width=width)
    means = {NOISE_MODELS[name]: each[..., -1].mean(axis=0) for name, each in knn.scores.items()}
    table = pd.DataFrame(means, pd.Index(counts, name="noise columns"))
    table.insert(1, LINE, line.mean(axis=0))
    return table.map(MEASURES[knn.measure].settled)


def _numeric_index(study: Study, name: str) -> int:
    if name not in study.features.numeric:
        raise InputError(f"{quoted(name)} is not a numeric feature, so it has no units to change.")
    return study.features.numeric.index(name)
