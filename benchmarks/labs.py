"""The laboratories: the k curve beside GridSearchCV, and each control in a real browser."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import Page
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.harness import Table, ms, ratio, require, timed
from knn_core.datasets.builtin import builtin
from knn_core.scoring.curves import k_curve
from tests import driver
from tests.browser.gestures import choose, finish, open_tab, set_number

KS = list(range(1, 51))
TARGET_MS = 300

# From the gesture until the script has ended, what is watched has changed, every figure in
# view is drawn, and that frame is painted.
STOPWATCH = """watched => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const inView = (element) => {
        const { top, bottom } = element.getBoundingClientRect();
        return bottom > 0 && top < innerHeight;
    };
    // Each drawing of a figure is given a new array of traces.
    const state = () => {
        const [plot] = all(`${watched} .js-plotly-plot`);
        return watched.includes("chart") ? plot?.data : all(watched)[0].textContent;
    };
    const before = state();
    let start;
    for (const gesture of ["pointerup", "keydown"]) {
        addEventListener(gesture, (event) => (start = event.timeStamp), { capture: true });
    }
    window.answered = new Promise((resolve) => {
        const stop = () => resolve(performance.now() - start);
        const look = () => {
            const done = state() && state() !== before
                && all("[data-test-script-state=notRunning]").length
                && !all("[aria-busy=true]").some(inView);
            if (done) requestAnimationFrame(() => setTimeout(stop));
            else setTimeout(look, 4);
        };
        look();
    });
}"""
HELD_SLIDER = """async () => {
    const root = document.querySelector("[data-testid=concentration]");
    const slider = root.querySelector("input"), times = [];
    for (let stop = 0; stop <= slider.max; stop++) {
        const before = root.dataset.dimensions, start = performance.now();
        slider.value = stop;
        slider.dispatchEvent(new Event("input"));
        await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
        if (root.dataset.dimensions !== before) times.push(performance.now() - start);
    }
    return times;
}"""

Gesture = Callable[[Page, int], object]


def _number(label: str, first: int) -> Gesture:
    return lambda page, turn: set_number(page, label, first + turn)


def _option(label: str, *options: str) -> Gesture:
    return lambda page, turn: choose(page, label, options[turn % len(options)])


def _distance(page: Page, turn: int) -> None:
    page.get_by_role("button", name="Model settings").click()
    choose(page, "Distance", "Manhattan")


def _commit(page: Page, turn: int) -> None:
    page.locator(".st-key-commit button").click()


def _controls(data: str) -> dict[str, list[tuple[str, str, int, Gesture]]]:
    """For each page: a control, the key of what it changes, how many turns, and how to turn it."""
    wine = data == "wine"
    features = ("hue", "ash", "magnesium") if wine else ("age", "bp", "s3")
    measures = ("F1", "Balanced accuracy", "Accuracy") if wine else ("RMSE", "R²")
    scalings = _option("Scaling", "Robust", "Min-max", "Standard")
    rivals = _option("Compare with", "Manhattan distance", "1/d weights", "Chebyshev distance")
    peeking = "Why not choose by test score?"
    return {
        "scaling": [
            ("k", "chart-score-by-scaling", 3, _number("k", 6)),
            ("Scaling", "chart-share-of-distance", 3, scalings),
            ("Distance", "chart-score-by-scaling", 1, _distance),
            ("Query", "chart-neighbours-raw", 3, _number("Query", 100)),
            ("Feature", "chart-neighbours-raw", 3, _option("Up", *features)),
            (
                "Open a tab",
                "chart-units-raw",
                1,
                lambda page, _: open_tab(page, "Change the units"),
            ),
            (
                "Units",
                "chart-units-raw",
                3,
                lambda page, _: page.get_by_role("slider").press("ArrowRight"),
            ),
        ],
        "choosing-k": [
            ("Commit", "decision", 1, _commit),
            ("Folds", "chart-score-by-k", 3, _number("Folds", 6)),
            ("Measure", "chart-score-by-k", len(measures), _option("Measure", *measures)),
            (
                "Values of k",
                "chart-score-by-k",
                3,
                _option("Values of k", "Odd only", "Classic", "Every"),
            ),
            ("Scaling", "chart-score-by-k", 3, scalings),
            ("Feature", "chart-boundary-1", 3, _option("Up", *features)),
            ("Compare with", "chart-score-by-k", 3, rivals),
            (
                "Open a tab",
                "chart-choosing-by-test-score",
                1,
                lambda page, _: open_tab(page, peeking),
            ),
        ],
        "dimensions": [
            ("k", "chart-score-by-noise", 3, _number("k", 6)),
            ("Scaling", "chart-score-by-noise", 2, scalings),
            ("Distance", "chart-score-by-noise", 1, _distance),
            ("Columns to keep", "chart-score-by-noise", 2, _number("Columns to keep", 2)),
        ],
    }


def _turn(page: Page, watched: str, gesture: Gesture, turn: int) -> float:
    # As a visitor would have it: the page's title, or else its tabs, in view.
    top = "chart-score" in watched or watched in ("decision", "chart-share-of-distance")
    anchor = page.locator("h1") if top else page.get_by_role("tablist")
    anchor.evaluate("element => element.scrollIntoView({ block: 'center' })")
    page.evaluate(STOPWATCH, f".st-key-{watched}")
    gesture(page, turn)
    elapsed = page.evaluate(
        "Promise.race([window.answered, new Promise((stop) => setTimeout(stop, 20000))])"
    )
    require(elapsed, f"{watched} changes when its control does")
    page.keyboard.press("Escape")
    finish(page)
    return elapsed


def controls(paths: tuple[str, ...] = ("scaling", "choosing-k", "dimensions")) -> Table:
    cells: dict[tuple[str, str], list[str]] = {}

    def record(path: str, control: str, times: list[float]) -> None:
        miss = " (miss)" if median(times) > TARGET_MS else ""
        cell = f"{median(times):.0f} (worst {max(times):.0f}){miss}"
        cells.setdefault((path, control), []).append(cell)

    with driver.serve() as server, driver.chromium() as browser:
        for path in paths:
            for data in ("wine", "diabetes"):
                with browser.new_context(viewport=driver.LAPTOP) as visitor:
                    page = visitor.new_page()
                    page.goto(server.url + path)
                    finish(page)
                    if data != "wine":
                        choose(page, "Data", data.capitalize())
                        finish(page)
                    for control, watched, turns, gesture in _controls(data)[path]:
                        times = [_turn(page, watched, gesture, turn) for turn in range(turns)]
                        record(path, control, times)
                    if path == "dimensions":
                        record(path, "Dimensions, held", page.evaluate(HELD_SLIDER))
    return Table(
        "The laboratories' controls",
        "Median milliseconds in Chromium, from the click or key press until the changed figure "
        "and every other in view are painted. "
        "Each value is new to the visitor. The repeated experiments "
        "(noise, and choosing by test score) count as answering when their first results are "
        f"drawn, and then fill in. Target: {TARGET_MS} ms.",
        ["Page", "Control", "Wine", "Diabetes"],
        [[*names, *times] for names, times in cells.items()],
    )


def _grid_search(X: pd.DataFrame, y: Any, task: str, cv: Any) -> GridSearchCV:
    prepare, categorical = StandardScaler(), list(X.select_dtypes("category"))
    if categorical:
        prepare = make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore", sparse_output=False), categorical),
            remainder=make_pipeline(SimpleImputer(strategy="median"), prepare),
        )
    knn = KNeighborsClassifier() if task == "classification" else KNeighborsRegressor()
    pipeline = Pipeline([("prepare", prepare), ("knn", knn)])
    search = GridSearchCV(pipeline, {"knn__n_neighbors": KS}, cv=cv, refit=False)
    # Arrays where they will do, because scikit-learn is quicker with them.
    return search.fit(X if categorical else X.to_numpy(), np.asarray(y))


def curves() -> Table:
    random = np.random.default_rng()
    seed = int(random.integers(2**31))
    points, classes = make_classification(5000, 10, n_informative=6, n_classes=3, random_state=seed)
    table = pd.DataFrame(points).add_prefix("x")
    mixed = table[:2000].mask(random.random((2000, 10)) < 0.03)
    mixed["kind"] = pd.Categorical(random.choice(list("abcde"), len(mixed)))
    wine, diabetes = builtin("wine"), builtin("diabetes")
    cases = [
        ("wine", wine.X, wine.y, wine.task, 100),
        ("5,000 × 10", table, classes, "classification", 100),
        ("diabetes", diabetes.X, diabetes.y, diabetes.task, None),
        ("2,000 × 11, with gaps and categories", mixed, classes[:2000], "classification", None),
    ]
    rows = []
    for name, X, y, task, target in cases:
        splitter = StratifiedKFold if task == "classification" else KFold
        cv = splitter(5, shuffle=True, random_state=seed)
        ours, curve = timed(lambda: k_curve(X, y, KS, task=task, cv=cv), 15)  # noqa: B023
        start = time.perf_counter()
        results = _grid_search(X, y, task, cv).cv_results_
        peer = time.perf_counter() - start
        theirs = [results[f"split{fold}_test_score"] for fold in range(5)]
        require(np.allclose(curve.scores, theirs), f"the scores on {name} equal GridSearchCV's")
        rows.append([name, ms(ours), ms(peer), ratio(peer, ours, target)])
    return Table(
        "Cross-validating k = 1…50",
        "Milliseconds for five folds, with standard scaling inside each. Every fold's score at "
        "every k is checked against GridSearchCV's. Target: 100× on the first two.",
        ["Data", "`k_curve`", "`GridSearchCV`", "Faster by"],
        rows,
    )


def run() -> list[Table]:
    return [curves(), controls()]
