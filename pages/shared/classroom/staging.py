"""Runs a page's script with no Streamlit session, to get one figure and what belongs beside it.

Without a session, Streamlit's calls draw nothing. The live elements are still made, and they are
all that a stage shows.
"""

import logging
import runpy
from typing import Any

from knn_core.support.checks import InputError
from pages.shared.server import assets, precompile
from pages.shared.session import memory, priority
from pages.shared.session.screen import Element
from pages.shared.session.tracking import Reads
from pages.shared.session.workspace import Workspace

Entry = dict[str, Any]  # what the browser needs to mount an element, with its first frame

# These warn of each call that has no session, which is intended here.
for _name in ("scriptrunner_utils.script_run_context", "state.session_state_proxy"):
    logging.getLogger(f"streamlit.runtime.{_name}").disabled = True


@priority.one_script_at_a_time()
def staged_elements(space: Workspace, figure: str) -> dict[str, Element]:
    """That figure of the workspace's page (or the page's first), and then its companions."""
    screen = space.screen
    before, screen.elements, screen.reads = screen.elements, {}, Reads()
    try:
        with screen.reads.recording(), memory.within_budget("This figure"):
            precompile.wait_for("the decision maps")
            runpy.run_path(str(assets.PAGES / screen.page / "page.py"))
    finally:
        made, screen.elements = screen.elements, before
    exhibits = {name: element.exhibit for name, element in made.items() if element.exhibit}
    figure = figure or next(iter(exhibits), "")
    if figure not in exhibits:
        raise InputError("This scene's figure is not on its page, so it cannot be shown.")
    return {name: made[name] for name in (figure, *exhibits[figure].beside) if name in made}


def entry(name: str, element: Element) -> Entry:
    return {"name": name, **element.files, "frame": element.frame(whole=True)}
