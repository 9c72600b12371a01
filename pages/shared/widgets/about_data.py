"""The sentence with which a page introduces its data."""

from knn_core.datasets.builtin import readable_builtin
from knn_core.datasets.dataset import Dataset
from knn_core.datasets.unlabelled import Unlabelled
from knn_core.support.wording import counted, quoted
from pages.shared.session import data
from pages.shared.session.analysis import DRAWN
from pages.shared.widgets import text

BUILT_IN = {
    "wine": "The data is 178 wines, with 13 chemical features such as proline. The class to "
    "predict is the cultivar (the type of grape).",
    "penguins": "The data is 342 penguins, each with 4 body measurements as features. The class "
    "to predict is the species.",
    "iris": "The data is 150 iris flowers, each with 4 measurements as features. The class to "
    "predict is the species.",
    "breast cancer": "The data is 569 tumours, each with 30 cell measurements as features. The "
    "class to predict is malignant (cancer) or benign (not cancer).",
    "digits": "The data is 1,797 handwritten digits, each with 64 pixels as features. The class "
    "to predict is the digit.",
    "diabetes": "The data is 442 patients, each with 10 health measurements as features. The "
    "number to predict says how much the disease progressed in one year.",
}


def introduction(dataset: Dataset | Unlabelled) -> str:
    """As Markdown."""
    return text.markdown(_sentences(dataset))


def _sentences(dataset: Dataset | Unlabelled) -> str:
    table = data.chosen()
    if table in BUILT_IN and dataset is readable_builtin(table):  # with its usual target
        return BUILT_IN[table]
    source = "your points from the playground" if table == DRAWN else quoted(dataset.name)
    rows, features = counted(len(dataset.X), "row"), counted(dataset.X.shape[1], "feature")
    size = f"The data is {source}: {rows} with {features}."
    return (
        f"{size} The target is {quoted(dataset.target)}." if isinstance(dataset, Dataset) else size
    )
