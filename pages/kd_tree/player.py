"""The buttons and the slider that move through the steps, and each step's sentence."""

from functools import partial
from typing import Any

import numpy as np

from knn_core.support.wording import counted
from pages.kd_tree.walk import BUILDING, CLOSEST, PLAYING, ZOOM, Walkthrough
from pages.shared.figures import html, live


def show(walk: Walkthrough) -> None:
    def text() -> str:
        if BUILDING.get():
            return f"Level {walk.now()} of {walk.last()}"
        steps = walk.last() - 1
        return (
            f"Done in {counted(steps, 'step')}" if walk.ended() else f"Step {walk.now()} of {steps}"
        )

    def ends() -> dict[str, object]:
        label = "Level" if BUILDING.get() else "Step"
        return {"label": label, "min": 0, "max": walk.last(), "step": 1}

    def room() -> int:
        """Characters for the longest text, so that the rail keeps its length."""
        return len(f"Done in {counted(walk.last(), 'step')}")

    def tick(_: object) -> None:
        if PLAYING.get():
            walk.go(walk.now() + 1, playing=True)

    html.show("kd-buttons", _buttons, on_click=partial(_press, walk))
    # Not a `Slider`, whose range is fixed: this one's follows the query and k.
    parts = {"range": ends, "value": walk.now, "text": text, "note": "", "room": room}
    live.element(
        "slider-kd-step", "shared/figures/slider.js", parts, lambda e: walk.go(int(e["value"]))
    )
    live.element("kd-clock", "kd_tree/play.js", {"playing": PLAYING.get}, tick)
    # Room for three lines, so that the diagram does not move from step to step.
    style = "min-height:4.2em;line-height:1.4;overflow-wrap:anywhere"
    html.show("kd-sentence", lambda: html.tag("p", walk.sentence(), style=style), announced=True)


def _buttons() -> html.Content:
    def button(name: str, **more: Any) -> html.Node:
        return html.button(name, sends=name, style="padding:0 9px", **more)

    def row(*holds: html.Content, gap: int = 4) -> html.Node:
        return html.tag("div", holds, style=f"display:flex;flex-wrap:wrap;gap:6px {gap}px")

    building = BUILDING.get()
    modes = (
        button("Build", aria_pressed=building),
        button("Search", aria_pressed=not building),
    )
    moves = map(button, ["Restart", "Back", "Pause" if PLAYING.get() else "Play", "Next"])
    return row(row(*modes), row(*moves), button("Zoom", aria_pressed=bool(ZOOM.get())), gap=14)


def _press(walk: Walkthrough, name: str) -> None:
    now = walk.now()
    if name in ("Build", "Search"):
        BUILDING.set(name == "Build")
        PLAYING.set(False)
    elif name == "Play":
        walk.go(0 if now == walk.last() else now + 1, playing=True)
    elif name == "Zoom":
        radius = walk.radius(walk.trace().search.distances[0, -1])
        side = float(np.clip(7 * radius / walk.drawn.size.min(), CLOSEST, 0.6))
        ZOOM.set(None if ZOOM.get() else (*walk.drawn.shares_of(walk.query()), side))
    else:
        walk.go({"Restart": 0, "Back": now - 1, "Pause": now, "Next": now + 1}[name])
