"""What happens around every page."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from knn_core import InputError
from pages.shared.figures import live
from pages.shared.server import precompile
from pages.shared.session import data, turns, visitors
from pages.shared.session.tracking import Reads
from pages.shared.widgets import text


@turns.in_turn()
def run(page: StreamlitPage) -> None:
    st.set_page_config(page_title=f"{page.title} · KNN Explorer")
    space = visitors.arrive()
    screen = space.screen
    if screen.path != page.url_path:
        space.stop_jobs(lasting_too=False)
        screen.path, screen.elements = page.url_path, {}
    before, screen.reads = dict(screen.elements), Reads()
    _join_tab(space.token)
    with st.container(key="knn-alerts"):
        precompile.wait_for("the neighbour search" if page.url_path else "the decision maps")
        data.read_waiting_file()
        if space.data.lost:
            st.warning(
                "Your file is gone: the server was restarted, or this tab was away for too long. "
                "Upload it again to go on with it."
            )
        if space.refused:
            st.error(text.markdown(f"{space.refused} Nothing was changed."))
            space.refused = ""
    with screen.reads.recording():
        try:
            page.run()
        except InputError as error:
            st.warning(text.markdown(error))
    screen.elements = {n: each for n, each in screen.elements.items() if each is not before.get(n)}
    visitors.forget_old_widgets()
    space.wake()


def _join_tab(token: str) -> None:
    """Tell the tab its token. One that already had another asks to resume."""

    def resume() -> None:
        if isinstance(kept := st.session_state["knn-tab"].get("resume"), dict):
            visitors.resume(kept)
            st.session_state.resumed = kept.get("asked")

    told = {"token": token, "resumed": st.session_state.get("resumed")}
    callbacks = {"on_resume_change": resume, "on_rerun_change": lambda: None}
    live.mount("tab", "shared/figures/tab.js", told, **callbacks)
