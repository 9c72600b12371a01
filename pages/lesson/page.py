"""The lesson: one story in chapters. Only the open chapter is computed and drawn."""

from functools import partial

import streamlit as st

from pages.lesson import choosing, method, misleading, mistakes, quiz
from pages.lesson.theory import bias_variance, cells, images, line, more_data, rival
from pages.shared.figures import live
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame

CHAPTER = Setting("lesson-chapter", "")
STORY = {
    "The method": (
        method.idea,
        method.distances,
        method.worked_example,
        method.weights,
        method.source,
    ),
    "What the model is": (cells.show, line.show),
    "Why k matters": (choosing.overfitting, bias_variance.show, more_data.show, rival.show),
    "What near means": (misleading.scaling, misleading.dimensions, images.show),
    "Three mistakes": (mistakes.not_scaling, mistakes.peeking, mistakes.no_index),
    "Five problems": (quiz.classify, quiz.measure, quiz.weigh, quiz.memorise, quiz.regress),
}

with frame.header("Lesson", dataset=False):
    pass
chapters = list(STORY)
chapter = controls.tab(CHAPTER, chapters)
live.element("bookmark", "lesson/bookmark.js", {"chapter": chapter})

for step in STORY[chapter]:
    with st.container():
        step()
    st.space("small")

for following in chapters[chapters.index(chapter) + 1 :][:1]:
    controls.button(f"Next: {following}", partial(CHAPTER.set, following), type="primary")
