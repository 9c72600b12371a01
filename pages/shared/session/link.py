"""What is on a visitor's screen as plain data, and that data as a link.

The tab keeps the latest record so that a restarted server can be given it back. A link is a page's
address, `#scene=`, the format's version, a dot, and the record as JSON, deflated, in URL-safe
base 64. Links are kept for ever. Version 1 has "drawing" and "settings"; version 2 adds the rest,
and may leave out the drawing.
"""

import base64
import json
import zlib
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from knn_core.datasets import Plan
from knn_core.datasets.builtin import BUILTINS, builtin_plan
from knn_core.datasets.generated import Sample
from knn_core.model import Model
from knn_core.support.checks import InputError, as_numbers, check_k, check_option
from pages.shared.session import data
from pages.shared.session.canvas import MISTAKES, Scene
from pages.shared.session.drawing import MOST_POINTS, Drawing, View, place
from pages.shared.session.holdings import DRAWN, UPLOAD
from pages.shared.session.screen import to_json
from pages.shared.session.settings import OF_DATA, OWN
from pages.shared.session.workspace import workspace

VERSIONS = ("1", "2")
MOST_LINKED = 500
LONGEST = 40_000  # characters; 500 points of 17 digits each take about 18,000
DAMAGED = "This link is damaged, perhaps cut short when it was copied. Ask for it again."

Record = dict[str, Any]


def drawing_record(drawing: Drawing) -> Record:
    return {
        "x": drawing.points[:, 0].tolist(),
        "y": drawing.points[:, 1].tolist(),
        "targets": drawing.numbers.tolist(),
        "labels": drawing.labels,
        "names": drawing.names,
        "view": asdict(drawing.view),
        "scaled": drawing.scaling != "none",
        "sample": drawing.sample and asdict(drawing.sample),
        "origin": drawing.origin,
        "private": drawing.private,
        "edited": drawing.edited,
    }


def record() -> Record:
    """Everything but the drawing. Of an upload it holds nothing, not even a column's name."""
    space = workspace()
    scene, held = space.canvas.scene, space.data
    private = held.choice == UPLOAD and data.is_private(data.uploaded())
    rules = ((space.untuned or space.model).plain() if private else space.model).record()
    changed = held.tables.get(held.choice) if held.choice in BUILTINS else None
    return {
        "settings": {"query": scene.query, "bayes": scene.bayes, "mistakes": scene.mistakes}
        | rules,
        "data": None if private else held.choice,
        "plan": changed and _choices(changed.plan),
        "pages": {
            key: value
            for key, value in space.settings.items()
            if value is not None and OWN not in key and not (private and OF_DATA in key)
        },
    }


def restore(record: Any, is_link: bool = False) -> None:
    """Put a record into the workspace, whole or not at all. It may come from anywhere."""
    space = workspace()
    try:
        settings, choice, scene = record["settings"], record.get("data"), None
        rules: Record = {name: settings[name] for name in vars(Model()) if name in settings}
        model = replace(space.model.plain(), **rules)
        check_k(settings["k"], 2**31)
        if record.get("drawing") is not None:
            mistakes = check_option("highlight", settings["mistakes"], MISTAKES)
            drawing, query = _drawing(record["drawing"]), place(settings["query"])
            scene = Scene(drawing, query, bool(settings["bayes"]), mistakes)
        pages = {key: value for key, value in record.get("pages", {}).items() if OWN not in key}
        plan = record.get("plan") and Plan.of(builtin_plan(choice).table, **record["plan"])
        if choice is not None:
            check_option("data", choice, [*BUILTINS, DRAWN, UPLOAD])
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        raise InputError(DAMAGED) from None
    if choice == UPLOAD and (not data.uploaded() or data.is_private(data.uploaded())):
        if is_link:
            raise InputError("This link is for a file that the server no longer starts with.")
        choice = None
    if choice:
        (data.use_builtin if choice in BUILTINS else data.choose)(choice)
    if plan:
        data.use_plan(plan)
    space.model, space.untuned, space.data.unseen = model, None, space.data.unseen and not scene
    space.settings = {key: value for key, value in space.settings.items() if OWN in key} | pages
    if scene and (is_link or space.canvas.past):
        space.canvas.open(scene)
    elif scene:
        space.canvas.scene = scene


def _choices(plan: Plan) -> Record:
    roles = {name: guess.choice for name, guess in plan.roles.items()}
    return {"target": plan.target.choice, "task": plan.task.choice, "roles": roles}


def _drawing(record: Record) -> Drawing:
    points = as_numbers([record["x"], record["y"]], "points").T.copy()
    targets = as_numbers(record["targets"], "targets")
    labels = tuple(map(str, record["labels"]))
    x, y, target = map(str, record["names"])
    frame = record["view"]
    view = View(place(frame["low"]), place(frame["high"]), float(frame["aspect"]))
    sample = None if record["sample"] is None else Sample(**record["sample"])
    if not (
        points.shape == (len(targets), 2) == (*targets.shape, 2)
        and len(points) <= MOST_POINTS
        and (not labels or np.isin(targets, np.arange(len(labels))).all())
        and len({x, y, target}) == 3
        and np.less(view.low, view.high).all()
        and 1e-150 < view.aspect < 1e150
        and (sample is None or isinstance(sample.size + sample.seed, int))
    ):
        raise ValueError
    flags: Record = {name: bool(record[name]) for name in ("private", "edited")}
    flags["scaling"] = "standard" if record["scaled"] else "none"
    origin = str(record["origin"])
    return Drawing(
        points, targets, labels, (x, y, target), view, sample=sample, origin=origin, **flags
    )


def make_link(drawing: bool, dataset: bool) -> str:
    """What follows `#scene=` in a link to a page that shows the drawing, the dataset or neither."""
    whole, shown = record(), workspace().canvas.scene.drawing
    if not dataset:
        whole |= {"data": None, "plan": None}
        whole["settings"] |= workspace().model.plain().record()
    drawing = drawing or whole["data"] == DRAWN
    if (drawing and shown.private) or (dataset and whole["data"] is None):
        raise InputError(
            "A link never includes an uploaded file, and what is on screen comes from one. "
            "Share the file itself instead."
        )
    if drawing and len(shown) > MOST_LINKED:
        raise InputError(
            f"A link holds up to {MOST_LINKED} points, and there are {len(shown):,}. "
            "Erase some, or save them as CSV."
        )
    whole["drawing"] = drawing_record(shown) if drawing else None
    packed = zlib.compress(to_json(whole).encode(), 9)
    return f"{VERSIONS[-1]}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def open_link(text: str) -> None:
    too_large = InputError(f"This link is too large: a link holds up to {MOST_LINKED} points.")
    if len(text) > LONGEST:
        raise too_large
    version, dot, body = text.partition(".")
    if dot and version.isdecimal() and version not in VERSIONS:
        raise InputError("This link comes from a newer KNN Explorer. Update this one to open it.")
    try:
        inflate = zlib.decompressobj()
        packed = inflate.decompress(base64.urlsafe_b64decode(body + "=="), 4 * LONGEST)
        whole = json.loads(packed) if inflate.eof and version in VERSIONS else {}
        points = len((whole.get("drawing") or {}).get("x", ()))
    except (AttributeError, TypeError, ValueError, zlib.error, RecursionError):
        raise InputError(DAMAGED) from None
    if inflate.unconsumed_tail or points > MOST_LINKED:
        raise too_large
    restore(whole, is_link=True)
