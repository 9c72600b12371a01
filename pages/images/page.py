"""Images: draw a digit, see its neighbours, and see how a shift changes the prediction."""

import streamlit as st

from knn_core.experiments.images import MOST_K, by_pixels, digits
from knn_core.support.wording import formatted
from pages.images import differences, neighbours, pad, shifting
from pages.images.search import COMPARED, LEARNED, PIXELS, DigitSearch, learning
from pages.shared.figures import html
from pages.shared.figures.slider import k_slider
from pages.shared.session import jobs
from pages.shared.widgets import controls, frame, prose

with frame.header("Images", "How does KNN recognise a handwritten digit?", dataset=False):
    compared = controls.choose(
        "Compare by",
        COMPARED,
        {PIXELS: "Compare pixels", LEARNED: "Use a neural network"},
        widget=st.segmented_control,
        label_visibility="collapsed",
    )

pixels = jobs.result("Loading the digits", by_pixels)

introduction, result = st.columns([6, 5], gap="medium")
with introduction:
    features = "Each pixel is one feature."
    if compared == LEARNED:
        features = "A neural network turns the pixels into learned features."
    prose.paragraph(
        f"The training data is {len(digits()[0].labels):,} images of handwritten digits, from 0 to "
        f"9. Each image has 8 × 8 pixels. {features}"
    )

with frame.pinned():
    left, middle, right = st.columns([3, 3, 5], gap="medium")
    with left:
        k = k_slider(MOST_K, f"this page shows only {MOST_K} neighbours")
    with middle:
        pad.SHIFT.show(lambda shift: f"Moved: {formatted(shift, '.2f')}")
    search = DigitSearch(pixels, compared, k)
    with right:
        neighbours.show_vote(search)
with result:
    html.lead(search.sentence)
    if compared == LEARNED:
        html.progress(learning())

with frame.main_figure():
    left, middle, right = st.columns([3, 3, 5], gap="medium")
    with left:
        pad.show(about=search.about, prediction=search.prediction)
    with middle:
        pad.show_seen(about=search.about, prediction=search.prediction)
    with right:
        neighbours.show(search)

differences.show(search)
shifting.show(search)
