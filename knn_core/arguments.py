"""Checks of the dataset and the model that a public function is given."""

from knn_core.datasets import Dataset, Unlabelled
from knn_core.model import Model
from knn_core.support.checks import InputError
from knn_core.support.wording import listed, quoted


def check_arguments(dataset: Dataset, model: Model) -> None:
    if not isinstance(dataset, Dataset):
        raise InputError("Give a Dataset, such as Dataset.from_table(table).")
    check_model(dataset, model)


def check_model(table: Dataset | Unlabelled, model: Model) -> None:
    """A weight or a rank under a misspelt name would otherwise be silently ignored."""
    if not isinstance(model, Model):
        raise InputError(f"Give a Model, such as Model(k=5), not {quoted(model)}.")
    known = {*table.X.columns, *table.ignored}
    if unknown := [quoted(name) for name in model.feature_weights if name not in known]:
        raise InputError(
            f"The model has weights for columns that are not in the table: {listed(unknown)}."
        )
    if unknown := [quoted(name) for name in model.ranked if name not in known]:
        raise InputError(f"The model ranks columns that are not in the table: {listed(unknown)}.")
