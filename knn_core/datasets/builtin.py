"""The datasets that come with scikit-learn."""

from dataclasses import replace
from functools import cache

from knn_core.datasets.choices import Choices
from knn_core.datasets.dataset import Dataset
from knn_core.datasets.plan import Plan
from knn_core.datasets.roles import Guess
from knn_core.support.checks import check_option

# Each built-in dataset, and what its target is called.
BUILTINS = {
    "wine": "cultivar",
    "iris": "species",
    "breast cancer": "diagnosis",
    "digits": "digit",
    "diabetes": "progression",
}


@cache
def builtin(name: str) -> Dataset:
    """One of scikit-learn's small datasets, in its order of rows and in the original units."""
    return Dataset.from_plan(builtin_plan(name), name)


@cache
def builtin_plan(name: str) -> Plan:
    from sklearn import datasets

    target = BUILTINS[check_option("dataset", name, BUILTINS)]
    options = {"scaled": False} if name == "diabetes" else {}
    bunch = getattr(datasets, f"load_{name.replace(' ', '_')}")(as_frame=True, **options)
    y = bunch.target if name == "diabetes" else bunch.target_names[bunch.target]
    plan = Plan.of(bunch.data.assign(**{target: y}), target)
    # Digits keeps its blank corners, so that it is the dataset that everyone knows.
    roles = dict.fromkeys(plan.roles, Guess("numeric", "numbers"))
    given = Guess(target, "it is what the data was collected for")
    return replace(plan, target=given, roles=roles, choices=Choices())
