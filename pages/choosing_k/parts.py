"""The controls, sentences and figures of the laboratory for choosing k."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets import Dataset
from knn_core.experiments.classic import CLASSIC_KS
from knn_core.model import Model
from knn_core.scoring.cross_validation import Evaluation, score_test_rows
from knn_core.scoring.curves import KCurve
from knn_core.scoring.measures import MEASURES, measures_for
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.shared.figures import palette
from pages.shared.figures.chart import show_chart
from pages.shared.session import jobs
from pages.shared.session.study import FOLDS, USUAL_FOLDS, peeking_note, reveal_test, test_revealed
from pages.shared.session.workspace import CHOICES, set_model
from pages.shared.widgets import frame, text
from pages.shared.widgets.classic import COMPARED, MEASURE, WHICH_KS

# The time of a search grows with k, so a large table starts with fewer.
LARGEST_K, LARGEST_K_WHEN_LARGE, LARGE, FURTHEST_K = 300, 100, 5_000, 1_000
RIVALS: dict[str, dict[str, Any]] = {
    f"{label} {'distance' if name == 'metric' else 'weights'}": {name: value}
    for name in ("metric", "weights")
    for value, label in CHOICES[name][1].items()
}


@dataclass(frozen=True)
class Choices:
    measure: str
    searched: range  # every k that is computed
    ks: tuple[int, ...]  # those that are shown, and chosen from
    rivals: Mapping[str, Model]


def controls(dataset: Dataset, study: Study, model: Model) -> Choices:
    st.session_state.setdefault(FOLDS, USUAL_FOLDS)
    with st.container(horizontal=True):
        st.number_input("Folds", 2, 20, key=FOLDS, width=120, persist_state="session")
        measure = st.selectbox(
            "Measure",
            measures_for(study.target),
            format_func=lambda name: MEASURES[name].title,
            key=MEASURE.format(task=dataset.task),
            help="F1 is the mean of each class's F1." if study.target.is_classes else None,
            width=180,
            persist_state="session",
        )
        which = st.selectbox(
            "Values of k",
            ("Every", "Odd only", "Classic"),
            key=WHICH_KS,
            width=140,
            persist_state="session",
        )
        compared = st.multiselect(
            "Compare with",
            RIVALS,
            key=COMPARED,
            placeholder="Other distances and weights",
            width=420,
            persist_state="session",
        )
    largest = LARGEST_K if len(study.split.train) <= LARGE else LARGEST_K_WHEN_LARGE
    if st.session_state.get("further") == dataset.key:
        largest = FURTHEST_K
    searched = range(1, largest + 1)
    ks = {"Every": searched, "Odd only": searched[::2], "Classic": CLASSIC_KS}[which]
    rivals = {name: replace(model, **RIVALS[name]) for name in compared}
    return Choices(measure, searched, tuple(ks), rivals)


def sentence(name: str, curve: KCurve, baseline: float) -> str:
    shown, best = MEASURES[curve.measure], curve.best_k
    result = (
        f"On {text.markdown(name)}, cross-validation chooses k = {best}, with {shown.name} "
        f"{shown.text(curve.at(best))}"
    )
    if shown.sign * (curve.at(best) - baseline) <= 1e-9 * abs(baseline):
        return f"{result}: no better than the {shown.text(baseline)} for ignoring the features."
    ends = [f"{shown.text(curve.at(k))} at k = {k}" for k in sorted({*curve.ks[[0, -1]]} - {best})]
    return f"{result}, against {' and '.join(ends)}." if ends else f"{result}."


def show_curve(
    curve: KCurve, training: KCurve | None, rivals: Mapping[str, KCurve], baseline: float
) -> None:
    shown, best, blue = MEASURES[curve.measure], curve.best_k, palette.colour(0)
    low, high = curve.mean - curve.spread, curve.mean + curve.spread
    traces = [
        frame.band("Cross-validated", curve.ks, low, high, blue),
        frame.line("Cross-validated", curve.ks, curve.mean, blue),
    ]
    numbers = {"k": curve.ks, "Cross-validated": curve.mean, "Standard deviation": curve.spread}
    numbers |= {f"Fold {number}": scores for number, scores in enumerate(curve.scores, 1)}
    if training:
        traces.append(frame.line("Training", training.ks, training.mean, palette.colour(1), "dash"))
        numbers["Training"] = training.mean
    for place, (name, rival) in enumerate(rivals.items()):
        label = f"{name}: {shown.text(rival.at(rival.best_k))} at k = {rival.best_k}"
        dash = frame.DASHES[2 + place % 4]
        traces.append(frame.line(label, rival.ks, rival.mean, palette.colour(2 + place % 6), dash))
        numbers[name] = rival.mean
    star = {"symbol": "star", "size": 15, "color": blue, "line": {"width": 1, "color": "white"}}
    traces += [
        frame.level("Baseline", curve.ks, baseline),
        frame.line(f"Best k = {best}", [best], [curve.at(best)], blue)
        | {"mode": "markers", "marker": star, "hoverinfo": "skip"},
    ]
    figure = frame.figure(
        traces,
        360,
        xaxis=frame.k_axis(),
        yaxis=frame.axis(shown.name, hoverformat=shown.format.lstrip("z")),
        shapes=[frame.upright(best)],
    )
    alt = f"Training and cross-validated {shown.name} against k, which is best at {best}"
    show_chart(figure, pd.DataFrame(numbers | {"Baseline": baseline}), "score-by-k", alt=alt)


def offer_more(dataset: Dataset, study: Study, choices: Choices, curve: KCurve) -> None:
    """If the score may still be improving where the search stopped, a way to go on."""
    last = choices.searched[-1]
    if curve.best_k > 0.8 * last and last < min(study.split.largest_k, FURTHEST_K):
        st.button(
            f"The best k is near the end of the curve: go on to {FURTHEST_K:,}",
            on_click=lambda: st.session_state.update(further=dataset.key),
        )


def commit(study: Study, model: Model, curve: KCurve) -> Evaluation | None:
    """Ask for a k. Only once it is given are the test rows scored."""
    held, shown = len(study.split.test), MEASURES[curve.measure]
    key = f"commit-k-{curve.best_k}-{study.split.largest_k}"

    def take() -> None:
        set_model(k=st.session_state[key])
        reveal_test()

    st.markdown("**Commit to a k**")
    k = st.number_input("Your k", 1, study.split.largest_k, curve.best_k, key=key)
    st.button(
        f"Use k = {k} and score the test rows" if held else f"Use k = {k}",
        on_click=take,
        key="commit",
        type="primary",
        width="stretch",
        wrap=True,
    )
    now = f"Every page now uses k = {model.k}."
    if not held:
        st.caption(f"No rows are held out, so there is no test score. {now}")
        return None
    if not test_revealed():
        st.caption(f"Your k meets the {counted(held, 'test row')} only when you commit. {now}")
        return None
    test = jobs.background("Scoring the test rows", score_test_rows, study, model, curve.measure)
    if test:
        st.metric(f"Test {shown.name} at k = {test.k}", shown.text(test.score))
        st.caption(
            f"On {counted(len(test.rows), 'held-out row')}, where the baseline is "
            f"{shown.text(test.baseline)}. {now} {peeking_note() or ''}"
        )
    return test


def three_ks(curve: KCurve) -> dict[int, str]:
    """Up to three values of k, each with its name: too small, best and too large."""
    best, first, last = curve.best_k, int(curve.ks[0]), int(curve.ks[-1])
    between = int(curve.ks[np.abs(curve.ks - np.sqrt(first * last)).argmin()])
    ks = {first, best, last} if first < best < last else {first, between, last}

    def name(k: int) -> str:
        if k == best or np.isclose(curve.at(k), curve.at(best), rtol=1e-12):
            return "best" if k == best else "as good"
        return "too small" if k < best else "too large"

    return {k: name(k) for k in sorted(ks)}
