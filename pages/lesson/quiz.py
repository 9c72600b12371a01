"""Five problems: guess first, then see the working."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from knn_core import KNNClassifier, Model, distance
from knn_core.support.wording import as_given, figures, listed
from pages.lesson import demonstrations, pictures, problems
from pages.lesson.problems import MAJORITY, WEIGHTED
from pages.shared.session.drawing import Drawing


class Problem:
    """One problem's place in the session: which numbers it has, and whether it is revealed."""

    def __init__(self, number: int, title: str, redrawn: bool = False) -> None:
        self.number, self.redrawn = number, redrawn
        self.state = st.session_state.setdefault(f"problem-{number}", {"draw": 0, "open": False})
        self.draw: int = self.state["draw"]
        if number > 1:
            st.space("small")
        st.subheader(f"{number}. {title}", anchor=False)

    def ask(self, widget: Callable[..., Any], right: object, *options: Any, **more: Any) -> bool:
        """Take a guess, and say whether the working should now be shown."""
        key, is_open = f"{self.number}-{self.draw}", self.state["open"]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            more |= {"key": f"guess-{key}", "disabled": is_open, "persist_state": "session"}
            guess = widget("Your guess", *options, **more)
            reveal = {"on_click": self.state.update, "kwargs": {"open": True}}
            st.button("Reveal", key=f"reveal-{self.number}", disabled=is_open, **reveal)
            if self.redrawn:
                st.button("New numbers", key=f"redraw-{self.number}", on_click=self._redraw)
        if is_open and guess == right:
            st.success(f"Right: {right}.")
        elif is_open:
            st.info(f"{'' if guess is None else 'Not quite. '}The answer is {right}.")
        return is_open

    def _redraw(self) -> None:
        self.state.update(draw=int(np.random.default_rng().integers(1, 2**31)), open=False)


def _place(coordinates: Any) -> str:
    return f"({', '.join(map(as_given, coordinates))})"


def _points(drawing: Drawing) -> str:
    return listed((f"{_place(row[:2])} {row[2]}" for row in drawing.table.to_numpy()), 6)


def classify() -> None:
    problem = Problem(1, "Classify a point", redrawn=True)
    drawing, query = problems.to_classify(problem.draw)
    st.markdown(f"The points are {_points(drawing)}. With k = 3, what is **{_place(query)}**?")
    answer = pictures.explained(drawing, query, MAJORITY)
    if problem.ask(st.segmented_control, answer.prediction, ["A", "B"]):
        words, picture = st.columns(2)
        with words:
            st.markdown(answer.sentence())
            st.table(pictures.working(drawing, query, MAJORITY), hide_index=True)
            pictures.to_playground(drawing, query, MAJORITY, "classify")
        with picture:
            pictures.show_vote(drawing, query, MAJORITY, "problem-1")


def measure() -> None:
    problem = Problem(2, "Measure a distance", redrawn=True)
    a, b = problems.to_measure(problem.draw)
    st.markdown(f"What is the Euclidean distance from **{_place(a)}** to **{_place(b)}**?")
    answer = round(distance(a, b))
    if problem.ask(st.number_input, answer, value=None, step=1.0, format="%g", width=160):
        gaps = " + ".join(f"({q} − {p})²" for p, q in zip(a, b, strict=True))
        squares = " + ".join(as_given(distance(p, q) ** 2) for p, q in zip(a, b, strict=True))
        st.markdown(f"√({gaps}) = √({squares}) = √{answer**2} = **{answer}**")


def weigh() -> None:
    problem = Problem(3, "Weight the vote", redrawn=True)
    drawing, query = problems.to_overturn(problem.draw)
    st.markdown(
        "Write a function that takes the neighbours' distances and labels, and weights each vote "
        f"by 1/d². The points are {_points(drawing)}. With k = 3, what does it make of "
        f"**{_place(query)}**?"
    )
    plain, answer = (pictures.explained(drawing, query, model) for model in (MAJORITY, WEIGHTED))
    if problem.ask(st.segmented_control, answer.prediction, ["A", "B"]):
        pictures.listing("weighted_vote")
        totals = " against ".join(f"{c} {figures(total)}" for c, total in answer.totals.items())
        st.markdown(
            f"By heads, {plain.prediction} wins. By weight it is {totals}, so one close neighbour "
            "overturns the majority."
        )
        st.table(pictures.working(drawing, query, WEIGHTED), hide_index=True)
        pictures.to_playground(drawing, query, WEIGHTED, "weigh")


def memorise() -> None:
    def score(drawing: Drawing) -> str:
        rows = drawing.points, drawing.numbers
        return f"{KNNClassifier(1).fit(*rows).score(*rows):.0%}"

    problem, spoilt = Problem(4, "A perfect score"), problems.with_contradiction()
    st.markdown(
        f"With k = 1, the worked example scores {score(problems.WORKED)} on its own five points. "
        "Why? Now add (1, 1) a second time, labelled B. What does it score on the six?"
    )
    if problem.ask(st.segmented_control, score(spoilt), [f"{n / 6:.0%}" for n in range(3, 7)]):
        tie = pictures.explained(spoilt, (1, 1), Model(k=1)).sentence("each copy")
        st.markdown(
            "Each training point is its own nearest neighbour, at distance 0, so k = 1 hands back "
            "the label that it was given. That is memory, and says nothing about new points.\n\n"
            "Two copies with different labels ask the same question and get the same answer, so "
            f"one of them must be wrong. {tie}"
        )
        pictures.to_playground(spoilt, (1, 1), Model(k=1), "memorise")


def regress() -> None:
    problem, wine = Problem(5, "From classes to numbers"), demonstrations.classic("wine")
    st.markdown(
        f"This program chooses k = {wine.curve.best_k} for the wine data, and has a test accuracy "
        f"of {wine.final:.3f}. Turn it into a regression on scikit-learn's diabetes data. Roughly "
        "what R² will it get, where 1 is perfect and 0 is no better than the mean?"
    )
    pictures.listing("wine")
    result = demonstrations.classic("diabetes")
    options = [0.0, 0.3, 0.6, 0.9]
    closest = min(options, key=lambda option: abs(option - result.final))
    if problem.ask(st.segmented_control, f"about {closest:g}", [f"about {o:g}" for o in options]):
        st.markdown(
            "Load the other data, average instead of voting, and drop `stratify`, since there are "
            "no classes to keep in proportion."
        )
        pictures.listing("diabetes")
        st.markdown(f"It prints **k = {result.curve.best_k}, test R² {result.final:.3f}**.")
