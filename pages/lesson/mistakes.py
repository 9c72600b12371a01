"""Three ways to get it wrong, each beside the right way."""

from knn_core import Model
from knn_core.experiments.classic import CLASSIC_KS, FIRST_K
from knn_core.experiments.peeking import SPLITS, optimism
from knn_core.experiments.tree_timing import Timing, race
from knn_core.scoring.curves import KCurve, score_folds
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.lesson import examples, layout, pictures
from pages.lesson.pictures import bars
from pages.shared.figures import html
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.widgets import classic

K = Slider("k", Setting("lesson-unscaled-k", FIRST_K), 1, 25, 1)
SPLITS_USED = Slider("Splits", Setting("lesson-splits", SPLITS), 1, SPLITS, 1)
ROWS = 1_000, 10_000, 100_000, 1_000_000
QUERIES = 2_000  # several times what repays the building of a tree
SIZE = Slider("Rows", Setting("lesson-rows", 2), 0, len(ROWS) - 1, 1)


def not_scaling() -> None:
    words, picture = layout.step(
        "Not scaling",
        "Nothing warns you: a model on raw features runs, and is simply worse. **Test accuracy** "
        "is the share that it gets right of some rows that were set aside at the start.",
    )
    raw, scaled = (
        jobs.cached(_tested, pictures.study("wine"), way) for way in ("none", "standard")
    )

    def sentence() -> html.Content:
        worse, better = (html.bold(f"{curve.at(K()):.3f}") for curve in (raw, scaled))
        return [
            f"The same wines, the same split and the same k = {K()} give ", worse,
            " on raw features, and ", better, " once they are standardised.",
        ]  # fmt: skip

    def scores() -> dict[str, float]:
        return {"Raw": raw.at(K()), "Standardised": scaled.at(K())}

    with picture:
        K.show()
        bars("not-scaling", "Test accuracy", scores, ".3f")
    with words:
        html.show("not-scaling-answer", sentence)
        examples.to_page("See why", "scaling", classic.set_up(State()))


def _tested(study: Study, scaling: str) -> KCurve:
    given = [study.split.fold(TEST)], Model(scaling=scaling), range(1, K.high + 1), ["accuracy"]
    return score_folds(study.features, study.target, *given)["accuracy"]


def peeking() -> None:
    words, picture = layout.step(
        "Choosing k by the test score",
        "Did you just hunt for the best k with that slider? Try many k on the test rows, keep the "
        "best, and part of that best is luck. The fair forecast for new wines is to choose k by "
        "cross-validation, and test once.",
    )
    job = jobs.start(
        "Splitting again and again", optimism, pictures.study("wine"), Model(), CLASSIC_KS
    )

    def scores() -> dict[str, float]:
        if not (result := job.latest):
            return {}
        ways = {"Best of many tests": result.peeked, "Tested once": result.honest}
        return {way: each[: SPLITS_USED()].mean() for way, each in ways.items()}

    def sentence() -> html.Content:
        if not (result := job.latest):
            return None
        flattery = result.flattery[: SPLITS_USED()]
        over = f"Over {counted(len(flattery), 'random split')} of the wines, peeking flatters by "
        return [over, html.bold(f"{flattery.mean():.3f}"), " on average."]

    with picture:
        SPLITS_USED.show(lambda count: counted(count, "split"))
        bars("peeking", "Mean test accuracy", scores, ".3f")
        html.progress(job)
    with words:
        html.show("peeking-answer", sentence)
        example = classic.PEEKING.put(classic.WHICH_KS.put(State(), "Classic"), True, "choosing_k")
        examples.to_page("See every split", "choosing_k", example)


def no_index() -> None:
    words, picture = layout.step(
        "Searching large data with no index",
        "Plain KNN measures the distance from every query to every row. With few features, a "
        "**KD-tree** finds the very same neighbours while skipping nearly all of the rows. It "
        "must be built first, so it pays when there are many queries.",
    )
    shapes = tuple((rows, 2) for rows in ROWS)
    job = jobs.start("Timing both ways", race, shapes, FIRST_K, "euclidean", QUERIES)

    def timed() -> tuple[Timing, ...]:
        """The timing for the chosen size, once it is in."""
        return (job.latest or ())[SIZE() : SIZE() + 1]

    def times() -> dict[str, float]:
        return {
            way: 1000 * seconds
            for each in timed()
            for way, seconds in [
                ("No index", each.brute_seconds),
                ("KD-tree", each.tree_seconds),
                ("Building the tree, once", each.build_seconds),
            ]
        }

    def sentence() -> html.Content:
        return [
            f"For each query in a plane, brute force measures {each.points:,} distances, and the "
            f"tree about {each.measured:,.0f}.{_repaid(each.break_even)}"
            for each in timed()
        ]

    with picture:
        SIZE.show(lambda size: f"{ROWS[size]:,} rows")
        bars("race", f"Milliseconds for {QUERIES:,} queries, timed here", times, ",.2f", count=3)
        html.progress(job)
    with words:
        html.show("race-answer", sentence)
        examples.to_page("Watch the tree search", "kd_tree")


def _repaid(queries: int | None) -> str:
    if not queries:
        return " With so few rows, that saves no time."
    return f" Building it is repaid after about {counted(queries, 'query', 'queries')}."
