"""The method in seven steps, then three ways to get it wrong."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from pages.shared.figures.chart import show_chart

from knn_core import Model, distance
from knn_core.datasets.generated import Sample
from pages.lesson import demonstrations, pictures, problems
from pages.lesson.demonstrations import show_bars
from pages.shared.session import jobs
from pages.shared.session.canvas import OPENING
from pages.shared.session.data import use_builtin
from pages.shared.session.drawing import Drawing
from pages.shared.session.workspace import CHOICES, workspace
from pages.shared.widgets.classic import open_classic_wine


def _step(title: str) -> tuple[Any, Any]:
    st.subheader(title, anchor=False)
    return st.columns(2, gap="large")


def _pick(label: str, options: Any, default: Any, key: str) -> Any:
    names = options.__getitem__ if isinstance(options, dict) else str
    settings: Any = {"required": True, "key": f"lesson-{key}", "persist_state": "session"}
    return st.segmented_control(
        label, list(options), default=default, format_func=names, **settings
    )


def _on_wine(**widgets: str) -> None:
    use_builtin("wine")
    workspace().model = Model()
    st.session_state.update({f"{page}-tab": tab for page, tab in widgets.items()})


def idea() -> None:
    words, picture = _step("1. The idea")
    with words:
        st.markdown(
            "To label a new point, the **query**, find the k labelled points nearest to it and let "
            "them vote. To predict a number, take their average instead.\n\n"
            "There is no training step. The model *is* the stored points, and all the work is put "
            "off until a question comes, which is why KNN is called **lazy**."
        )
        st.info(pictures.explained(OPENING.drawing, OPENING.query, Model()).sentence())
        pictures.to_playground(OPENING.drawing, OPENING.query, Model(), "idea")
    with picture:
        pictures.show_vote(OPENING.drawing, OPENING.query, Model(), "idea")


def distances() -> None:
    words, picture = _step("2. Distance")
    ways = {
        "euclidean": "square the gaps, add them and take the root: √(3² + 4²)",
        "manhattan": "add the gaps, like a walk along a grid of streets: 3 + 4",
        "chebyshev": "keep only the largest gap: max(3, 4)",
    }
    with words:
        st.markdown(
            "“Nearest” needs a rule. Each rule starts from the gaps between two points, one for "
            "each feature, and gives the neighbourhood a shape of its own."
        )
        names = {way: CHOICES["metric"][1][way] for way in ways}
        model = Model(k=9, metric=_pick("Distance", names, "euclidean", "metric"))
        length = distance((1, 1), (4, 5), model.metric)
        st.info(f"From (1, 1) to (4, 5), {ways[model.metric]} = {length:g}.")
        pictures.to_playground(OPENING.drawing, OPENING.query, model, "distance")
    with picture:
        pictures.show_vote(OPENING.drawing, OPENING.query, model, "distance")


def worked_example() -> None:
    words, picture = _step("3. A worked example")
    drawing, query = problems.WORKED, (3.0, 3.0)
    with words:
        st.markdown("Five points, and a query at (3, 3). Measure, sort, and count the first k.")
        model = Model(_pick("k", range(1, 6), 3, "worked"))
        st.table(pictures.working(drawing, query, model), hide_index=True)
        st.info(pictures.explained(drawing, query, model).sentence())
        pictures.to_playground(drawing, query, model, "worked")
    with picture:
        pictures.show_vote(drawing, query, model, "worked-example")


def choosing_k() -> None:
    words, picture = _step("4. Choosing k")
    drawing = Drawing.of_sample(Sample(noise=1.3, seed=4))
    with words:
        st.markdown(
            "A small k follows every stray point: it **overfits**. A large k smooths away the real "
            "shape too. Choose k by cross-validation: hide some training rows, predict them from "
            "the rest, and keep the k that does best.\n\n"
            "With two classes, prefer an **odd k**, whose votes cannot split evenly."
        )
        k = _pick("k", (1, 2, 3, 4, 15, 75), 1, "k")
        figure, tied = pictures.boundary(drawing, Model(k))
        verdict = f"in {tied:.0%} of the map, left blank" if tied else "nowhere"
        st.info(f"At k = {k}, the vote splits evenly {verdict}.")
        pictures.doorway("Choose k for the wine data", "choosing_k", _on_wine, "k")
    with picture:
        show_chart(figure, drawing.table, "boundary", alt=f"The decision map at k = {k}")


def weights() -> None:
    words, picture = _step("5. Weights")
    drawing, query = problems.WORKED, (2.5, 3.5)
    with words:
        st.markdown(
            "In a plain vote the farthest neighbour counts as much as the closest. Weighted by "
            "**1/d²**, a neighbour twice as far has a quarter of the say. Ties become rare, and "
            "the choice of k matters less."
        )
        model = Model(3, weights=_pick("Weights", CHOICES["weights"][1], "uniform", "weights"))
        st.table(pictures.working(drawing, query, model).head(3), hide_index=True)
        st.info(pictures.explained(drawing, query, model).sentence())
        pictures.to_playground(drawing, query, model, "weights")
    with picture:
        pictures.show_vote(drawing, query, model, "weights")


def scaling() -> None:
    words, picture = _step("6. Scaling")
    shares = demonstrations.wine_shares()
    with words:
        st.markdown(
            "A distance adds up gaps without knowing their units, so the feature with the biggest "
            "numbers decides who is near. **Standardising** divides each feature by its standard "
            "deviation, learnt from the training rows, and gives them all an equal say."
        )
        name, share = next(iter(shares.items()))
        st.info(f"In the raw wine data, {name} makes up {share:.1%} of the squared distance.")
        units = partial(_on_wine, scaling="Change the units")
        pictures.doorway("Change the units yourself", "scaling", units, "scaling")
    with picture:
        top = pd.concat([shares[:2], pd.Series({f"the other {len(shares) - 2}": shares[2:].sum()})])
        show_bars(top, "share of the squared distance", ".2%", "shares", "Each feature's share")


def dimensions() -> None:
    words, picture = _step("7. Dimensions")
    ratios = demonstrations.nearest_to_farthest()
    with words:
        st.markdown(
            "Every feature adds its gap to the distance, whether or not it matters. With many "
            "features the sums even out, all points lie about equally far away, and “nearest” "
            "means little. Drop the features that do not help, or compress them."
        )
        st.info(
            f"Among random points in {ratios.index[-1]:,} dimensions, the nearest is "
            f"{ratios.iloc[-1]:.0%} as far away as the farthest."
        )
        pictures.doorway("Add dimensions yourself", "dimensions", _on_wine, "dimensions")
    with picture:
        named = ratios.rename(lambda count: f"{count:,}-D")
        show_bars(named, "nearest ÷ farthest", ".1%", "ratios", "Nearest over farthest distance")


def not_scaling() -> None:
    words, picture = _step("Not scaling")
    wine = demonstrations.classic("wine")
    with words:
        st.markdown(
            f"The same wines, the same split and the same k = 5 give a test accuracy of "
            f"**{wine.raw:.3f}** on raw features and **{wine.standardised:.3f}** once they are "
            "standardised. Nothing warns you: the raw model runs, and is simply worse."
        )
        pictures.doorway("See why", "scaling", open_classic_wine, "not-scaling")
    with picture:
        scores = pd.Series({"raw": wine.raw, "standardised": wine.standardised})
        show_bars(scores, "test accuracy", ".3f", "not-scaling", "Raw against standardised")


def peeking() -> None:
    words, picture = _step("Choosing k by the test score")
    result = demonstrations.peeking()
    with words:
        st.markdown(
            "Try many k on the test rows, keep the best, and part of that best is luck. Over "
            f"{len(result.honest)} splits of the wine data, it reports an accuracy "
            f"**{result.flattery.mean():.3f} higher** on average than choosing k by "
            "cross-validation and testing once. Only the second is a fair forecast for new wines."
        )
        tab = partial(_on_wine, choosing="Why not choose by test score?")
        pictures.doorway("See every split", "choosing_k", tab, "peeking")
    with picture:
        scores = pd.Series({"tested once": result.honest.mean(), "peeked": result.peeked.mean()})
        show_bars(scores, "mean test accuracy", ".3f", "peeking", "Honest against peeked scores")


def no_index() -> None:
    words, picture = _step("Searching large data with no index")
    with words:
        st.markdown(
            "Plain KNN measures the distance from every query to every row. With few features, a "
            "**KD-tree** finds the very same neighbours while skipping nearly all of the rows."
        )
        sizes = {rows: f"{rows:,}" for rows in (10_000, 100_000, 1_000_000)}
        race = jobs.cached(demonstrations.race, _pick("Rows", sizes, 100_000, "rows"))
        st.info(
            f"For {demonstrations.QUERIES:,} queries in 2-D, brute force measured "
            f"{race.distances[0]:,} distances and the tree {race.distances[1]:,}."
        )
        pictures.doorway("Watch the tree search", "kd_tree", lambda: None, "tree")
    with picture:
        times = 1000 * pd.Series(race.seconds, ["no index", "KD-tree"])
        measure = "milliseconds on this computer, building included"
        show_bars(times, measure, ",.1f", "race", "Time with and without an index")
