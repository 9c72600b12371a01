"""Images: draw a digit, see its neighbours, and slide it sideways until pixels fail."""

import streamlit as st

from knn_core.experiments.images import MOST_K, by_pixels
from pages.images import gaps, neighbours, pad, shifting
from pages.images.search import COMPARED, LEARNED, PIXELS, Search
from pages.shared.figures import html
from pages.shared.figures.slider import k_slider
from pages.shared.session import jobs
from pages.shared.widgets import controls, frame

with frame.header("Images", dataset=False):
    compared = controls.choose(
        "Compare by",
        COMPARED,
        {name: f"By {name.lower()}" for name in (PIXELS, LEARNED)},
        widget=st.segmented_control,
        label_visibility="collapsed",
    )

pixels = jobs.result("Reading the digits", by_pixels)

left, right = st.columns(2)
with left:
    k = k_slider(MOST_K, f"this page shows {MOST_K} neighbours")
with right:
    pad.SHIFT.show(lambda shift: f"Shift = {shift:.2f} px".replace("-", "−"))
search = Search(pixels, compared, k)
html.lead(search.sentence)

drawn, seen, found = st.columns([3, 3, 5], gap="medium")
with drawn:
    pad.show()
with seen:
    pad.show_seen()
with found:
    neighbours.show(search)

left, right = st.columns(2, gap="large")
with left:
    gaps.show(search)
with right:
    shifting.show(search)
