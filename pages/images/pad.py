"""The query: a drawn or chosen digit, reduced to 8 × 8 pixels and then shifted."""

import math
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.experiments import images
from knn_core.experiments.handwriting import scan
from knn_core.support.checks import Floats, InputError, as_numbers
from pages.shared.figures import charts, digit_tiles, figure, html, marks, palette
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting

Strokes = tuple[tuple[int, ...], ...]  # each is x, y, x, y…

SIZE, HEIGHT = 100, 290  # of the pad, in its own units and in pixels
MOST_STROKES, MOST_PLACES = 20, 1000
OPENING: Strokes = (
    (
        *(32, 77, 37, 83, 44, 86, 52, 86, 60, 83, 65, 77, 66, 70, 63, 62, 56, 56, 46, 53, 56, 51),
        *(64, 46, 69, 39, 70, 30, 66, 22, 59, 16, 50, 14, 41, 15, 34, 18, 29, 24),
    ),
)


def _strokes(given: Any) -> Strokes:
    lines = [as_numbers(line, "strokes").reshape(-1, 2).clip(0, SIZE).astype(int) for line in given]
    return _checked(tuple(tuple(line.ravel().tolist()) for line in lines if len(line)))


def _checked(strokes: Strokes) -> Strokes:
    if len(strokes) > MOST_STROKES or sum(map(len, strokes)) > 2 * MOST_PLACES:
        raise InputError("The drawing area is full. Press Clear to draw again.")
    return strokes


STROKES = Setting("digit-strokes", OPENING, _strokes, step="the change to the digit")
SAMPLE = Setting("digit-sample", -1)  # a test digit, which replaces any strokes
SHIFT = Slider(
    "Shift", Setting("digit-shift", 0.0), -images.FURTHEST, images.FURTHEST, images.STRIDE
)
SHIFT_AT_PRESS = Setting("digit-shift-at-press", 0.0, linked=False)
SEEN_TITLE = "The query, in pixels"
CONTROLS = "slider-k", "slider-digit-shift", "pad-buttons"  # the names of their elements


def sample() -> int | None:
    return SAMPLE.get() if 0 <= SAMPLE.get() < len(images.digits()[1].labels) else None


def seen() -> Floats | None:
    """The image that is searched for, unless the pad is empty."""
    if (row := sample()) is not None:
        return images.shifted(images.digits()[1].images[row], SHIFT())
    return images.shifted(jobs.cached(scan, STROKES.get()), SHIFT()) if STROKES.get() else None


def show(**options: Any) -> None:
    """`options` are those of `figure.show`."""

    def ink() -> list[Mark]:
        edge = [(0, 0), (SIZE, 0), (SIZE, SIZE), (0, SIZE), (0, 0)]
        frame = marks.path(edge, palette.NEUTRAL, 3)
        if (row := sample()) is not None:
            picture = images.digits()[1].images[row]
            down, across = np.nonzero(picture)
            low = np.column_stack([across, images.SIDE - 1 - down]) * (side := SIZE / images.SIDE)
            return [
                marks.boxes(low, low + side, palette.TEXT, picture[down, across] / images.FULL_INK),
                frame,
            ]
        if not STROKES.get():
            return [frame, marks.text((SIZE / 2, SIZE / 2), ["Draw a digit here"], size=18)]
        tips = [(*line[:2], *line[-2:]) for line in STROKES.get()]
        lines = [marks.path(line, width=12) for line in STROKES.get()]
        return [frame, *lines, marks.rings(tips, size=3, width=6)]

    def numbers() -> pd.DataFrame:
        if (row := sample()) is not None:
            return _pixel_table(images.digits()[1].images[row])
        positions = [
            (number, x, y)
            for number, line in enumerate(STROKES.get(), 1)
            for x, y in zip(line[::2], line[1::2], strict=True)
        ]
        return pd.DataFrame(positions, columns=["stroke", "x", "y"])

    figure.show(
        "pad",
        charts.bare([[0, SIZE], [0, SIZE]], to_scale=True),
        title="A handwritten digit",
        alt="An area for drawing a digit. The buttons below it choose examples of each digit.",
        numbers=numbers,
        marks=ink,
        pointer=_write,
        pen=True,
        height=HEIGHT,
        beside=["nearest-digits", "lead", *CONTROLS],
        data_only={"marks": ink},
        **options,
    )
    picks = [
        html.button(str(n), sends=n, aria_label=f"An example of {n}", aria_keyshortcuts=str(n))
        for n in range(10)
    ]
    clear = html.button("Clear", sends=None, kind="knn-button knn-clear")
    buttons = html.tag("div", clear, picks, kind="knn-picks")
    with st.container(gap=None):
        html.show("pad-note", "Draw a digit above, or choose an example.", "note")
        html.show("pad-buttons", buttons, on_click=_pick, css="images/images.css")


def show_seen(**options: Any) -> None:
    left, bottom = digit_tiles.places(1, 1)[0]
    figure.show(
        "what-the-model-sees",
        _pixel_axes(),
        title=SEEN_TITLE,
        alt=lambda: f"Your digit as 8 × 8 pixels, {shift_words()}",
        marks=_pixels,
        numbers=lambda: _pixel_table(_picture()),
        pointer=_slide,
        vertical_drag=False,
        handle=lambda: (left + images.SIDE / 2 + SHIFT(), bottom + images.SIDE / 2),
        height=HEIGHT,
        beside=["pad", "lead", *CONTROLS],
        data_only={"marks": _pixels},
        **options,
    )

    def note() -> str:
        return (
            "The query is your digit in 8 × 8 pixels. To move it left or right, drag it or use "
            f"the slider. This is called a shift. It is now {_shift_size()}."
        )

    html.show("seen-key", note, "note", announced=True)


def query_only() -> dict[str, object]:
    """The parts with which another figure shows only the query, while a question is open."""
    return {"title": SEEN_TITLE, "chart": _pixel_axes(), "marks": _pixels}


def _picture() -> Floats:
    return np.zeros((images.SIDE, images.SIDE)) if (image := seen()) is None else image


def _pixels() -> list[Mark]:
    return [digit_tiles.image([_picture()], 1)]


def _pixel_axes() -> figure.Chart:
    left, bottom = digit_tiles.places(1, 1)[0]
    return charts.bare([[left, left + images.SIDE], [bottom, bottom + images.SIDE]], to_scale=True)


def shift_words() -> str:
    """Such as "with a shift of 1.5 pixels to the left"."""
    return f"with a shift of {_shift_size()}" if SHIFT() else "with no shift"


def _shift_size() -> str:
    if not (shift := SHIFT()):
        return "0 pixels"
    unit = "pixel" if abs(shift) == 1 else "pixels"
    return f"{abs(shift):g} {unit} to the {'right' if shift > 0 else 'left'}"


def _pixel_table(image: Floats) -> pd.DataFrame:
    return pd.DataFrame(image, columns=[f"column {n + 1}" for n in range(images.SIDE)])


def _write(pointer: Pointer) -> None:
    """A first stroke replaces whatever the page put there. Later ones add to it."""
    strokes, at = STROKES.get(), (round(pointer.x), round(pointer.y))
    if pointer.phase == "down":
        strokes = (at,) if strokes == OPENING else (*strokes, at)
    elif strokes and math.dist(strokes[-1][-2:], at) >= 2:
        strokes = (*strokes[:-1], strokes[-1] + at)
    STROKES.set(_checked(strokes))
    SAMPLE.set(None)


def _pick(digit: int | None) -> None:
    """Clear the pad and its shift, or show the next test example of this digit."""
    rows = np.flatnonzero(images.digits()[1].labels == digit)
    later = [*rows[rows > SAMPLE.get()], *rows]
    SAMPLE.set(int(later[0]) if later else None)
    STROKES.set(())
    if digit is None:
        SHIFT.set(0)


def _slide(pointer: Pointer) -> None:
    if any(pointer.arrow):
        SHIFT.drag(pointer)
    elif pointer.phase == "down":
        SHIFT_AT_PRESS.set(SHIFT())
    else:
        SHIFT.set(SHIFT_AT_PRESS.get() + pointer.x - pointer.start[0])
