"""The playground as plain data, and that data as a link.

The browser keeps the latest record so that a restarted server can be given it back. A link is
`#scene=`, the format's version, a dot, and the record as JSON, deflated, in URL-safe base 64.
Links are kept for ever: a change to the record needs a new version, and a migration from this one.
"""

import base64
import json
import zlib
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from knn_core.datasets.generated import Sample
from knn_core.model import Model
from knn_core.support.checks import InputError, as_numbers, check_k, check_option
from pages.playground.canvas import MISTAKES, Scene
from pages.playground.drawing import MOST_POINTS, Drawing, Place, View

VERSION = 1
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
        "scaled": drawing.scaled,
        "sample": drawing.sample and asdict(drawing.sample),
        "origin": drawing.origin,
        "private": drawing.private,
        "edited": drawing.edited,
    }


def settings_record(scene: Scene, model: Model) -> Record:
    rules = {name: getattr(model, name) for name in ("k", "metric", "weights", "ties")}
    return {"query": scene.query, "bayes": scene.bayes, "mistakes": scene.mistakes, **rules}


def from_record(record: Record, model: Model) -> tuple[Scene, Model]:
    """The scene, and `model` with the record's settings. A record may come from anywhere."""
    try:
        settings = record["settings"]
        rules = {name: settings[name] for name in ("metric", "weights", "ties")}
        mistakes = check_option("highlight", settings["mistakes"], MISTAKES)
        drawing, query = _drawing(record["drawing"]), place(settings["query"])
        scene = Scene(drawing, query, bool(settings["bayes"]), mistakes)
        return scene, replace(model, k=check_k(settings["k"], 2**31), **rules)
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError(DAMAGED) from None


def place(numbers: Any) -> Place:
    x, y = as_numbers(numbers, "coordinates").reshape(2).tolist()
    return x, y


def _drawing(record: Record) -> Drawing:
    points = as_numbers([record["x"], record["y"]], "points").T.copy()
    targets = as_numbers(record["targets"], "targets")
    labels = tuple(map(str, record["labels"]))
    x, y, target = map(str, record["names"])
    frame = record["view"]
    view = View(place(frame["low"]), place(frame["high"]), float(frame["aspect"]))
    sample = record["sample"] and Sample(**record["sample"])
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
    flags = {name: bool(record[name]) for name in ("scaled", "private", "edited")}
    origin = str(record["origin"])
    return Drawing(
        points, targets, labels, (x, y, target), view, sample=sample, origin=origin, **flags
    )


def encode(scene: Scene, model: Model) -> str:
    """What follows `#scene=` in a link."""
    drawing = scene.drawing
    if drawing.private:
        raise InputError(
            "A link never includes an uploaded file, and these points come from one. "
            "Share the file itself instead."
        )
    if len(drawing) > MOST_LINKED:
        raise InputError(
            f"A link holds up to {MOST_LINKED} points, and there are {len(drawing):,}. "
            "Erase some, or save them as CSV."
        )
    record = {"drawing": drawing_record(drawing), "settings": settings_record(scene, model)}
    packed = zlib.compress(json.dumps(record, separators=(",", ":")).encode(), 9)
    return f"{VERSION}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def decode(text: str, model: Model) -> tuple[Scene, Model]:
    too_large = InputError(f"This link is too large: a link holds up to {MOST_LINKED} points.")
    if len(text) > LONGEST:
        raise too_large
    version, dot, body = text.partition(".")
    if dot and version.isdecimal() and version != str(VERSION):
        raise InputError("This link comes from a newer KNN Explorer. Update this one to open it.")
    try:
        inflate = zlib.decompressobj()
        packed = inflate.decompress(base64.urlsafe_b64decode(body + "=="), 4 * LONGEST)
        record = json.loads(packed) if inflate.eof and version == str(VERSION) else {}
    except (ValueError, zlib.error, RecursionError):
        raise InputError(DAMAGED) from None
    if inflate.unconsumed_tail:
        raise too_large
    scene, model = from_record(record, model)
    if len(scene.drawing) > MOST_LINKED:
        raise too_large
    return scene, model
