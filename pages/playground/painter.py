"""Decide what one browser most needs next, and compute it.

First comes the query's answer, then the map for the current k. The maps for every other k, and
the scores, wait for a pause. Each part is sent only when what it depends on has changed, and
whatever the visitor has done in the meantime wins.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from knn_core.datasets.generated import MIXTURES
from knn_core.model import Model
from knn_core.support.checks import Floats, InputError
from pages.playground import layers, link
from pages.playground.answer import answer
from pages.playground.canvas import Scene
from pages.playground.scores import Scores
from pages.shared.figures import palette
from pages.shared.widgets import text

INSTANT = 50  # every k up to this is sent ahead, so that the slider needs no round trip
PIXELS, PIXELS_WHILE_HELD = 200_000, 45_000

Message = str | bytes


@dataclass(frozen=True)
class Moment:
    """What one browser should be showing."""

    scene: Scene
    model: Model
    size: tuple[int, int]  # of the plot, in CSS pixels
    held: bool  # a point or the query is being dragged
    all_k: bool  # the slider runs to n
    status: dict[str, Any]

    @property
    def k(self) -> int:
        return min(self.model.k, len(self.scene.drawing))

    @property
    def depth(self) -> int:
        """The slider's end."""
        n = len(self.scene.drawing)
        return n if self.all_k or self.k > INSTANT else min(n, INSTANT)

    @property
    def instant(self) -> range:
        return range(1, min(self.depth, INSTANT) + 1)

    @cached_property
    def ranges(self) -> Floats:
        return self.scene.drawing.view.ranges(*self.size)

    @property
    def picture(self) -> tuple[object, ...]:
        """What the maps depend on."""
        return self.scene.drawing, replace(self.model, k=1, scaling="none"), self.size


@dataclass(frozen=True)
class Step:
    run: Callable[[], list[Message]]
    urgent: bool = True


class Painter:
    def __init__(self) -> None:
        self._sent: dict[str, object] = {}
        self._picture = 0
        self._maps: dict[int, int] = {}  # for each k sent, its count of pixels
        self._verdicts: set[int] = set()
        self._scores: Scores | None = None
        self._blocked = False  # there is nothing to map: no points, or a zero vector under cosine

    def next_step(self, now: Moment) -> Step | None:
        if self._sent.get("state") != _state_key(now):
            return Step(partial(self._state, now, {now.k}))
        if not self._blocked and self._maps.get(now.k, 0) < (pixels := _pixels(now)):
            return Step(partial(self._send_maps, now, range(now.k, now.k + 1), pixels))
        if self._sent.get("bayes") != _bayes_key(now):
            return Step(partial(self._bayes, now))
        if self._blocked or now.held:
            return None
        if not self._verdicts.issuperset(now.instant):
            return Step(partial(self._state, now, {now.k, *now.instant}))
        if self._sent.get("scores") != _scores_key(now):
            return Step(partial(self._score, now), urgent=False)
        if self._sent.get("mistakes") != _mistakes_key(now):
            return Step(partial(self._mistakes, now))
        # In three batches, nearest to the current k first, so that an edit never waits long.
        thirds = [now.instant[start : start + 17] for start in range(0, len(now.instant), 17)]
        for ks in sorted(thirds, key=lambda ks: abs(ks[0] + ks[-1] - 2 * now.k)):
            if any(self._maps.get(k, 0) < PIXELS for k in ks):
                return Step(partial(self._send_maps, now, ks, PIXELS), urgent=False)
        return None

    def _is_new(self, part: str, key: object) -> bool:
        old, self._sent[part] = self._sent.get(part), key
        return old != key

    def _state(self, now: Moment, ks: set[int]) -> list[Message]:
        scene, drawing = now.scene, now.scene.drawing
        self._sent["state"] = _state_key(now)
        state = now.status | {"k": now.k, "depth": now.depth, "instant": INSTANT}
        state["settings"] = link.settings_record(scene, now.model)
        if self._is_new("picture", now.picture):
            self._picture += 1
            self._maps.clear()
            state |= {"drawing": link.drawing_record(drawing), "look": _look(now)}
        if self._is_new("answer", (now.picture, scene.query, now.depth)):
            self._verdicts, self._blocked = set(), False
        if not self._blocked and not ks <= self._verdicts:
            try:
                if not len(drawing):
                    raise InputError("The canvas is empty. Click anywhere on it to place a point.")
                state["answer"] = answer(scene, now.model, ks, now.depth, now.ranges)
                self._verdicts = ks
            except InputError as error:
                state["answer"], self._blocked = {"prompt": str(error)}, True
        state |= {"picture": self._picture, "hints": _hints(now), "notes": _notes(now)}
        return [json.dumps({"state": state})]

    def _send_maps(self, now: Moment, ks: range, pixels: int) -> list[Message]:
        width, height = now.size
        shrink = min((pixels / (width * height)) ** 0.5, 1.5)
        shape = max(round(width * shrink), 2), max(round(height * shrink), 2)
        made = layers.maps(now.scene.drawing, now.model, now.ranges, shape, ks, self._picture)
        self._maps = {k: size for k, size in self._maps.items() if k <= INSTANT}
        self._maps |= dict.fromkeys(ks, pixels)
        return list(made)

    def _bayes(self, now: Moment) -> list[Message]:
        self._sent["bayes"] = key = _bayes_key(now)
        sample = now.scene.drawing.sample
        return [json.dumps({"bayes": layers.bayes(sample, now.ranges) if key and sample else {}})]

    def _score(self, now: Moment) -> list[Message]:
        if self._is_new("scoring", _scores_key(now)) or not self._scores:
            self._scores = Scores(now.scene.drawing, now.model, now.depth)
            self._sent["scores"] = None
        try:
            if not self._scores.done:
                self._scores.advance()
            if not self._scores.done:
                return []
            message = self._scores.message()
        except InputError as error:  # under cosine, leaving a point out can centre another
            self._scores, message = None, {"prompt": str(error)}
        self._sent["scores"] = _scores_key(now)
        return [json.dumps({"scores": message})]

    def _mistakes(self, now: Moment) -> list[Message]:
        self._sent["mistakes"] = key = _mistakes_key(now)
        ks = now.instant if now.k <= INSTANT else range(now.k, now.k + 1)
        wrong = self._scores.mistakes(now.scene.mistakes, ks) if key and self._scores else {}
        return [json.dumps({"mistakes": {"picture": self._picture, "wrong": wrong}})]


def _state_key(now: Moment) -> object:
    return now.scene, now.model, now.size, now.depth, now.status


def _scores_key(now: Moment) -> object:
    return now.picture[:2], now.depth


def _pixels(now: Moment) -> int:
    """A map's cost grows with k, so beyond the instant range it is drawn coarser."""
    pixels = PIXELS_WHILE_HELD if now.held else PIXELS
    return max(pixels * INSTANT // max(now.k, INSTANT), 2500)


def _bayes_key(now: Moment) -> object:
    sample = now.scene.drawing.sample
    known = now.scene.bayes and sample and sample.name in MIXTURES
    return (sample, now.scene.drawing.view, now.size) if known else None


def _mistakes_key(now: Moment) -> object:
    wanted = now.scene.mistakes != "hidden" and now.scene.drawing.labels
    return (now.picture, now.scene.mistakes, max(now.k, INSTANT)) if wanted else None


def _look(now: Moment) -> dict[str, Any]:
    drawing = now.scene.drawing
    looks = palette.places(drawing.labels)
    return {
        "ranges": now.ranges.tolist(),
        "titles": [text.plotly(name) for name in drawing.names[:2]],
        "steps": drawing.view.steps.tolist(),
        "classes": [[palette.colour(look), palette.symbol(look)] for look in looks],
        "drawn": drawing.labels == palette.LETTERS,
        "values": drawing.value_range,
    }


def _hints(now: Moment) -> list[str]:
    """What the visitor should know before trusting the picture."""
    drawing, hints = now.scene.drawing, []
    n = len(drawing)
    if n == 1:
        hints.append("With one point, k can only be 1. Click to add more.")
    elif 1 < n < now.model.k:
        hints.append(f"There are only {n:,} points, so k is {n:,}, not {now.model.k:,}.")
    if drawing.labels and n > 1 and np.ptp(drawing.targets) == 0:
        hints.append("All the points share a class. Place one of another to see a boundary.")
    return [*hints, drawing.origin] if drawing.origin else hints


def _notes(now: Moment) -> list[str]:
    """The key to the picture."""
    drawing, notes = now.scene.drawing, []
    if drawing.labels:
        notes.append(
            "Each place is coloured by its vote: fainter if it is close, striped if it ties."
        )
    else:
        notes.append(f"Each place is coloured by the average {drawing.names[2]} of its neighbours.")
    notes.append("The slider's track is the query's answer at each k; a dash marks a tie.")
    if _bayes_key(now):
        notes.append("The dotted line is the best possible boundary for this starting set.")
    if _mistakes_key(now):
        when = "with their own vote" if now.scene.mistakes == "training" else "when left out"
        notes.append(f"Ringed points are misclassified {when}.")
    if drawing.scaled:
        notes.append("Distances are in standard deviations; the axes keep their own units.")
    elif drawing.view.aspect != 1:
        notes.append("Distances are in raw units, and the axes' scales differ, so shapes stretch.")
    return notes
