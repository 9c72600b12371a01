"""How vector search works: a greedy walk on a graph of neighbours, beside the exact answer."""

import numpy as np
import pandas as pd

from knn_core.experiments.graph_search import NeighbourGraph, Step, Trial, Walk, try_queries
from knn_core.support.checks import Floats
from knn_core.support.progress import SILENT, Progress
from pages.lesson import alone, layout
from pages.lesson.stepper import Stepper
from pages.lesson.theory import parts
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Place, pair, place
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

ROOM = parts.PLANE + np.array([0.3, -0.3])  # so that no marker is cut at the edge
DOCUMENTS = np.random.default_rng(0).uniform(ROOM[:, 0], ROOM[:, 1], (150, 2)).round(2)
TRIAL_QUERIES = np.random.default_rng(1).uniform(ROOM[:, 0], ROOM[:, 1], (300, 2)).round(2)
START = int(DOCUMENTS.sum(axis=1).argmin())  # the document in the bottom left corner
QUERY: Setting[Place] = Setting("vector-search-query", (7.8, 5.4), place)
STEP = Stepper("vector-search", Setting("vector-search-steps", 0), lambda: len(_walk().steps))
TRIAL_SHOWN = Setting("vector-search-trial-shown", False)
LINKS = Slider("Links", Setting("vector-search-links", 5), 3, 9, 1)  # each has some failures
WALK, MEASURED, EXACT = palette.colour(1), palette.colour(0), palette.colour(2)


def show() -> None:
    layout.question(
        "Vector search",
        "How can we find a similar document quickly among millions?",
        "A program turns each document into a list of numbers, called a vector. So each of the "
        f"{len(DOCUMENTS)} points below is one document. **Vector search** finds the point that "
        "is nearest to the query.\n\n"
        "**Brute force** computes every distance. A quicker way links each point to a few near "
        "points. The search begins at the point marked Start. At each step, it moves to the "
        "linked point that is nearest to the query. It stops when no linked point is nearer.",
        "The orange path below is a finished search. Press **Go to the start**, and then **Next "
        "step**. You can also drag the query (?).\n\n"
        "Press **Show a failure**. The search stops too early, because no linked point is nearer "
        "to the query. Then add links with the slider.",
    )
    trials = jobs.result("Trying many queries", _trials)
    picture, words = layout.columns()
    with picture:
        LINKS.show(lambda links: f"At least {links} links")
        STEP.show_buttons()
        figure.show(
            "vector-search",
            charts.bare(parts.PLANE, to_scale=True),
            title="A vector search",
            alt=f"A graph of {len(DOCUMENTS)} points, and the path of the search on it",
            points=lambda: jobs.cached(_graph_marks, LINKS()),
            marks=_walk_marks,
            legend=[
                ((WALK, "circle"), "Path"),
                ((MEASURED, "circle"), "Distance computed"),
                ((palette.NEUTRAL, "circle"), "Not computed"),
                ((EXACT, "diamond"), "Nearest point"),
            ],
            pointer=lambda pointer: _move_query(pointer.place),
            handle=_query,
            numbers=_table,
            beside=alone.beside(
                "vector-search-words", "vector-search-buttons", "vector-search-examples", LINKS
            ),
            about=[f"{len(DOCUMENTS)} example documents", "Euclidean distance"],
            data_only={"legend": [], "marks": lambda: [_start_label(), marks.query(_query())]},
            height=380,
        )
    with words:
        start = html.button("Go to the start", sends="start")
        html.show(
            "vector-search-examples",
            [start, " ", html.button("Show a failure", sends="fail")],
            on_click=lambda button: _press(button, trials[LINKS()]),
        )
        html.show("vector-search-counts", _counts)
        html.finding("vector-search-words", _sentence)
        prose.paragraph("This is an **approximate search**: it is quick, but it can be wrong.")
        if box := controls.section("Optional: how often is it correct?", TRIAL_SHOWN):
            with box:
                html.finding("vector-search-trial", lambda: _trial_sentence(trials[LINKS()]))
                prose.paragraph(
                    "Real systems turn each document into an embedding of hundreds of "
                    "numbers, not two. They also add long links, and follow several paths at "
                    "once."
                )


def _graph(links: int) -> NeighbourGraph:
    return NeighbourGraph.of(DOCUMENTS, links)


def _trials(progress: Progress = SILENT) -> dict[int, Trial]:
    return {
        links: try_queries(_graph(links), TRIAL_QUERIES, START, part)
        for links, part in progress.over(range(LINKS.low, LINKS.high + 1))
    }


def _query() -> Place:
    return pair(np.clip(QUERY.get(), *ROOM.T))


def _walk() -> Walk:
    return jobs.cached(_graph, LINKS()).walk(np.array(_query()), START)


def _shown(walk: Walk) -> tuple[Step, ...]:
    return walk.steps[: STEP()]


def _move_query(to: Place | Floats) -> None:
    QUERY.set(pair(np.round(to, 2)))
    STEP.setting.set(None)


def _press(button: str, trial: Trial) -> None:
    if button == "start":
        STEP.setting.set(1)
    else:
        _move_query(max(trial.failed_queries, key=_visibility))


def _visibility(failed_query: Floats) -> float:
    """A failure is easiest to see when the query, the nearest point and the last step are apart."""
    walk = jobs.cached(_graph, LINKS()).walk(failed_query, START)
    return min(walk.nearest_distance, walk.steps[-1].distance - walk.nearest_distance)


def _counts() -> html.Content:
    return [
        html.stat("With links", str(len(_shown(_walk())[-1].measured)), "distances computed"),
        html.stat("Brute force", str(len(DOCUMENTS)), "distances computed"),
    ]


def _sentence() -> str:
    walk = _walk()
    steps, distance = len(_shown(walk)), _shown(walk)[-1].distance
    if steps < len(walk.steps):
        return (
            f"Step {steps} of {len(walk.steps)}: the search is at distance {distance:.3f} from the "
            f"query. The best linked point is at distance {walk.steps[steps].distance:.3f}, so "
            "the search moves there next."
        )
    stop = f"The search stops at step {steps}, at distance {distance:.3f} from the query."
    if walk.is_exact:
        return f"{stop} It has found the nearest point."
    return (
        f"{stop} It has failed: brute force finds a nearer point, at distance "
        f"{walk.nearest_distance:.3f}."
    )


def _trial_sentence(trial: Trial) -> str:
    return (
        f"With at least {LINKS()} links for each point, the search finds the nearest point for "
        f"{trial.exact_share:.1%} of {len(TRIAL_QUERIES)} random queries. It computes "
        f"{trial.mean_distances:.0f} distances on average."
    )


def _table() -> pd.DataFrame:
    rows = [
        (number, *DOCUMENTS[step.point], step.distance, len(step.measured))
        for number, step in enumerate(_shown(_walk()), 1)
    ]
    heads = ["Step", "x", "y", "Distance from the query", "Distances computed so far"]
    return pd.DataFrame(rows, columns=heads)


def _graph_marks(links: int) -> list[Mark]:
    return [
        marks.paths(DOCUMENTS[_graph(links).links], palette.NEUTRAL, 1, opacity=0.3),
        marks.dots(DOCUMENTS, [(palette.NEUTRAL, "circle")], size=2.5),
    ]


def _walk_marks() -> list[Mark]:
    walk = _walk()
    steps = _shown(walk)
    path = DOCUMENTS[[step.point for step in steps]]
    linked = jobs.cached(_graph, LINKS()).linked[steps[-1].point]
    return [
        marks.spokes(path[-1], DOCUMENTS[linked]),
        marks.dots(DOCUMENTS[steps[-1].measured], [(MEASURED, "circle")], size=4),
        marks.path(path, WALK, 3),
        marks.query(_query()),
        marks.dots(path, [(WALK, "circle")], size=5),
        marks.dots(DOCUMENTS[walk.nearest], [(EXACT, "diamond")], size=6),
        marks.rings(path[-1], WALK, size=11, width=2.5),
        _start_label(),
    ]


def _start_label() -> Mark:
    return marks.text(DOCUMENTS[START], ["Start"], bold=True, align="left", shift=(14, -8))
