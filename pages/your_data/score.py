"""The score beside its baseline, where the model goes wrong, and the test rows."""

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets import Dataset
from knn_core.experiments.inspection import MOST_DRAWN, Confusion, beats_baseline
from knn_core.model import Model
from knn_core.scoring.cross_validation import Evaluation, cross_validate, score_test_rows
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.wording import counted, figures, listed, quoted
from pages.shared.export import export_evaluation
from pages.shared.figures.chart import show_chart
from pages.shared.session import jobs
from pages.shared.session import study as shared
from pages.shared.widgets import text
from pages.your_data import figures as draw

MOST_CLASSES_DRAWN = 40


def validation(study: Study, model: Model) -> Evaluation | None:
    return jobs.background("Cross-validating", cross_validate, study, model, keep=8)


def headline(dataset: Dataset, study: Study, result: Evaluation) -> str:
    """The page's one sentence, as Markdown."""
    measure = MEASURES[result.measure]
    guess = "the commonest class" if study.target.is_classes else "the mean"
    return (
        f"With k = {result.k:,}, KNN predicts {text.markdown(quoted(dataset.target))} with a "
        f"cross-validated {measure.name} of {measure.text(result.score)}. "
        f"Always guessing {guess} scores {measure.text(result.baseline)}."
    )


def cautions(study: Study, result: Evaluation) -> list[str]:
    """What would change the conclusion, as plain text."""
    guess = "the commonest class" if study.target.is_classes else "the mean"
    if result.score <= result.baseline:
        return [f"This model is no better than guessing {guess}."]
    if not beats_baseline(result):
        return [
            f"This model may be no better than guessing {guess}: its lead is small beside the "
            "differences between folds."
        ]
    if study.target.is_classes:
        confusion = Confusion.of(result, len(study.target.labels))
        missed = (confusion.recall < 0.2) & (confusion.counts.sum(axis=1) >= 5)
        if names := [quoted(label) for label in study.target.labels[missed]]:
            return [f"The score hides that the model finds under a fifth of {listed(names)}."]
    return []


def show_score(dataset: Dataset, study: Study, model: Model, result: Evaluation) -> None:
    picture, numbers = st.columns([3, 2], gap="large")
    with picture:
        (_show_confusion if study.target.is_classes else _show_errors)(dataset, study, result)
    with numbers:
        measure = MEASURES[result.measure]
        with st.container(horizontal=True):
            st.metric(f"Cross-validated {measure.name}", measure.text(result.score))
            st.metric("Baseline", measure.text(result.baseline))
        folds = ", ".join(map(measure.text, result.scores))
        ties = []
        if result.distance_ties:
            ties.append(
                f"For {counted(result.distance_ties, 'row')}, the last neighbour tied in distance "
                "with the next, and the earlier row was taken."
            )
        shared.show_notes([shared.describe_split(study), f"Fold by fold: {folds}.", *ties])
        tested = _show_test(study, model)
    export_evaluation(dataset, study, model, result, tested)


def _show_test(study: Study, model: Model) -> Evaluation | None:
    """The test rows' score, once it has been asked for."""
    if not len(study.split.test):
        return None
    if not shared.test_revealed():
        st.button("Score the test rows", on_click=shared.reveal_test)
        st.caption("Settle on the columns and the settings first: a test is honest only once.")
        return None
    result = jobs.background("Scoring the test rows", score_test_rows, study, model, keep=8)
    if result:
        measure = MEASURES[result.measure]
        with st.container(horizontal=True):
            st.metric(f"Test {measure.name}", measure.text(result.score))
            st.metric("Test baseline", measure.text(result.baseline))
        scored = f"On {counted(len(result.rows), 'row')} that played no part in training."
        shared.show_notes(filter(None, [scored, shared.peeking_note()]))
    return result


def _show_confusion(dataset: Dataset, study: Study, result: Evaluation) -> None:
    labels = study.target.labels
    confusion = Confusion.of(result, len(labels))
    sizes = confusion.counts.sum(axis=1)
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES_DRAWN])

    def numbers() -> pd.DataFrame:
        counts = pd.DataFrame(confusion.counts, columns=[f"predicted {name}" for name in labels])
        counts.insert(0, "actual", labels)
        return counts.assign(recall=confusion.recall)

    show_chart(
        draw.confusion_matrix(confusion, labels, shown),
        numbers,
        "confusion-matrix",
        alt="Confusion matrix, with each class's recall",
    )
    some = f" These are the {len(shown)} commonest of {len(labels):,} classes."
    st.caption(
        "Each row is predicted from the other folds. Counts off the diagonal are mistakes, and "
        "recall is the share of a class that was found." + some * (len(shown) < len(labels))
    )


def _show_errors(dataset: Dataset, study: Study, result: Evaluation) -> None:
    count = len(result.rows)
    shown = np.random.default_rng(0).permutation(count)[:MOST_DRAWN]
    numbers = {"actual": result.actual, "predicted": result.predicted}
    show_chart(
        draw.predicted_against_actual(
            result.actual[shown], result.predicted[shown], dataset.target
        ),
        lambda: pd.DataFrame({"row": dataset.rows[result.rows] + 1} | numbers),
        "predicted-against-actual",
        alt="Predicted against actual values",
    )
    error = figures(np.abs(result.predicted - result.actual).mean(), 3)
    some = f" The picture shows a sample of {len(shown):,} of the {count:,} rows."
    st.caption(
        "Each row is predicted from the other folds. A perfect prediction lies on the dashed "
        f"line; on average, these miss by {error}." + some * (len(shown) < count)
    )
