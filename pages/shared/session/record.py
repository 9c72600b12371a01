"""States and scenes as plain data, which JSON can hold. A record never holds a visitor's file.

Links hold these records and must open for ever, so a change here needs a new version, and a
migration in `migrations.py`. A record may come from anywhere: reading one checks all of it.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from knn_core.datasets.builtin import BUILTINS
from knn_core.datasets.choices import Choices
from knn_core.datasets.generated import Sample
from knn_core.model import FeatureWeights, Model
from knn_core.support.checks import InputError, as_numbers, check_k, check_option
from knn_core.support.frozen import FrozenMap
from knn_core.table import Format
from pages.shared.session import data
from pages.shared.session.analysis import (
    DRAWN,
    FEWEST_FOLDS,
    MOST_FOLDS,
    UPLOAD,
    Analysis,
    File,
    Tuned,
)
from pages.shared.session.canvas import MISTAKES, OPENING, Canvas
from pages.shared.session.drawing import MOST_POINTS, Drawing, View, place
from pages.shared.session.scene import Scene
from pages.shared.session.slides import SlideList
from pages.shared.session.state import Question, State

DAMAGED = "This link is damaged. Perhaps only part of it was copied. Ask for the link again."

# A few bytes of JSON can take a hundred in memory, so its length is too weak a limit.
MOST_VALUES = 500_000  # enough for the weights of 20,000 columns in the models of 20 folds
MOST_IN_SETTINGS, LONGEST_SETTINGS = 20_000, 2_000_000  # values and characters

Record = dict[str, Any]
DAMAGE = AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError


@contextmanager
def checked(message: str = DAMAGED) -> Iterator[None]:
    """Whatever goes wrong in reading a record means that it is damaged."""
    try:
        yield
    except DAMAGE:
        raise InputError(message) from None


def count_values(text: bytes) -> int:
    """An upper bound on the number of values in this JSON. A list or an object counts twice."""
    return 1 + text.count(b",") + 2 * (text.count(b"[") + text.count(b"{"))


def parse(text: bytes) -> Record:
    """Parse untrusted JSON. Raises one of the errors that `checked` catches."""
    if count_values(text) > MOST_VALUES:
        raise ValueError
    record = dict(json.loads(text))
    # JSON can hold half of a surrogate pair, with which no page or file could be written.
    json.dumps(record, ensure_ascii=False).encode()
    return record


def of_scene(scene: Scene, private_too: bool = False) -> Record:
    """The scene without its drawing, which is large, rarely changes, and is written apart."""
    return vars(scene) | {"state": of_state(scene.state, private_too)}


def scene_from(record: Record, drawing: Record | None) -> Scene:
    state, shows = state_from(record["state"], drawing), (record["has_table"], record["has_canvas"])
    return Scene(str(record["page"]), str(record["figure"]), state, *map(bool, shows))


def of_state(state: State, private_too: bool = False) -> Record:
    """The state without its drawing. By default it holds nothing of an upload, even a name."""
    state, canvas = state if private_too else state.without_private_tables(), state.canvas
    return {
        "table": state.table,
        "analyses": {table: _of_analysis(one) for table, one in state.analyses.items()},
        "canvas": {"query": canvas.query, "bayes": canvas.bayes, "mistakes": canvas.mistakes},
        "question": state.question and asdict(state.question),
        "scenes": state.scenes.record() if state.scenes != SlideList() else None,
        "settings": [[*key, value] for key, value in state.settings.items()],
    }


def state_from(record: Record, drawing: Record | None) -> State:
    analyses = {table: _analysis_from(table, one) for table, one in record["analyses"].items()}
    canvas, asked = OPENING, record["question"]
    if drawing:
        more = record["canvas"]
        mistakes = check_option("highlight", more["mistakes"], MISTAKES)
        canvas = Canvas(_drawing_from(drawing), place(more["query"]), bool(more["bayes"]), mistakes)
    return State(
        check_option("data", record["table"], analyses),
        FrozenMap(analyses),
        canvas,
        Question(*(str(asked[part]) for part in ("figure", "text", "outcome"))) if asked else None,
        SlideList.from_record(record["scenes"]) if record.get("scenes") else SlideList(),
        _settings_from(record["settings"]),
    )


def _settings_from(settings: list) -> FrozenMap[tuple[str, str], Any]:
    """Each value is kept as it is until its page reads it, so only their size can be checked."""
    text = json.dumps(settings).encode()
    if len(text) > LONGEST_SETTINGS or count_values(text) > MOST_IN_SETTINGS:
        raise ValueError
    return FrozenMap(((str(table), str(name)), value) for table, name, value in settings)


def _of_analysis(analysis: Analysis) -> Record:
    return {
        "format": asdict(analysis.source.format) if isinstance(analysis.source, File) else {},
        "choices": analysis.choices.record(),
        "folds": analysis.folds,
        "model": analysis.model.record(),
        "tuned": _of_tuned(analysis.tuned),
        "other_weights": dict(analysis.other_weights),
        "other_ranked": sorted(analysis.other_ranked),
        "other_models": [
            [*question, model.record(), _of_tuned(tuned)]
            for question, (model, tuned) in analysis.other_models.items()
        ],
    }


def _analysis_from(table: str, record: Record) -> Analysis:
    source: str | File = check_option("data", table, [*BUILTINS, DRAWN, UPLOAD])
    if table == UPLOAD:
        # If the server was started without that file, an empty and private one stands for it.
        first = data.first_file() or File("", b"")
        format = Format(**record["format"])
        source = first if format == first.format else replace(first, format=format)
    choices = Choices.from_record(record["choices"])
    levels = [level for order in choices.orders.values() for level in order]
    words = [choices.target or "", choices.task or "", *choices.roles.values(), *choices.as_written]
    if not all(isinstance(word, str) for word in [*words, *levels]):
        raise ValueError
    others = (
        ((str(target), str(task)), (_model_from(model), _tuned_from(tuned)))
        for target, task, model, tuned in record["other_models"]
    )
    folds = min(max(int(record["folds"]), FEWEST_FOLDS), MOST_FOLDS)
    model, tuned = _model_from(record["model"]), _tuned_from(record["tuned"])
    weights = FeatureWeights.of(record["other_weights"])
    ranked = frozenset(_names_from(record.get("other_ranked", [])))
    return Analysis(source, choices, folds, model, tuned, None, weights, FrozenMap(others), ranked)


def _of_tuned(tuned: Tuned | None) -> Record | None:
    if not tuned:
        return None
    return {
        "model": tuned.model.record(),
        "start": tuned.start.record(),
        "fingerprint": tuned.fingerprint,
        "fold_models": [model.record() for model in tuned.fold_models],
    }


def _tuned_from(record: Record | None) -> Tuned | None:
    if not record:
        return None
    model, start = _model_from(record["model"]), _model_from(record["start"])
    fold_models = tuple(map(_model_from, record["fold_models"]))
    return Tuned(model, start, str(record["fingerprint"]), fold_models)


def _model_from(record: Record) -> Model:
    _names_from(record.get("ranked", []))
    return replace(Model(**record), k=check_k(record["k"], 2**31))


def _names_from(names: Any) -> list[str]:
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise ValueError
    return names


def of_drawing(drawing: Drawing) -> Record:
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


def _drawing_from(record: Record) -> Drawing:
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
