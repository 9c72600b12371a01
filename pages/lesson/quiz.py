"""Five problems: guess first, then see the working."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from knn_core import KNNClassifier, Model, distance
from knn_core.experiments.classic import classic_experiment
from knn_core.support.wording import figures, listed
from pages.lesson import layout, pictures, problems
from pages.lesson.pictures import Vote, listing, written
from pages.lesson.problems import MAJORITY, WEIGHTED
from pages.shared.figures import html
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place
from pages.shared.session.settings import Setting

LISTINGS = Path(__file__).parent / "listings"


class Problem:
    """One problem's state: which numbers it has, the guess, and whether the answer is shown."""

    def __init__(self, number: int, title: str, redrawn: bool = False) -> None:
        self.name, self.redrawn = f"problem-{number}", redrawn
        self.draw = Setting(f"{self.name}-draw", 0, lambda draw: abs(int(draw)))
        self.guess = Setting(f"{self.name}-guess", "")
        self.revealed = Setting(f"{self.name}-revealed", False)
        st.subheader(f"{number}. {title}", anchor=False)

    def ask(self, right: str, options: Sequence[str] = ()) -> bool:
        """Take a guess, typed if there are no options, and say whether to show the working."""

        def content() -> html.Content:
            guess, revealed = self.guess.get(), self.revealed.get()
            off: Any = {"disabled": "" if revealed else None}
            choices = [
                html.button(each, sends=["guess", each], aria_pressed=each == guess, **off)
                for each in options
            ]
            typed: Any = {
                "inputmode": "decimal",
                "size": 6,
                "maxlength": 20,
                "aria_label": "Your guess",
            }
            field = html.tag("input", value=guess, data_sends='"guess"', **typed, **off)
            row = [
                html.tag("span", "Your guess:"),
                choices or field,
                html.button("Try again" if revealed else "Reveal", sends=["reveal", not revealed]),
                html.button("New numbers", sends=["redraw", None]) if self.redrawn else None,
                html.tag("strong", _verdict(guess, right) if revealed else "", role="status"),
            ]
            return html.tag(
                "div", row, style="display:flex;flex-wrap:wrap;gap:8px;align-items:center"
            )

        html.show(self.name, content, on_click=self._act)
        return self.revealed.get()

    def _act(self, sent: Any) -> None:
        action, value = sent
        if action == "guess":
            self.guess.set(str(value)[:20])
        elif action == "reveal" and value:
            self.revealed.set(True)
        else:
            self.guess.set(None)
            self.revealed.set(None)
            if action == "redraw":
                self.draw.set(int(np.random.default_rng().integers(1, 2**31)))


def _verdict(guess: str, right: str) -> str:
    try:
        same = float(guess.replace(",", ".")) == float(right)
    except ValueError:
        same = guess == right
    return f"Right: {right}." if same else f"{'Not quite. ' * bool(guess)}The answer is {right}."


def _points(drawing: Drawing) -> str:
    return listed((f"{written(row[:2])} {row[2]}" for row in drawing.table.to_numpy()), 6)


def _vote(name: str, drawing: Drawing, query: Place, model: Model) -> Vote:
    return Vote(name, lambda: drawing, query, lambda: model, movable=False)


def _show_working(vote: Vote, said: str = "") -> None:
    words, picture = layout.columns()
    with words:
        if said:
            st.markdown(said)
        vote.show_working()
        vote.show_sentence()
        vote.playground_button()
    with picture:
        vote.show()


def classify() -> None:
    problem = Problem(1, "Classify a point", redrawn=True)
    drawing, query = jobs.cached(problems.to_classify, problem.draw.get())
    st.markdown(f"The points are {_points(drawing)}. With k = 3, what is **{written(query)}**?")
    vote = _vote("classify", drawing, query, MAJORITY)
    if problem.ask(vote.answer().prediction, "AB"):
        _show_working(vote)


def measure() -> None:
    problem = Problem(2, "Measure a distance", redrawn=True)
    a, b = problems.to_measure(problem.draw.get())
    st.markdown(f"What is the Euclidean distance from **{written(a)}** to **{written(b)}**?")
    answer = round(distance(a, b))
    if problem.ask(str(answer)):
        gaps = " + ".join(f"({q} − {p})²" for p, q in zip(a, b, strict=True))
        squares = " + ".join(str((q - p) ** 2) for p, q in zip(a, b, strict=True))
        st.markdown(f"√({gaps}) = √({squares}) = √{answer**2} = **{answer}**")


def weigh() -> None:
    problem = Problem(3, "Weight the vote", redrawn=True)
    drawing, query = jobs.cached(problems.to_overturn, problem.draw.get())
    st.markdown(
        "Write a function that takes the neighbours' distances and labels, and weights each vote "
        f"by 1/d². The points are {_points(drawing)}. With k = 3, what does it make of "
        f"**{written(query)}**?"
    )
    by_heads, vote = (_vote("weigh", drawing, query, model) for model in (MAJORITY, WEIGHTED))
    answer = vote.answer()
    if problem.ask(answer.prediction, "AB"):
        listing(LISTINGS / "weighted_vote.py")
        totals = " against ".join(f"{c} {figures(total, 3)}" for c, total in answer.totals.items())
        _show_working(
            vote,
            f"By heads, {by_heads.answer().prediction} wins. By weight it is {totals}, so one "
            "close neighbour overturns the majority.",
        )


def memorise() -> None:
    problem, spoilt = Problem(4, "A perfect score"), jobs.cached(problems.with_contradiction)
    st.markdown(
        f"With k = 1, the worked example scores {jobs.cached(_score, problems.WORKED)} on its own "
        "five points. Why? Now add (1, 1) a second time, labelled B. What does it score on the six?"
    )
    if problem.ask(jobs.cached(_score, spoilt), [f"{n / 6:.0%}" for n in range(3, 7)]):
        _show_working(
            _vote("memorise", spoilt, (1.0, 1.0), Model(k=1)),
            "Each training point is its own nearest neighbour, at distance 0, so k = 1 hands back "
            "the label that it was given. That is memory, and says nothing about new points.\n\n"
            "Two copies with different labels ask the same question and get the same answer, so "
            "one of them must be wrong.",
        )


def _score(drawing: Drawing) -> str:
    rows = drawing.points, drawing.numbers
    return f"{KNNClassifier(1).fit(*rows).score(*rows):.0%}"


def regress() -> None:
    problem = Problem(5, "From classes to numbers")
    wine, diabetes = (
        jobs.cached(classic_experiment, pictures.study(name)) for name in ("wine", "diabetes")
    )
    st.markdown(
        f"This program chooses k = {wine.curve.best_k} for the wine data, and has a test accuracy "
        f"of {wine.final:.3f}. Turn it into a regression on scikit-learn's diabetes data. Roughly "
        "what R² will it get, where 1 is perfect and 0 is no better than the mean?"
    )
    listing(LISTINGS / "wine.py")
    options = [0.0, 0.3, 0.6, 0.9]
    closest = min(options, key=lambda option: abs(option - diabetes.final))
    if problem.ask(f"about {closest:g}", [f"about {option:g}" for option in options]):
        st.markdown(
            "Load the other data, average instead of voting, and drop `stratify`, since there are "
            "no classes to keep in proportion."
        )
        listing(LISTINGS / "diabetes.py")
        st.markdown(f"It prints **k = {diabetes.curve.best_k}, test R² {diabetes.final:.3f}**.")
