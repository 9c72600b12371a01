"""KNN Explorer's navigation and routes."""

from pathlib import Path

import streamlit as st

from pages.shared.server import routes, shell

PAGES = Path(__file__).parent / "pages"


def main() -> None:
    st.set_page_config(page_icon=str(PAGES / "shared/server/icon.svg"), layout="wide")
    pages = [
        st.Page(PAGES / "playground/page.py", title="Playground", default=True),
        st.Page(PAGES / "lesson/page.py", title="Lesson", url_path="lesson"),
        st.Page(PAGES / "your_data/page.py", title="Your data", url_path="data"),
        st.Page(PAGES / "scaling/page.py", title="Scaling", url_path="scaling"),
        st.Page(PAGES / "choosing_k/page.py", title="Choosing k", url_path="choosing-k"),
        st.Page(PAGES / "dimensions/page.py", title="Dimensions", url_path="dimensions"),
        st.Page(PAGES / "images/page.py", title="Images", url_path="images"),
        st.Page(PAGES / "kd_tree/page.py", title="KD-tree", url_path="kd-tree"),
    ]
    shell.run(st.navigation(pages, position="top"))


app = st.App(main, routes=routes.ROUTES, middleware=routes.MIDDLEWARE, lifespan=routes.lifespan)
