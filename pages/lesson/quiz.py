"""Five problems. The reader answers first, and then sees the solution."""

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
from pages.shared.widgets import controls, prose

LISTINGS = Path(__file__).parent / "listings"
TITLES = {
    "classify": "Classify a point",
    "weigh": "Use a weighted vote",
    "memorise": "Two classes at the same position",
}
RENTS = {30: 400, 40: 500, 50: 540, 60: 700, 90: 1100}  # the rent for each area


class Problem:
    """One problem's state: its numbers, the reader's answer, and whether the solution is shown."""

    def __init__(self, key: int | str, title: str, redrawn: bool = False) -> None:
        self.name, self.redrawn = f"problem-{key}", redrawn
        self.draw = Setting(f"{self.name}-draw", 0, lambda draw: abs(int(draw)))
        self.guess = Setting(f"{self.name}-guess", "")
        self.revealed = Setting(f"{self.name}-revealed", False)
        st.header(title, anchor=False)

    def ask(self, correct: str, options: Sequence[str] = ()) -> bool:
        """Take an answer, typed if there are no options. Return whether to show the solution."""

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
                "aria_label": "Your answer",
            }
            field = html.tag("input", value=guess, data_sends='"guess"', **typed, **off)
            row = [
                html.tag("span", "Your answer:"),
                choices or field,
                html.button(
                    "Try again" if revealed else "Check the answer", sends=["reveal", not revealed]
                ),
                html.button("New numbers", sends=["redraw", None]) if self.redrawn else None,
                html.tag("strong", _feedback(guess, correct) if revealed else "", role="status"),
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


def _feedback(guess: str, correct: str) -> str:
    if not guess:
        return f"The answer is {correct}."
    try:
        same = float(guess.replace(",", ".")) == float(correct)
    except ValueError:
        same = guess == correct
    if same:
        return f"Correct: {correct}."
    return f"That is not correct. The answer is {correct}."


def _points(drawing: Drawing) -> str:
    """The training points as a Markdown list, with one line for each class."""
    lines = [
        f"- Class {label}: {listed(map(written, drawing.points[drawing.numbers == number]))}"
        for number, label in enumerate(drawing.labels)
        if number in drawing.numbers
    ]
    return "\n".join(["The training points are:", "", *lines])


def _vote(name: str, drawing: Drawing, query: Place, model: Model) -> Vote:
    return Vote(name, TITLES[name], lambda: drawing, query, lambda: model, movable=False)


def _show_solution(vote: Vote, explanation: str = "") -> None:
    picture, words = layout.columns()
    with words:
        if explanation:
            prose.paragraph(explanation)
        vote.show_working()
        vote.show_sentence()
        vote.playground_button()
    with picture:
        vote.show("Example points")


def classify() -> None:
    problem = Problem(1, "1. Classify a point", redrawn=True)
    drawing, query = jobs.cached(problems.to_classify, problem.draw.get())
    prose.paragraph(
        f"{_points(drawing)}\n\nUse k = 3 and Euclidean distance. Which class does KNN predict for "
        f"the query **{written(query)}**?"
    )
    vote = _vote("classify", drawing, query, MAJORITY)
    if problem.ask(vote.answer().prediction, "AB"):
        _show_solution(vote)


def measure() -> None:
    problem = Problem(2, "2. Compute a distance", redrawn=True)
    a, b = problems.to_measure(problem.draw.get())
    prose.paragraph(
        f"What is the Euclidean distance from **{written(a)}** to **{written(b)}**? These points "
        "have three features, so square three differences, add them, and take the square root. "
        "Type a number."
    )
    answer = round(distance(a, b))
    if problem.ask(str(answer)):
        differences = " + ".join(f"({q} − {p})²" for p, q in zip(a, b, strict=True))
        squares = " + ".join(str((q - p) ** 2) for p, q in zip(a, b, strict=True))
        prose.paragraph(
            "Square the difference in each feature. Add the squares, and take the square root."
            f"\n\n√({differences}) = √({squares}) = √{answer**2} = **{answer}**"
        )


def weigh() -> None:
    problem = Problem(3, "3. Use a weighted vote", redrawn=True)
    drawing, query = jobs.cached(problems.to_overturn, problem.draw.get())
    prose.paragraph(
        f"{_points(drawing)}\n\nUse k = 3. Give each neighbour the weight 1/d², where d is its "
        "Euclidean distance from the query. Which class does the weighted vote predict for the "
        f"query **{written(query)}**?"
    )
    unweighted, vote = (_vote("weigh", drawing, query, model) for model in (MAJORITY, WEIGHTED))
    answer = vote.answer()
    if problem.ask(answer.prediction, "AB"):
        totals = listed(f"{figures(total, 3)} for {name}" for name, total in answer.totals.items())
        _show_solution(
            vote,
            f"Two of the three neighbours have class {unweighted.answer().prediction}. But the "
            f"total weight is {totals}. So one very near neighbour can win against two far ones.",
        )
        prose.paragraph("This function computes the same vote in Python.")
        listing(LISTINGS / "weighted_vote.py")


def memorise() -> None:
    problem = Problem(4, "4. Find the training accuracy")
    drawing = jobs.cached(problems.with_contradiction)
    prose.paragraph(
        f"{_points(drawing)}\n\n"
        "The point (1, 1) appears twice, once in each class. At that position, each copy gets "
        "half a vote. When the votes tie, this app predicts the class that is first in the "
        "alphabet. What is the training accuracy at k = 1?"
    )
    options = [f"{correct / 6:.0%}" for correct in range(3, 7)]
    if problem.ask(jobs.cached(_training_accuracy, drawing), options):
        _show_solution(
            _vote("memorise", drawing, (1.0, 1.0), Model(k=1)),
            "Each training point is its own nearest neighbour, at distance 0. So k = 1 normally "
            "predicts every training point correctly. This tells us nothing about new points.\n\n"
            "The two copies of (1, 1) get the same prediction, but they have different classes. "
            "So one of them is wrong, and 5 of the 6 predictions are correct. The stripes in "
            "the figure mark where the vote is tied.",
        )


def _training_accuracy(drawing: Drawing) -> str:
    rows = drawing.points, drawing.numbers
    return f"{KNNClassifier(1).fit(*rows).score(*rows):.0%}"


def regress() -> None:
    problem = Problem("rent", "5. Predict a number")
    area, k = 48, 3
    homes = "\n".join(f"- {size} m²: rent {rent}" for size, rent in RENTS.items())
    prose.paragraph(
        "We know the area and the rent of five homes:\n\n"
        f"{homes}\n\n"
        f"Use k = {k} and equal vote weights. What rent does KNN predict for a home of **{area} "
        "m²**? Calculate it, and type the number."
    )
    nearest = sorted(RENTS, key=lambda size: abs(size - area))[:k]
    answer = f"{np.mean([RENTS[size] for size in nearest]):g}"
    if problem.ask(answer):
        rents = " + ".join(str(RENTS[size]) for size in nearest)
        prose.paragraph(
            f"The nearest areas are {listed(map(str, nearest))} m². KNN predicts the mean of their "
            f"rents: ({rents}) / {k} = **{answer}**."
        )
    # A link that shows the solution opens the section.
    is_open = Setting("problem-5-shown", Setting("problem-5-revealed", False).get())
    if box := controls.section("Optional: a problem for Python programmers", is_open):
        with box:
            _change_program()


def _change_program() -> None:
    problem = Problem(5, "Change a program to regression")
    wine, diabetes = (
        jobs.cached(classic_experiment, pictures.study(name)) for name in ("wine", "diabetes")
    )
    prose.paragraph(
        "This program uses the library scikit-learn, which the lesson does not teach. Install "
        "it with `pip install scikit-learn`. The program classifies wines. It tries only "
        f"eight values of k, and chooses k = {wine.curve.best_k}. Its test accuracy is "
        f"{wine.final:.3f}."
    )
    listing(LISTINGS / "wine.py")
    prose.paragraph(
        "Copy the program into a file, make three changes, and run it.\n\n"
        "1. Replace `load_wine` by `load_diabetes`. Its target is a number that measures an "
        "illness.\n\n"
        "2. Replace `KNeighborsClassifier` by `KNeighborsRegressor`.\n\n"
        "3. Remove the line `stratify=y`, because a regression has no classes.\n\n"
        "The score is now R², and its best possible value is 1. Which value is nearest to "
        "your score?"
    )
    options = [0.0, 0.3, 0.6, 0.9]
    closest = min(options, key=lambda option: abs(option - diabetes.final))
    if problem.ask(f"about {closest:g}", [f"about {option:g}" for option in options]):
        listing(LISTINGS / "diabetes.py")
        prose.paragraph(
            f"The program prints **k = {diabetes.curve.best_k}, test R² {diabetes.final:.3f}**."
        )
