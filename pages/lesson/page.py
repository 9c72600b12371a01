"""The lesson: a course in chapters. Only the open chapter is computed and drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.lesson import (
    accuracy,
    choosing,
    code,
    folds,
    layout,
    method,
    misleading,
    mistakes,
    opening,
    quiz,
    terms,
    units,
)
from pages.lesson.questions import categories, rare_class, vector_search
from pages.lesson.theory import bias_variance, cells, images, line, linear, more_data
from pages.shared.figures import live
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame


@dataclass(frozen=True)
class Chapter:
    label: str
    parts: tuple[Callable[[], None], ...]


# Links store a chapter's key, so only its label may change. No chapter uses a term of a later one.
CHAPTERS = {
    "Penguins": Chapter("The idea", (opening.show, code.ten_lines)),
    "Scaling": Chapter("Units and scaling", (units.show,)),
    "The method": Chapter(
        "Distances and votes",
        (method.summary, method.distances, method.worked_example, method.weights, method.ties),
    ),
    "What the model is": Chapter("What the model is", (cells.show, line.show)),
    "Cross-validation": Chapter("Cross-validation", (accuracy.show, folds.show)),
    "Why k matters": Chapter(
        "Why k matters", (choosing.overfitting, bias_variance.show, more_data.show, linear.show)
    ),
    "What near means": Chapter(
        "When distance fails", (misleading.scaling, misleading.dimensions, images.show)
    ),
    "Three questions": Chapter(
        "More topics", (categories.show, rare_class.show, vector_search.show)
    ),
    "Three mistakes": Chapter(
        "Three mistakes", (mistakes.not_scaling, mistakes.choosing_on_test_rows, mistakes.no_index)
    ),
    "Five problems": Chapter(
        "Exercises", (quiz.classify, quiz.measure, quiz.weigh, quiz.memorise, quiz.regress)
    ),
    "Glossary": Chapter("Glossary", (terms.show,)),
}
QUESTION = "How does k-nearest neighbours (KNN) work?"

frame.plain_header("Lesson", QUESTION, dataset=False)
chosen = Setting("lesson-chapter", "")
with st.container(key="knn-chapters"):
    key = controls.tab(chosen, {key: chapter.label for key, chapter in CHAPTERS.items()})
live.element("bookmark", "lesson/bookmark.js", {"chapter": key}, css=layout.CSS)

for part in CHAPTERS[key].parts:
    part()
    st.space("small")

keys = list(CHAPTERS)
if key != keys[-1]:
    following = keys[keys.index(key) + 1]
    label = f"Next chapter: {CHAPTERS[following].label}"
    controls.button(label, partial(chosen.set, following))
