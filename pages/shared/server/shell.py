"""What happens around every page."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from knn_core import InputError
from pages.shared import glossary
from pages.shared.figures import live
from pages.shared.project import opening
from pages.shared.server import precompile
from pages.shared.session import memory, priority, uploads, visitors
from pages.shared.session.loading import NeedsTarget
from pages.shared.session.navigation import PAGES
from pages.shared.session.tracking import Reads
from pages.shared.session.workspace import Workspace
from pages.shared.widgets import shared_scene, target_picker, text


@priority.one_script_at_a_time()
def run(page: StreamlitPage) -> None:
    st.set_page_config(page_title=f"{page.title} · KNN Explorer")
    space = visitors.arrive()
    _turn_to(space, next(name for name, one in PAGES.items() if one.path == page.url_path))
    screen = space.screen
    before, screen.reads = dict(screen.elements), Reads()
    _join_tab(space.token)
    with st.container(key="knn-alerts"):
        precompile.wait_for("the decision maps")
        opening.open_waiting_project()
        uploads.read_waiting_file()
        uploads.read_file_in_use()
        with screen.reads.recording():
            shared_scene.notice()
        if space.lost:
            st.warning(
                "Your file is gone: the server was restarted, or this tab was closed or away for "
                "too long. Upload it again, or open its project, to go on with it."
            )
        if space.refused:
            st.error(text.markdown(f"{space.refused} Nothing was changed."))
            space.refused = ""
    with screen.reads.recording():
        try:
            with memory.within_budget("This page"):
                page.run()
        except NeedsTarget:
            target_picker.ask_for_one()
        except InputError as error:
            st.warning(text.markdown(error))
    screen.elements = {n: each for n, each in screen.elements.items() if each is not before.get(n)}
    screen.drawn = True
    visitors.forget_old_widgets()
    space.wake()


def _turn_to(space: Workspace, page: str) -> None:
    if space.screen.page == page:
        return
    with space.commanded():
        # An example is left with its page, unless the visitor has worked on it.
        shared = space.shared if space.in_scene else None
        if shared and not (shared.is_worked_on or space.state.question):
            space.close_scene()
        space.stop_jobs(lasting_too=False)
        space.lost &= not space.screen.drawn  # it has been said
        space.screen.page, space.screen.elements = page, {}
        space.begin_gesture()


def _join_tab(token: str) -> None:
    """Tell the tab its token, and which of its requests was the last to arrive.

    Streamlit can lose a request, so the tab repeats each until it is answered. Any request runs the
    page again. One from a tab that had another token also holds what it needs to resume.
    """

    def answer() -> None:
        request = st.session_state["knn-tab"].get("request")
        if isinstance(request, dict) and request.get("id") != st.session_state.get("answered"):
            if isinstance(kept := request.get("resume"), dict):
                visitors.resume(kept)
            st.session_state.answered = request.get("id")

    told = {"token": token, "answered": st.session_state.get("answered")}
    told["glossary"] = glossary.BY_ADDRESS
    live.mount("tab", "shared/figures/tab.js", told, on_request_change=answer)
