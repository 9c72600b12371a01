"""Scoring and tuning a `Dataset`. The work is done in `scoring`, on its features and target."""

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.scoring.assessment import Assessment, assess_ks, assess_tuned
from knn_core.scoring.study import Study
from knn_core.scoring.tuning import tune_study
from knn_core.support.checks import InputError
from knn_core.support.wording import listed, quoted


def assess(dataset: Dataset, model: Model = Model(), *, tuned: bool = False) -> Assessment:  # noqa: B008
    """Cross-validate a model under the split that fits the data. The test rows are not touched.

    With `tuned`, its k, metric, weighting and feature weights are chosen afresh inside each fold.
    """
    study = _study_of(dataset)
    check_columns(dataset, model)
    found = assess_tuned(study, model) if tuned else assess_ks(study, model, [model.k])
    return found.at(model.k)


def tune(dataset: Dataset) -> Model:
    """The best model found on the training rows, with a weight for every column."""
    return tune_study(_study_of(dataset))


def check_columns(dataset: Dataset, model: Model) -> None:
    """A weight under a misspelt name would otherwise do nothing, and say nothing."""
    known = {*dataset.X.columns, *dataset.ignored}
    if unknown := [quoted(name) for name in model.feature_weights if name not in known]:
        raise InputError(
            f"The model has weights for columns that the table lacks: {listed(unknown)}."
        )


def _study_of(dataset: Dataset) -> Study:
    if not isinstance(dataset, Dataset):
        raise InputError("Give a Dataset, such as Dataset.from_table(table).")
    return Study.of(dataset)
