"""The built-in datasets: five from scikit-learn, and the Palmer penguins."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import pandas as pd

from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import Column
from knn_core.datasets.dataset import Dataset
from knn_core.datasets.penguins import penguin_table
from knn_core.datasets.plan import Defaults, Plan
from knn_core.datasets.roles import Guess
from knn_core.support.checks import check_option
from knn_core.table.reading import plain_name

# Each built-in dataset, and the name of its target.
BUILTINS = {
    "wine": "cultivar",
    "penguins": "species",
    "iris": "species",
    "breast cancer": "diagnosis",
    "digits": "digit",
    "diabetes": "progression",
}
# The function of `sklearn.datasets` that loads each of scikit-learn's.
LOADERS = {name: f"load_{name.replace(' ', '_')}" for name in BUILTINS if name != "penguins"}


@dataclass(frozen=True)
class Renaming:
    """The readable names that replace scikit-learn's names in one dataset."""

    columns: Mapping[str, str] = field(default_factory=dict)
    classes: Mapping[str, str] = field(default_factory=dict)
    target: str = ""  # the column that holds those classes

    @classmethod
    def of(cls, dataset: Dataset) -> "Renaming":
        """The renaming that this dataset has had. It is empty for all but built-in data."""
        renaming = RENAMINGS.get(dataset.name, cls())
        names = {*dataset.X, *dataset.ignored, dataset.target}
        return renaming if names.issuperset(renaming.columns.values()) else cls()

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with readable names. Names that are readable already stay as they are."""
        if not self.columns:
            return table
        wanted = {plain_name(old): new for old, new in self.columns.items() if new not in table}
        table = table.rename(columns=lambda name: wanted.get(plain_name(name), name))
        for place, name in enumerate(table.columns):
            if self.classes and plain_name(name) == self.target:
                labels = table.iloc[:, place].map(lambda cell: self.classes.get(str(cell), cell))
                table.isetitem(place, labels)
        return table


# The meanings come from scikit-learn's descriptions. The new class names sort in the same order
# as the old ones, because that order decides a tied vote.
RENAMINGS = {
    "wine": Renaming(
        {
            "malic_acid": "malic acid",
            "alcalinity_of_ash": "alkalinity of ash",
            "total_phenols": "total phenols",
            "nonflavanoid_phenols": "nonflavanoid phenols",
            "color_intensity": "colour intensity",
            "od280/od315_of_diluted_wines": "light absorbance ratio",
        },
        {f"class_{n}": f"cultivar {n + 1}" for n in range(3)},
        BUILTINS["wine"],
    ),
    "digits": Renaming(
        {
            f"pixel_{row}_{column}": f"pixel row {row + 1} column {column + 1}"
            for row in range(8)
            for column in range(8)
        }
    ),
    "diabetes": Renaming(
        {
            "bmi": "body mass index",
            "bp": "blood pressure",
            "s1": "total cholesterol",
            "s2": "LDL cholesterol",
            "s3": "HDL cholesterol",
            "s4": "cholesterol ratio",
            "s5": "log triglycerides",
            "s6": "blood sugar",
        }
    ),
}


@cache
def builtin(name: str) -> Dataset:
    """A built-in dataset, with its original names, units and order of rows."""
    if name not in RENAMINGS:
        return readable_builtin(name)
    return Dataset.from_plan(_plan(name, _original_table(name)), name)


@cache
def readable_builtin(name: str) -> Dataset:
    """The same dataset with readable names, as the app shows it."""
    return Dataset.from_plan(builtin_plan(name), name)


@cache
def builtin_plan(name: str) -> Plan:
    """The plan of a built-in dataset with readable names."""
    table = _original_table(name)
    return _plan(name, RENAMINGS.get(name, Renaming()).apply(table))


def _original_table(name: str) -> pd.DataFrame:
    target = BUILTINS[check_option("dataset", name, BUILTINS)]
    if name == "penguins":
        return penguin_table().drop(columns="island")

    from sklearn import datasets

    options = {"scaled": False} if name == "diabetes" else {}
    bunch = getattr(datasets, LOADERS[name])(as_frame=True, **options)
    y = bunch.target if name == "diabetes" else bunch.target_names[bunch.target]
    return bunch.data.assign(**{target: y})


def _plan(name: str, table: pd.DataFrame) -> Plan:
    target = BUILTINS[name]
    given = Guess(target, "the data was collected to predict it", is_certain=True)
    defaults = Defaults(table, {column: Column(cells) for column, cells in table.items()}, given)
    # No rule is applied, so the data stays as it was published. Digits keeps its blank corners.
    draft = defaults.draft(target, None)
    for task in (None, draft.task.choice):
        defaults.known[target, task] = defaults.draft(target, task), ()
    return Plan.from_choices(defaults, Choices())
