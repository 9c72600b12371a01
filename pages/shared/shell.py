"""What happens around every page."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from knn_core import InputError
from pages.shared import text


def run(page: StreamlitPage) -> None:
    st.set_page_config(page_title=f"{page.title} · KNN Explorer")
    try:
        page.run()
    except InputError as error:
        st.warning(text.markdown(error))
