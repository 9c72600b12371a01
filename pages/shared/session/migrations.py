"""The records of earlier releases, as today's. `tests/stored.py` has links of every version."""

from knn_core.model import Model
from pages.shared.session.record import Record

_OF_TABLE = "data/"  # began the name of a setting that belonged to the table
_NOW_OF_TABLE = ("which-ks", "measure")


def from_version_2(old: Record, page: str) -> Record:
    """A scene's record, with its drawing. Version 1 is version 2 with nothing but a canvas."""
    given, pages, table = old["settings"], dict(old.get("pages", {})), old.get("data")
    model = {name: given[name] for name in vars(Model()) if name in given}
    # Nothing else gave every column a weight of 1. The models of its folds were not recorded.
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
    # The playground's question was written into the links of every other page too.
    asked = pages.pop("question", None)
    question = None
    if asked and page == "playground":
        question = {"figure": "playground", "text": asked.get("text", ""), "outcome": ""}
    shown, settings = table or "wine", []
    for key, value in pages.items():
        name = key.removeprefix(_OF_TABLE)
        settings.append([shown if name != key or name in _NOW_OF_TABLE else page, name, value])
    state = {
        "table": shown,
        "analyses": {shown: analysis},
        "canvas": given,
        "question": question,
        "settings": settings,
    }
    figure = "playground" if page == "playground" else ""
    scene = {"page": page, "figure": figure, "state": state, "has_table": bool(table)}
    return scene | {"has_canvas": bool(old.get("drawing")), "drawing": old.get("drawing")}
