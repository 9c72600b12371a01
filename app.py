"""KNN Explorer's navigation and routes."""

from pathlib import Path

import streamlit as st

from pages.shared import server, shell

PAGES = Path(__file__).parent / "pages"


def main() -> None:
    st.set_page_config(page_icon=str(PAGES / "shared/static/icon.svg"), layout="wide")
    pages = [
        st.Page(PAGES / "playground.py", title="Playground", default=True),
        st.Page(PAGES / "lesson.py", title="Lesson"),
        st.Page(PAGES / "data.py", title="Your data"),
        st.Page(PAGES / "scaling.py", title="Scaling"),
        st.Page(PAGES / "choosing_k.py", title="Choosing k", url_path="choosing-k"),
        st.Page(PAGES / "dimensions.py", title="Dimensions"),
        st.Page(PAGES / "kd_tree.py", title="KD-tree", url_path="kd-tree"),
    ]
    shell.run(st.navigation(pages, position="top"))


app = st.App(main, routes=server.ROUTES, middleware=server.MIDDLEWARE, lifespan=server.lifespan)
