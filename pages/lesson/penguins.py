"""The penguins that the first chapters share: some known ones, and one to predict."""

from dataclasses import replace

from knn_core.datasets.penguins import penguin_table
from knn_core.support.target import Target
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place, pair

LENGTH, DEPTH, MASS, SPECIES = "bill length (mm)", "bill depth (mm)", "body mass (g)", "species"
TABLE = penguin_table()
KNOWN = TABLE.iloc[::5]  # few enough for a reader to see each point and each distance
NEW = TABLE.iloc[333]  # not a known one; its nearest neighbour has another species


def drawing(x: str, y: str, scaling: str = "none") -> Drawing:
    """The known penguins, by two of their measurements."""
    target = Target.of(KNOWN[SPECIES], "classification")
    return Drawing.of_rows(KNOWN[[x, y]].to_numpy(float), target, (x, y, SPECIES), scaling=scaling)


def new_penguin(x: str, y: str) -> Place:
    return pair(NEW[[x, y]].to_numpy(float))


def outcome(prediction: str) -> str:
    """Whether this prediction for the new penguin is correct, as a sentence."""
    result = "correct" if prediction == NEW[SPECIES] else "wrong"
    return f"This penguin is really a {NEW[SPECIES]}, so the prediction is {result}."


def _with_equal_axes(points: Drawing) -> Drawing:
    return replace(points, view=replace(points.view, aspect=1.0))


# A millimetre is equally long on both axes, so what looks nearer is nearer.
BILLS = jobs.publish(_with_equal_axes(drawing(LENGTH, DEPTH)))
SHAPE = (9, 5)
