"""Keep users' text literal wherever it would be interpreted.

Select boxes, `st.dataframe` and `st.text` need none of this. Widget labels, radio and segmented
options, captions, alerts and `st.table` are Markdown.
"""

import html
import re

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


def shortened(value: object, most: int) -> str:
    """`value` in at most so many characters, so that it squeezes no picture."""
    words = str(value)
    return words if len(words) <= most else words[: most - 1] + "…"
