"""Running a laboratory's page without a browser, on any table."""

import re
import time

from streamlit.testing.v1 import AppTest

from tests.conftest import ROOT

SCRIPT = """
import runpy
import streamlit as st
from knn_core import InputError
from knn_core.datasets import Plan
from pages.shared.session import data, workspace as state

if "file" in st.session_state:
    data.load_file("table.csv", st.session_state.pop("file"))
    table = data.uploaded().table
    data.use_plan(Plan.of(table, table.columns[-1]))
if "builtin" in st.session_state:
    data.use_builtin(st.session_state.pop("builtin"))
state.set_model(**st.session_state.pop("settings", {}))
try:
    runpy.run_path(st.session_state.page)
except InputError as error:
    st.warning(str(error))
"""


def open_page(name, data="wine", **state):
    """`data` is a built-in dataset's name or a DataFrame, target last. `settings` are `Model`'s."""
    app = AppTest.from_string(SCRIPT, default_timeout=120)
    source = (
        {"builtin": data} if isinstance(data, str) else {"file": data.to_csv(index=False).encode()}
    )
    return turn_to(app, name, **source, **state)


def turn_to(app, name, **state):
    return finish(app, page=str(ROOT / "pages" / name / "page.py"), **state)


def finish(app, **state):
    """Run the page, with these values in its session, until nothing is left to fill in."""
    while True:
        for key, value in state.items():
            app.session_state[key] = value
        state = {
            key: value
            for key, value in state.items()
            if key.startswith("knn_") or key.endswith("-tab")
        }
        app.run()
        assert not app.exception, app.exception
        if not app.get("progress"):
            return app
        time.sleep(0.1)


def said(app):
    """All the page's words and numbers, without their Markdown."""
    parts = (app.subheader, app.warning, app.info, app.markdown, app.caption)
    words = [element.value for elements in parts for element in elements]
    words += [f"{metric.label} {metric.value} {metric.delta}" for metric in app.metric]
    return re.sub(r"\\(.)|\*\*|:red\[\]", lambda found: found[1] or "", " ".join(words))
