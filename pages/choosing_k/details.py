"""Below the curve for choosing k: what three values look like, and the price of peeking."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets import Dataset
from knn_core.experiments.peeking import SPLITS, Optimism, optimism
from knn_core.experiments.projection import Projection, suggest_columns
from knn_core.model import Model
from knn_core.scoring.curves import KCurve
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.shared.figures import palette, planes
from pages.shared.figures.chart import show_chart
from pages.shared.session import jobs
from pages.shared.widgets import frame


@st.fragment
def boundaries(
    dataset: Dataset, study: Study, model: Model, curve: KCurve, ks: Mapping[int, str]
) -> None:
    """The model at each of the named ks: a map on two features, or a step curve on one."""
    with frame.or_reason():
        usual = jobs.cached(suggest_columns, study).telling
        with st.container(horizontal=True, vertical_alignment="bottom"):
            alone = st.session_state.get("one-feature") and not study.target.is_classes
            columns = frame.pick_columns(
                study, "map", ("Across",) if alone else ("Across", "Up"), usual
            )
            if len(usual) > 1 and not study.target.is_classes:
                st.toggle("One feature, as a step curve", key="one-feature")
        plane, shown = jobs.cached(Projection.of, study, tuple(columns)), MEASURES[curve.measure]
        for place, (column, (k, name)) in enumerate(
            zip(st.columns(len(ks)), ks.items(), strict=True)
        ):
            with column:
                st.markdown(f"**k = {k}, {name}:** {shown.name} {shown.text(curve.at(k))}")
                at_k, alt = replace(model, k=k), f"The model's predictions at k = {k}"
                if len(columns) == 1:
                    planes.show_steps(plane, at_k, dataset.target, f"steps-{place + 1}", alt)
                else:
                    surface = jobs.cached(planes.surface, plane, at_k)
                    planes.show_boundary(plane, surface, f"boundary-{place + 1}", alt)
        part = ""
        if (features := len(study.features.names)) > len(columns):
            part = (
                f" The pictures use {counted(len(columns), 'feature')}; the scores, and so the "
                f"best k, are for all {features:,}."
            )
        st.caption(
            "A small k follows every stray row, and a large one smooths the pattern away."
            f"{part}{planes.sample_note(study)}"
        )


def peeking(study: Study, model: Model, ks: tuple[int, ...], measure: str) -> None:
    """The experiment on choosing k by test score, filling in as it runs."""
    with frame.or_reason():
        result = jobs.background(
            "Splitting again and again",
            optimism,
            study,
            model,
            ks,
            measure,
            partial=True,
            slow=True,
        )
        if not result:
            return
        shown, count = MEASURES[measure], len(result.honest)
        st.markdown(
            f"Over {counted(count, 'split')}, picking the k with the best test score reports "
            f"{shown.name} **{shown.text(result.peeked.mean())}** on average. Choosing by "
            f"cross-validation, and testing once, gives **{shown.text(result.honest.mean())}**. "
            f"Peeking flatters by **{shown.text(result.flattery.mean())}**, and looks better in "
            f"{np.count_nonzero(result.flattery > 1e-12)} of the {count}."
        )
        _show_splits(result)
        rows = len(study.split.train)
        some = f"a sample of {result.rows:,} of " if result.rows < rows else ""
        st.caption(
            f"Each split divides {some}the {rows:,} training rows 70/30 afresh, so your own test "
            "rows stay unseen. The best of many test scores is partly luck, which new data will "
            "not repeat."
        )


def _show_splits(result: Optimism) -> None:
    shown, splits = MEASURES[result.measure], np.arange(1, len(result.honest) + 1)
    gaps = np.full(len(splits), np.nan)
    stems = frame.line(
        "",
        np.column_stack([splits, splits, gaps]).ravel(),
        np.column_stack([result.honest, result.peeked, gaps]).ravel(),
        palette.translucent(palette.NEUTRAL, 0.5),
    ) | {"mode": "lines", "showlegend": False, "hoverinfo": "skip"}
    ways = {
        "k chosen by cross-validation": (result.honest_ks, result.honest, palette.marker(0)),
        "k chosen by test score": (result.peeked_ks, result.peeked, palette.marker(1, 6)),
    }
    traces, numbers = [stems], dict[str, object](split=splits)
    for name, (ks, scores, marker) in ways.items():
        hover = "%{y:.4~g} at k = %{customdata}"
        dots = {"mode": "markers", "marker": marker, "customdata": ks, "hovertemplate": hover}
        traces.append(frame.line(name, splits, scores, palette.NEUTRAL) | dots)
        numbers |= {name: ks, f"test {shown.name}, {name}": scores}
    figure = frame.figure(
        traces,
        300,
        xaxis=frame.axis("split", range=[0, SPLITS + 1]),
        yaxis=frame.axis(f"test {shown.name}"),
    )
    alt = "The test score in each split, with k chosen by cross-validation and by test score"
    show_chart(figure, pd.DataFrame(numbers), "choosing-by-test-score", alt=alt)
