"""Converts the records of earlier releases. `tests/stored.py` has links of every version."""

from typing import Any

from knn_core.datasets.builtin import RENAMINGS
from knn_core.model import Model
from pages.shared.session.analysis import DRAWN
from pages.shared.session.questions import LONGEST_QUESTION, Question
from pages.shared.session.record import Record

_OF_TABLE = "data/"  # began the name of a setting that belonged to the table
_NOW_OF_TABLE = ("which-ks", "measure")
# Some figures have moved into closed sections. A link that has a setting for one opens its section.
_SECTIONS = {
    "boundary-Across": "boundary",
    "boundary-Up": "boundary",
    "one-feature": "boundary",
    "dimensions": "concentration",
    "followed-row": "noisy-neighbours",
    "keep": "remedies",
    "digit-neighbour": "digit-distance-open",
    "kd-race": "kd-timings-open",
}


def from_version_2(old: Record, page: str) -> Record:
    """A scene's record, with its drawing. Version 1 is version 2 with nothing but a canvas."""
    old = _with_readable_names(old)
    given, pages, table = old["settings"], dict(old.get("pages", {})), old.get("data")
    model = {name: given[name] for name in vars(Model()) if name in given}
    # Only tuning gave every feature a weight of 1. Version 2 did not record each fold's model.
    was_tuned = set(model.get("feature_weights", {}).values()) == {1}
    tuned = {
        "model": model | {"threshold": None},
        "start": Model().record(),
        "fingerprint": "",
        "fold_models": [],
    }
    analysis = {
        "format": {},
        "choices": old.get("plan") or {},
        "folds": pages.pop("folds", 5),
        "model": model,
        "tuned": tuned if was_tuned else None,
        "other_weights": {},
        "other_models": [],
    }
    pages.pop("question", None)  # see `question_in_version_2`
    if page == "lesson":  # the chapter on which it opened in that release
        pages.setdefault("lesson-chapter", "The method")
    shown, settings = table or "wine", []
    for key, value in pages.items():
        name = key.removeprefix(_OF_TABLE)
        settings.append([shown if name != key or name in _NOW_OF_TABLE else page, name, value])
        if name in _SECTIONS:
            settings.append([page, _SECTIONS[name], True])
    state = {
        "table": shown,
        "analyses": {shown: analysis},
        "canvas": given,
        "settings": settings,
    }
    figure = "playground" if page == "playground" else ""
    scene = {"page": page, "figure": figure, "state": state, "has_table": bool(table)}
    return scene | {"has_canvas": bool(old.get("drawing")), "drawing": old.get("drawing")}


def question_in_version_2(old: Record, page: str) -> Question | None:
    """Only the playground asked a question, though the links of every page held it."""
    asked = old.get("pages", {}).get("question")
    if not asked or page != "playground":
        return None
    text = str(asked.get("text", "")).strip()[:LONGEST_QUESTION]
    return Question("query", text or "What will KNN predict for the query?")


def _with_readable_names(old: Record) -> Record:
    """Version 2 used scikit-learn's names for the columns and classes of the built-in data."""
    table, drawing = old.get("data") or "wine", old.get("drawing")
    origin = drawing["origin"] if drawing else ""
    # Points that were taken from a table have an origin such as "178 rows of wine."
    source = next((name for name in RENAMINGS if f" of {name}." in origin), "")
    owner = source if table == DRAWN else table
    pages = {
        key: _renamed(value, owner) if key.startswith(_OF_TABLE) else value
        for key, value in old.get("pages", {}).items()
    }
    return old | {
        "settings": _renamed(old["settings"], owner),
        "plan": _renamed(old.get("plan"), owner),
        "pages": pages,
        "drawing": _renamed(drawing, source),
    }


def _renamed(value: Any, table: str) -> Any:
    """A JSON value, with each of that table's old names replaced, whether a key or a string."""
    if table not in RENAMINGS:
        return value
    if isinstance(value, dict):
        return {_renamed(key, table): _renamed(item, table) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, table) for item in value]
    if isinstance(value, str):
        renaming = RENAMINGS[table]
        return renaming.columns.get(value) or renaming.classes.get(value, value)
    return value
