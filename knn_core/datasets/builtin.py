"""The datasets that come with scikit-learn."""

from functools import cache

from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import Column
from knn_core.datasets.dataset import Dataset
from knn_core.datasets.plan import Defaults, Plan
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
    table = bunch.data.assign(**{target: y})
    given = Guess(target, "it is what the data was collected for", is_certain=True)
    defaults = Defaults(table, {name: Column(cells) for name, cells in table.items()}, given)
    # No rule applies. Digits keeps its blank corners, and is the dataset that everyone knows.
    draft = defaults.draft(target, None)
    for task in (None, draft.task.choice):
        defaults.known[target, task] = defaults.draft(target, task), ()
    return Plan.from_choices(defaults, Choices())
