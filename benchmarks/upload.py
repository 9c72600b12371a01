"""From a file to its first score, beside pandas and scikit-learn."""

import io
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from playwright.sync_api import Browser, Page
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Table, ms, ratio, require, timed
from benchmarks.room import memory_of
from knn_core import Model
from knn_core.datasets import Dataset
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.splits import SAMPLE_ABOVE, Fold
from knn_core.scoring.study import Study
from knn_core.table import read_table
from tests import driver
from tests.browser.gestures import finish, set_number
from tests.browser.your_data import headline, send

SIZES = (1_000, 20), (10_000, 20), (100_000, 20), (1_000_000, 10)
TARGETS = {(100_000, 20): 2}


def csv_of(rows: int, features: int, target: str) -> bytes:
    """Independent normal features in different units, which suits no tree, and three classes."""
    random = np.random.default_rng()
    points = random.normal(size=(rows, features))
    classes = np.digitize(points[:, :3].sum(axis=1) + random.normal(size=rows), [-1, 1])
    points = (points * random.uniform(1, 10, features)).round(4)
    columns = {f"x{place}": column for place, column in enumerate(points.T)}
    file = io.BytesIO()
    pyarrow.csv.write_csv(
        pa.table(columns | {target: np.array(["low", "mid", "top"])[classes]}),
        file,
        pyarrow.csv.WriteOptions(quoting_style="none"),
    )
    return file.getvalue()


def study_of(data: bytes) -> Study:
    return Study.of(Dataset.from_table(read_table(data)))


def peer_score(data: bytes, sample: list[Fold] | None) -> float:
    """What a pandas user would write. A large table is scored on the same sample as ours."""
    table = pd.read_csv(io.BytesIO(data))
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    if sample is None:
        X, _, y, _ = train_test_split(X, y, test_size=0.3, random_state=0, stratify=y)
    pipeline = make_pipeline(
        SimpleImputer(strategy="median"), StandardScaler(), KNeighborsClassifier(n_jobs=-1)
    )
    return float(cross_val_score(pipeline, X, y, cv=sample or 5).mean())


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport=driver.LAPTOP)
    page.set_default_timeout(120_000)
    page.goto(url + "data")
    finish(page)
    send(page, "first.csv", csv_of(3000, 20, "warm"))
    return page


def upload(page: Page, path: Path) -> None:
    page.locator("input[type=file]").first.set_input_files(path)


def shown(page: Page, words: str) -> float:
    """Wait, frame by frame, for some words in a heading, and give the time."""
    page.wait_for_function(
        "words => [...document.querySelectorAll('h1, h3')].some(h => h.innerText.includes(words))",
        arg=words,
    )
    return time.perf_counter()


def in_browser(browser: Browser, path: Path, score: float) -> tuple[float, int, float, float]:
    """The time to a score, the memory it took, and the waits while it is on its way again."""
    with driver.serve() as server:
        page, other = open_page(browser, server.url), open_page(browser, server.url)
        with memory_of(server.pid) as sizes:
            start = time.perf_counter()
            upload(page, path)
            took = shown(page, "“kind”") - start
        require(f"{score:.3f}" in headline(page).inner_text(), "the page shows the same score")

        send(page, "first.csv", csv_of(300, 2, "warm"))
        upload(page, path)
        waits, k = list[float](), 5
        while not waits or not page.get_by_role("heading", name="“kind”").count():
            start, k = time.perf_counter(), k + 1
            set_number(other, "k", k)
            waits.append(shown(other, f"k = {k},") - start)

        send(page, "first.csv", csv_of(300, 2, "warm"))
        with page.expect_response(lambda response: response.request.method == "PUT"):
            upload(page, path)
        start = time.perf_counter()
        page.get_by_test_id("stTopNavLink").filter(has_text="Lesson").click()
        page.wait_for_function(
            "() => /^(?!Your data)./.test(document.querySelector('h1')?.innerText ?? '')"
        )
        leaving = time.perf_counter() - start
        page.close()
        other.close()
    return took, max(sizes) - sizes[0], max(waits), leaving


def measure(browser: Browser, folder: Path, size: tuple[int, int]) -> tuple[list[str], list[str]]:
    data, name, target = csv_of(*size, "kind"), f"{size[0]:,} × {size[1]}", TARGETS.get(size)
    sample = study_of(data).split.folds() if size[0] > SAMPLE_ABOVE else None
    ours, score = timed(lambda: cross_validate(study_of(data), Model()).score)
    start = time.perf_counter()
    expected = peer_score(data, sample)
    peer = time.perf_counter() - start
    if peer < 3:
        peer, _ = timed(lambda: peer_score(data, sample))
    require(abs(score - expected) < 3e-4, f"the score at {name} is scikit-learn's")
    path = folder / "table.csv"
    path.write_bytes(data)
    took, memory, wait, leaving = in_browser(browser, path, score)
    speed = [ms(peer), ms(ours), ratio(peer, ours, target), ms(took), ratio(peer, took, target)]
    room = [f"{len(data) / 2**20:.1f}", f"{memory / 2**20:.0f}", f"{memory / len(data):.1f}"]
    return [name, *speed], [name, *room, ms(wait), ms(leaving)]


def run() -> list[Table]:
    with driver.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        speed, room = zip(*(measure(browser, Path(folder), size) for size in SIZES), strict=True)
    return [
        Table(
            "Upload to first score",
            "Milliseconds from a CSV's bytes to its five-fold score at k = 5, which must equal the "
            "peer's: `read_csv`, a 70/30 split, and `cross_val_score` of an imputer, a scaler and "
            "`KNeighborsClassifier` on all cores. Above 100,000 rows both score the same sample. "
            "Python times are medians after a warm-up, or one run if over 3 s. "
            "The browser's is one run, from choosing the "
            "file to the score on screen, so it alone includes sending and drawing. Target: 2× at "
            "100,000 × 20.",
            ["Rows × features", "Peer", "Python", "Speed-up", "Browser", "Speed-up"],
            speed,
        ),
        Table(
            "Memory and waiting during an upload",
            "The rise in a fresh server's resident memory, at its peak, up to the first score. "
            "Then, with the same file on its way again: the longest that another visitor waits "
            "for a new k, and how long the uploader takes to leave for another page, in ms.",
            ["Rows × features", "File, MB", "Peak, MB", "× file", "Other visitor", "Leaving"],
            room,
        ),
    ]
