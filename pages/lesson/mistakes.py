"""Three common mistakes. Each is shown beside the correct method."""

from knn_core import Model
from knn_core.experiments.classic import CLASSIC_KS, FIRST_K
from knn_core.experiments.optimism import SPLITS, optimism
from knn_core.experiments.tree_timing import Timing, race
from knn_core.scoring.curves import KCurve, score_folds
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.lesson import examples, introduction, layout, pictures
from pages.lesson.pictures import bars
from pages.shared.figures import html
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.widgets import classic, prose

K = Slider("k", Setting("lesson-unscaled-k", FIRST_K), 1, 25, 1)
SPLITS_USED = Slider("Splits", Setting("lesson-splits", SPLITS), 1, SPLITS, 1)
ROWS = 1_000, 10_000, 100_000, 1_000_000
QUERIES = 2_000  # usually enough for the tree to save more time than it takes to build
SIZE = Slider("Rows", Setting("lesson-rows", 2), 0, len(ROWS) - 1, 1)


def not_scaling() -> None:
    introduction.show(
        "Mistake 1: not scaling the features",
        "How much accuracy do we lose without scaling?",
        "The wine data has 13 chemical measurements of three kinds of wine. Some features are in "
        "the hundreds, and others are below 1. Without scaling, the feature with the largest "
        "numbers decides the distance. The program gives no warning.",
        "Drag k, and compare the two bars. They use the same training rows and the same test "
        "rows. No value of k makes the unscaled model as good as the scaled model.",
    )
    words, picture = layout.columns()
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
        bars("not-scaling", "Test accuracy", scores, ".3f")
    with words:
        html.finding("not-scaling-answer", sentence)
        prose.paragraph("So scale the features before you use KNN.")
        examples.to_page("See why scaling matters", "scaling", classic.set_up(State()))


def _test_accuracy(study: Study, scaling: str) -> KCurve:
    given = [study.split.fold(TEST)], Model(scaling=scaling), range(1, K.high + 1), ["accuracy"]
    return score_folds(study.features, study.target, *given)["accuracy"]


def choosing_on_test_rows() -> None:
    introduction.show(
        "Mistake 2: choosing k on the test rows",
        "Why is it wrong to keep the k with the best test accuracy?",
        "If you try many values of k on the test rows, one of them does well partly by luck. New "
        "data will not have the same luck. This is a form of **data leakage**.\n\n"
        "To measure the effect, we split the wines at random into training rows and test rows, "
        "many times. In each split, we choose k in both ways.",
        "Drag the slider to change the number of splits. The upper bar is never shorter than the "
        "lower bar. Its extra length comes only from the way that k was chosen.",
    )
    words, picture = layout.columns()
    job = jobs.start("Trying many splits", optimism, pictures.study("wine"), Model(), CLASSIC_KS)

    def scores() -> dict[str, float]:
        if not (result := job.latest):
            return {}
        return {
            "k chosen on the test rows": result.best_test[: SPLITS_USED()].mean(),
            "k chosen by cross-validation": result.unbiased[: SPLITS_USED()].mean(),
        }

    def sentence() -> html.Content:
        if not (result := job.latest):
            return None
        overestimates = result.overestimates[: SPLITS_USED()]
        return html.bold(
            f"Over {counted(len(overestimates), 'random split')}, choosing k on the test rows "
            f"overestimates accuracy by {overestimates.mean():.3f} on average."
        )

    with picture:
        SPLITS_USED.show(lambda count: counted(count, "split"))
        bars("peeking", "Mean test accuracy", scores, ".3f")
        html.progress(job)
    with words:
        html.show("peeking-answer", sentence, announced=True)
        prose.paragraph("So choose k by cross-validation. Use the test rows once, at the end.")
        example = classic.BY_TEST_SCORE.put(
            classic.WHICH_KS.put(State(), "Classic"), True, "choosing_k"
        )
        examples.to_page("See every split", "choosing_k", example)


def no_index() -> None:
    introduction.show(
        "Mistake 3: using brute force on large data",
        "Must KNN compute the distance to every row?",
        "**Brute force** computes the distance from each query to every training row. A "
        "**KD-tree** first divides the rows into boxes, and then skips the boxes that are far "
        "from the query. Both find exactly the same neighbours. Here, the rows have two features.",
        "Drag the slider to add rows. With 10 times more rows, brute force computes 10 times more "
        "distances. For the KD-tree, the number changes very little.",
    )
    words, picture = layout.columns()
    shapes = tuple((rows, 2) for rows in ROWS)
    job = jobs.start("Timing both methods", race, shapes, FIRST_K, "euclidean", QUERIES)

    def timing() -> Timing | None:
        """The timing for the chosen number of rows, if it has been measured yet."""
        finished = job.latest or ()
        return finished[SIZE()] if SIZE() < len(finished) else None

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
        return html.bold(
            f"For each query, brute force computes {timed.points:,} distances. The KD-tree "
            f"computes about {timed.measured:,.0f}. {_break_even(timed.break_even)}"
        )

    with picture:
        SIZE.show(lambda size: f"{ROWS[size]:,} rows")
        bars(
            "race", f"Time for {QUERIES:,} queries, in milliseconds", milliseconds, ",.2f", count=3
        )
        html.progress(job)
    with words:
        html.show("race-answer", sentence, announced=True)
        prose.paragraph("So use a KD-tree when you have many rows, many queries and few features.")
        examples.to_page("Watch the tree search", "kd_tree")


def _break_even(queries: int | None) -> str:
    if not queries:
        return "With so few rows, the KD-tree saves no time."
    count = counted(queries, "query", "queries")
    return f"After about {count}, it has saved more time than it took to build."
