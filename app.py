"""KNN Explorer's navigation and routes."""

from pathlib import Path

import streamlit as st

from pages.shared.server import routes, shell
from pages.shared.session.navigation import PAGES

FOLDER = Path(__file__).parent / "pages"


def main() -> None:
    st.set_page_config(page_icon=str(FOLDER / "shared/server/icon.svg"), layout="wide")
    st.logo(FOLDER / "shared/server/logo.svg", size="large")
    pages = [
        st.Page(FOLDER / name / "page.py", title=title, url_path=path or None, default=not path)
        for name, (title, path) in PAGES.items()
    ]
    shell.run(st.navigation(pages, position="top"))


app = st.App(main, routes=routes.ROUTES, middleware=routes.MIDDLEWARE, lifespan=routes.lifespan)
