"""Three common mistakes. Each is shown beside the correct method."""

from knn_core import Model
from knn_core.experiments.classic import CLASSIC_KS, FIRST_K
from knn_core.experiments.optimism import SPLITS, optimism
from knn_core.experiments.tree_timing import Timing, time_searches
from knn_core.scoring.curves import KCurve, score_folds
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study
from knn_core.support.wording import counted, listed
from pages.lesson import alone, examples, layout, pictures
from pages.lesson.pictures import bars
from pages.shared.figures import html
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.widgets import classic, controls, prose

K = Slider("k", Setting("lesson-unscaled-k", FIRST_K), 1, 25, 1)
SPLITS_USED = Slider("Splits", Setting("lesson-splits", SPLITS), 1, SPLITS, 1)
ROWS = 1_000, 10_000, 100_000, 1_000_000
QUERIES = 2_000  # usually enough for the tree to save more time than it takes to build
RANDOM_ROWS = "Random rows with 2 features", f"k = {FIRST_K}", "Euclidean distance"
TIMES_SHOWN = Setting("lesson-times-shown", False)
SIZE = Slider("Rows", Setting("lesson-rows", 2), 0, len(ROWS) - 1, 1)


def not_scaling() -> None:
    picture, words = layout.main_question(
        "Mistake 1: not scaling the features",
        "How much accuracy do we lose without scaling?",
        "The wine data has 13 chemical measurements of three kinds of wine. One feature goes up "
        "to 1,680, and another stays below 1. Without scaling, the feature with the largest "
        "range decides the distance. KNN still makes predictions, so the mistake is easy to miss.",
        "Change k with the slider, and compare the two bars. The scaled model is better at "
        "every k.",
    )
    unscaled, scaled = (
        jobs.cached(_test_accuracy, pictures.study("wine"), way) for way in ("none", "standard")
    )

    def sentence() -> str:
        return (
            f"At k = {K()}, the test accuracy is {unscaled.at(K()):.3f} with unscaled features, "
            f"and {scaled.at(K()):.3f} with standard scaling."
        )

    def scores() -> dict[str, float]:
        return {"Unscaled": unscaled.at(K()), "Standard scaling": scaled.at(K())}

    with picture:
        K.show()
        bars(
            "not-scaling",
            "Test accuracy with and without scaling",
            scores,
            ".3f",
            beside=alone.beside("not-scaling-answer", K),
            about=["Wine data", "13 features", "Euclidean distance", "equal vote weights"],
        )
    with words:
        html.finding("not-scaling-answer", sentence)
        prose.paragraph("So scale the features before you use KNN.")
        prose.caption(
            "Here we use all 13 features, and measure accuracy on the test rows. Do not choose k "
            "in this way: that is mistake 2. Other parts of the app use fewer features or "
            "cross-validation, so their numbers differ a little."
        )
        examples.to_page("See why scaling matters", "scaling", classic.set_up(State()))


def _test_accuracy(study: Study, scaling: str) -> KCurve:
    given = [study.split.fold(TEST)], Model(scaling=scaling), range(1, K.high + 1), ["accuracy"]
    return score_folds(study.features, study.target, *given)["accuracy"]


def choosing_on_test_rows() -> None:
    layout.question(
        "Mistake 2: using the test rows to choose k",
        "Why is it wrong to keep the k with the best test accuracy?",
        "The correct method chooses k by cross-validation, and then uses the test rows once. "
        "The mistake is to try several values of k on the test rows, and to report the best "
        "accuracy.\n\n"
        "That k did well partly by luck, and new data will not have the same luck. So the "
        "number is higher, but the model is not better. This is a form of **data leakage**.",
        "Each experiment takes different wines as the test rows. Drag the slider to change "
        "the number of experiments. The red part of the bar is only luck.",
    )
    picture, words = layout.columns()
    job = jobs.start("Trying many splits", optimism, pictures.study("wine"), Model(), CLASSIC_KS)

    def scores() -> dict[str, float]:
        if not (result := job.latest):
            return {}
        return {
            "Mistake: k chosen with the test rows": result.best_test[: SPLITS_USED()].mean(),
            "Correct: k chosen by cross-validation": result.unbiased[: SPLITS_USED()].mean(),
        }

    def sentence() -> html.Content:
        if not (result := job.latest):
            return None
        overestimates = result.overestimates[: SPLITS_USED()]
        return (
            "When we use the test rows to choose k, the reported accuracy is too high by "
            f"{overestimates.mean():.3f}. This is the mean of "
            f"{counted(len(overestimates), 'experiment')}."
        )

    with picture:
        SPLITS_USED.show(lambda count: counted(count, "experiment"))
        bars(
            "choosing-on-test-rows",
            "The accuracy reported by two ways to choose k",
            scores,
            ".3f",
            excess=True,
            beside=alone.beside("choosing-on-test-rows-answer", SPLITS_USED),
            about=["Wine data", f"{len(CLASSIC_KS)} values of k", *alone.rules(scaling="standard")],
        )
        html.progress(job)
    with words:
        html.finding("choosing-on-test-rows-answer", sentence)
        prose.paragraph("So choose k by cross-validation. Use the test rows once, at the end.")
        prose.caption(
            f"These experiments try only {len(CLASSIC_KS)} values of k: "
            f"{listed(CLASSIC_KS, len(CLASSIC_KS))}. If you try every k, the best k may differ."
        )
        example = classic.BY_TEST_SCORE.put(
            classic.WHICH_KS.put(State(), "Classic"), True, "choosing_k"
        )
        examples.to_page("See every experiment", "choosing_k", example, "choosing-by-test-score")


def no_index() -> None:
    layout.question(
        "Mistake 3: using brute force on large data",
        "Must KNN compute the distance to every row?",
        "**Brute force** computes the distance from each query to every training row. A "
        "**KD-tree** first puts points that are near each other into rectangles, called cells. "
        "It then skips the cells that are far from the query. Both find exactly the same "
        "neighbours. Here, the rows have two features.",
        "Drag the slider to add rows. With 10 times more rows, brute force computes 10 times more "
        "distances. For the KD-tree, the number changes very little.",
    )
    picture, words = layout.columns()
    shapes = tuple((rows, 2) for rows in ROWS)
    job = jobs.start("Timing both methods", time_searches, shapes, FIRST_K, "euclidean", QUERIES)

    def timing() -> Timing | None:
        """The timing for the chosen number of rows, if it has been measured yet."""
        finished = job.latest or ()
        return finished[SIZE()] if SIZE() < len(finished) else None

    def distances() -> dict[str, float]:
        if not (timed := timing()):
            return {}
        return {"Brute force": timed.points, "KD-tree": timed.measured}

    def milliseconds() -> dict[str, float]:
        if not (timed := timing()):
            return {}
        return {
            "Brute force": 1000 * timed.brute_seconds,
            "KD-tree": 1000 * timed.tree_seconds,
            "Building the KD-tree (once)": 1000 * timed.build_seconds,
        }

    def sentence() -> html.Content:
        if not (timed := timing()):
            return None
        return (
            f"For each query, brute force computes {timed.points:,} distances. The KD-tree "
            f"computes about {timed.measured:,.0f}."
        )

    with picture:
        SIZE.show(lambda size: f"{ROWS[size]:,} rows")
        bars(
            "search-times",
            "Distances computed for each query",
            distances,
            ",.0f",
            beside=alone.beside("search-times-answer", SIZE),
            about=RANDOM_ROWS,
        )
        html.progress(job)
    with words:
        html.finding("search-times-answer", sentence)
        prose.paragraph(
            "Brute force is fast enough for a small table. With millions of rows and many "
            "queries, it is slow. Then use a KD-tree, if there are only a few features. With "
            "many features, it can skip almost no cells."
        )
        examples.to_page("Watch the tree search", "kd_tree")
    if box := controls.section("Optional: compare the times", TIMES_SHOWN):
        with box:
            title = f"Time for {QUERIES:,} queries, in milliseconds"
            bars(
                "search-milliseconds",
                title,
                milliseconds,
                ",.2f",
                count=3,
                beside=alone.beside("search-break-even", SIZE),
                about=RANDOM_ROWS,
            )
            prose.paragraph(
                "The times differ less than the numbers of distances, because the KD-tree "
                "also needs time to find the cells."
            )
            html.show("search-break-even", lambda: _break_even(timing()))


def _break_even(timed: Timing | None) -> str | None:
    if not timed:
        return None
    if not timed.break_even:
        return "With so few rows, the KD-tree saves no time."
    count = counted(timed.break_even, "query", "queries")
    return f"Building the tree takes time too. In total, the tree is faster after about {count}."
