"""The lesson: the method step by step, three common mistakes, and five problems."""

import streamlit as st

from pages.lesson import pictures, quiz, steps

st.title("Lesson", anchor=False)
method, mistakes, problems = st.tabs(
    ["The method", "Three mistakes", "Five problems"], key="lesson-tab", on_change="rerun"
)

if method.open:
    with method:
        steps.idea()
        steps.distances()
        steps.worked_example()
        steps.choosing_k()
        steps.weights()
        steps.scaling()
        steps.dimensions()
        st.subheader("All of it, in NumPy", anchor=False)
        st.markdown("Measure, sort, count. Everything else in this app is speed and care.")
        pictures.listing("from_scratch")

if mistakes.open:
    with mistakes:
        steps.not_scaling()
        steps.peeking()
        steps.no_index()

if problems.open:
    with problems:
        quiz.classify()
        quiz.measure()
        quiz.weigh()
        quiz.memorise()
        quiz.regress()
