"""The method: a summary, distance metrics, a worked example, weights and ties."""

from dataclasses import replace
from functools import partial

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from knn_core import Model
from knn_core.distance import METRICS
from knn_core.support.wording import as_given
from pages.lesson import code, layout
from pages.lesson.alone import Companion
from pages.lesson.pictures import Vote, written
from pages.lesson.problems import WORKED
from pages.shared.figures import html, marks, plane
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.session import jobs
from pages.shared.session.canvas import OPENING
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls, prose

MOONS = jobs.publish(OPENING.drawing)
# From (5, 3.5), each of the three metrics has a different nearest point.
THREE = jobs.publish(Drawing(np.array([(7, 4.5), (2.5, 3.5), (6.8, 1.7)]), np.arange(3.0)))
METRIC_RULES = {
    "euclidean": "**Euclidean distance** is the length of the straight line between two points.",
    "manhattan": "**Manhattan distance** makes each difference positive, and then adds them.",
    "chebyshev": "**Chebyshev distance** makes each difference positive, and then takes the "
    "largest.",
}
METRIC, WEIGHTS = Setting("lesson-metric", ""), Setting("lesson-weights", "")
WORKED_K = Slider("k", Setting("lesson-worked-k", 3), 1, len(WORKED), 1)
TIES_K = Slider("k", Setting("lesson-ties-k", 1), 1, len(WORKED), 1)
WEIGHTS_K = Slider("k", Setting("lesson-weights-k", 3), 1, len(WORKED), 1)


def summary() -> None:
    picture, words = layout.step(
        "The same method works for any data",
        "Here the features are called x and y, and the classes are called A and B. **Drag the "
        "query**, marked “?”, and change k.",
        main=True,
    )
    with picture:
        k = k_slider(25, "this figure stops at 25")
        vote = Vote(
            "idea", "A query among two classes", lambda: MOONS, OPENING.query, lambda: Model(k())
        )
        # With this height, all of it is on a projector's first screen.
        vote.show("Example points", k, result="lead", height=350)
    with words:
        html.lead(vote.sentence)
        prose.paragraph(
            "The known points are called **training points**. To train KNN, we only store them. "
            "The stored points and the value of k are together called the **model**.\n\n"
            "KNN calculates nothing until we give it a query. For this reason, it is called a "
            "**lazy learner**."
        )
        if replace(current_model(k=1), scaling=Model().scaling) != Model(1):
            prose.caption(
                "The lesson does not use the model settings that you chose on other pages. It does "
                "not change them, except for k."
            )
        vote.playground_button()


def distances() -> None:
    picture, words = layout.step(
        "Other ways to measure distance",
        "The dashed lines show the difference in x and the difference in y. A **distance metric** "
        "is a rule that turns these differences into one distance. Here k = 1, and each class has "
        "only one point. Choose each metric, and see which point is nearest.",
    )

    def model() -> Model:
        return Model(1, metric)

    vote = Vote(
        "distance", "The nearest of three points", lambda: THREE, (5.0, 3.5), model, by_hand=True
    )

    def differences(row: int) -> list[str]:
        return [as_given(size) for size in np.abs(THREE.points[row] - vote.query()).round(9)]

    def calculation() -> html.Node:
        ranked = plane.explain(THREE, vote.query(), Model(len(THREE), metric))
        formula = METRICS[metric].formula.replace("({})", "{}")
        rows = [
            [
                [vote.label(row), " ", written(THREE.points[row])],
                formula.format(*differences(row)),
                d,
            ]
            for row, d in zip(ranked.rows, map("{:.3f}".format, ranked.distances), strict=True)
        ]
        heads = "Point", f"Calculation from {written(vote.query())}", "Distance"
        return html.table("The distance to each point", heads, rows)

    def difference_lines() -> list[marks.Mark]:
        row, (x, y) = vote.answer().rows[0], vote.query()
        (to_x, to_y), (across, up) = THREE.points[row], differences(row)
        inside, aside = (0, 10 if to_y >= y else -10), (18 if to_x >= x else -18, 0)
        return [
            marks.path([(x, y), (to_x, y), (to_x, to_y)], dash=True),
            marks.text([((x + to_x) / 2, y)], [across], bold=True, size=16, shift=inside),
            marks.text([(to_x, (y + to_y) / 2)], [up], bold=True, size=16, shift=aside),
        ]

    with picture:
        metric = layout.choose(
            "Distance", METRIC, {name: name.capitalize() for name in METRIC_RULES}
        )
        vote.show("Three example points", METRIC, over=difference_lines)
    with words:
        prose.paragraph("\n".join(f"- {rule}" for rule in METRIC_RULES.values()))
        prose.paragraph(
            f"Every position on the edge of the {METRICS[metric].shape} has the same distance "
            "from the query."
        )
        html.show("distance-working", calculation)
        vote.show_sentence()
        vote.playground_button()


def worked_example() -> None:
    picture, words = layout.step(
        "A worked example",
        "The table shows a complete calculation. It gives the Euclidean distance from the query to "
        "each point, from the smallest to the largest. The first k points vote. Check one distance "
        "by hand.",
    )
    vote = Vote(
        "worked",
        "A vote among five points",
        lambda: WORKED,
        (3.0, 3.0),
        lambda: Model(WORKED_K()),
        by_hand=True,
    )
    with picture:
        WORKED_K.show()
    _show_calculation(vote, picture, words, WORKED_K)


def weights() -> None:
    picture, words = layout.step(
        "Give nearer neighbours a larger vote",
        "In a **weighted vote**, the votes have different sizes, which are called weights. A "
        "neighbour at distance d has the weight 1/d or 1/d². So at distance 2, the weight is 1/2 "
        "with the first rule, and only 1/4 with the second. The class with the largest total "
        "wins. **Choose 1/d²**, and compare.",
    )
    with picture, layout.row():
        weighting = layout.choose("Weights", WEIGHTS, controls.CHOICES["weights"][1])
        WEIGHTS_K.show()

    def model() -> Model:
        return Model(WEIGHTS_K(), weights=weighting)

    vote = Vote("weights", "A vote with weights", lambda: WORKED, (2.5, 3.5), model, by_hand=True)

    def totals() -> html.Node:
        rows = []
        for name, label in controls.CHOICES["weights"][1].items():
            found = replace(vote, model=partial(Model, WEIGHTS_K(), weights=name)).answer()
            sums = (f"{found.totals.get(one, 0):.3g}" for one in "AB")
            rows.append([label, *sums, found.prediction])
        heads = "Weights", "Total for A", "Total for B", "Prediction"
        return html.table("The vote with each kind of weight", heads, rows)

    with words:
        html.show("weights-totals", totals)
    _show_calculation(vote, picture, words, WEIGHTS, WEIGHTS_K)


def ties() -> None:
    picture, words = layout.step(
        "Two kinds of tie",
        "A **tie** means that two numbers are equal. Two distances can be equal, and two classes "
        "can have the same number of votes. KNN needs a rule for each case.",
    )
    vote = Vote(
        "ties",
        "A vote that can tie",
        lambda: WORKED,
        (3.0, 3.0),
        lambda: Model(TIES_K()),
        by_hand=True,
    )
    with picture:
        TIES_K.show()
    with words:
        prose.paragraph(
            "**Equal distances.** At k = 1, two points are equally near to (3, 3). This app gives "
            "each point half a vote, and marks it with a dashed ring. Many other programs take "
            "only one of the two points.\n\n"
            "**Equal votes.** This app predicts the class that is first in alphabetical order."
        )
    _show_calculation(vote, picture, words, TIES_K)
    code.full_program()


def _show_calculation(
    vote: Vote, picture: DeltaGenerator, words: DeltaGenerator, *controls: Companion
) -> None:
    with picture:
        vote.show("Five example points", *controls)
    with words:
        vote.show_working()
        vote.show_sentence()
        vote.playground_button()
