"""Keep users' text literal wherever it would be interpreted.

Select boxes, `st.dataframe` and `st.text` need none of this. Widget labels, radio and segmented
options, captions, alerts and `st.table` are Markdown.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from os.path import commonprefix

from knn_core.support.wording import figures

# Streamlit finds links, :emoji: and arrows in text after escapes are resolved, so a backslash
# does not stop them. An empty directive between the characters does, and shows nothing.
_FOUND_LATE = re.compile(r"(?<=:)(?=\S)|(?=@)|(?<=[wW]{3})(?=\.)|(?<=[-<>~])(?=[-=>])")
_BREAK = ":red[]"


def markdown(value: object) -> str:
    """`value` as Markdown that shows exactly its text, on one line."""
    pieces = _FOUND_LATE.split(" ".join(str(value).split()))
    return _BREAK.join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", piece) for piece in pieces)


def plotly(value: object) -> str:
    """`value` as it must be written in a Plotly title, legend, tick or hover."""
    return html.escape(str(value), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def weight(value: float) -> str:
    """A column's weight. A tiny one is not shown as 0, which would leave the column out."""
    return f"{value:.2f}" if value >= 0.005 or not value else figures(value, 1)


def shortened(value: object, most: int) -> str:
    """`value` in at most so many characters, so that it squeezes no picture."""
    words = str(value)
    return words if len(words) <= most else words[: most - 1] + "…"


def told_apart(names: Iterable[object], most: int) -> list[str]:
    """Each name in at most so many characters, and different names still different.

    Names that would be cut to the same start show the places where they differ instead. Nothing
    may cut the result again, so give it no `text-overflow` in a stylesheet.
    """
    whole = [str(name) for name in names]
    shown = {name: shortened(name, most) for name in whole}
    if alike := _cut_alike(shown):
        differences = _differences(sorted(shown))
        shown |= {name: _excerpts(name, differences[name], most) for name in alike}
    # Names can differ in more places than there is room for.
    for number, name in enumerate(_cut_alike(shown), 1):
        suffix = f" #{number}"
        shown[name] = shortened(shown[name], most - len(suffix)) + suffix
    return [shown[name] for name in whole]


def _cut_alike(shown: dict[str, str]) -> list[str]:
    """The names that have been shortened to what another name also shows."""
    counts = Counter(shown.values())
    return [name for name, short in shown.items() if counts[short] > 1 and short != name]


def _differences(names: list[str]) -> dict[str, list[int]]:
    """For each of these sorted names, every place at which it first differs from another."""
    places: dict[str, list[int]] = {name: [] for name in names}
    groups = [names]
    while groups:
        if len(group := groups.pop()) > 1:
            place = len(commonprefix(group))  # noqa: RUF071
            for name in group:
                places[name].append(place)
            letter = itemgetter(slice(place, place + 1))
            groups += [list(part) for _, part in groupby(group, letter)]
    return places


def _excerpts(name: str, places: list[int], most: int) -> str:
    """The longest excerpts that fit, from the name's start and from around each of these places."""
    for width in range(most, 1, -1):
        kept, end = "", 0
        for place in (0, *places):
            start, stop = _around(name, place, width)
            kept += f"…{name[start:stop]}" if start > end else name[end:stop]
            end = max(end, stop)
        if end < len(name):
            kept += "…"
        if len(kept) <= most:
            return kept
    return shortened(name, most)


def _around(name: str, place: int, width: int) -> tuple[int, int]:
    """The ends of at most so many characters around a place, in whole words where possible."""
    start = max(min(place - width // 2, len(name) - width), 0)
    stop = start + width
    if start:
        start = name.find(" ", start - 1, place) + 1 or start
    if stop < len(name) and (space := name.rfind(" ", place + 1, stop + 1)) > 0:
        stop = space
    return start, stop
