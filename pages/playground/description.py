"""What the playground shows, for a list of scenes, a question and a saved image."""

from knn_core.support.checks import InputError
from knn_core.support.wording import counted
from pages.playground import answer, shown
from pages.shared.figures import plane, sharing
from pages.shared.session.questions import Prediction


def title() -> str:
    if shown.drawing().labels:
        return "Decision map and nearest neighbours"
    return "KNN regression and nearest neighbours"


def about(with_k: bool = True) -> list[str]:
    """The data's name, and then the settings."""
    k = [f"k = {shown.k():,}"] if with_k else []
    return [_data_name(), *k, *sharing.model_settings(shown.drawing().scaling)]


def prediction() -> Prediction | None:
    drawing, k = shown.drawing(), shown.k()
    if not k:
        return None
    try:
        one = answer.rank(drawing, shown.seen("query"), shown.rules(k)).explain(k)
    except InputError:  # the playground's prompt gives the cause
        return None
    return plane.prediction_of(drawing, one)


def _data_name() -> str:
    drawing = shown.drawing()
    if drawing.origin:  # such as "The data is 178 rows of wine.", and perhaps another sentence
        source = drawing.origin.removeprefix("The data is ").partition(". ")[0].removesuffix(".")
        return source[:1].upper() + source[1:]
    points = counted(len(drawing), "point")
    return f"{drawing.sample.name}, {points}" if drawing.sample else points
