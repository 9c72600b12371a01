"""The playground in a real browser, from the pointer's event to the frame that shows the result."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page, expect

from benchmarks.harness import Table, marked, ms, ratio, require
from knn_core.datasets.generated import Sample
from tests import driver
from tests.playground_driver import Playground

SIZES = (300, 2000, 5000)
FRAME = 1 / 60
PLAIN = driver.streamlit_run(Path(__file__).with_name("plain_app.py"))

# A message posted during a frame arrives once that frame has been painted.
WATCH = """([event, attribute]) => {
    let start;
    addEventListener(event, (e) => (start = e.timeStamp), { capture: true, once: true });
    window.shown = new Promise((resolve, reject) => {
        setTimeout(reject, 15000, new Error(`${attribute} did not change`));
        const watcher = new MutationObserver((changes) => {
            const real = (c) => c.attributeName === attribute
                && c.oldValue !== c.target.getAttributeNS(c.attributeNamespace, attribute);
            if (!start || !changes.some(real)) return;
            watcher.disconnect();
            const channel = new MessageChannel();
            channel.port1.onmessage = () => resolve((performance.now() - start) / 1000);
            channel.port2.postMessage(0);
        });
        // A filter cannot name the heat map's xlink:href.
        const filter = attribute === "href" ? {} : { attributeFilter: [attribute] };
        watcher.observe(document.body, { subtree: true, attributeOldValue: true, ...filter });
    });
}"""
# A mouse does not wait for the page as Playwright does, so this moves the held pointer each frame.
SWEEP = """async ([attribute, path]) => {
    const plot = document.querySelector("[data-testid=playground]");
    const slider = document.querySelector("input[aria-label=k]");
    let changes = 0;
    const counter = new MutationObserver(() => changes++);
    counter.observe(plot, { attributeFilter: [attribute] });
    const start = performance.now();
    for (const step of [...[...path.keys()].reverse(), ...[...path.keys()].slice(1)].slice(1)) {
        const [clientX, clientY] = path[step];
        if (attribute === "data-k") {
            slider.value = 50 - (path.length - 1 - step);
            slider.dispatchEvent(new Event("input"));
        } else {
            plot.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientX, clientY }));
        }
        await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
    }
    counter.disconnect();
    return (1000 * changes) / (performance.now() - start);
}"""


def delay(page: Page, event: str, attribute: str, act: Callable[[], object]) -> float:
    page.evaluate(WATCH, [event, attribute])
    time.sleep(
        np.random.default_rng().uniform(0, FRAME)
    )  # a user does not act in step with the frames
    act()
    return page.evaluate("shown")


def drag(page: Page, path: np.ndarray, attribute: str) -> tuple[float, float]:
    """The median delay of a step along `path`, then the updates a second in a sweep of it."""
    page.mouse.move(*path[0])
    page.mouse.down()
    page.wait_for_timeout(100)
    steps = [
        partial(page.mouse.move, *place) for place in path[3:]
    ]  # far enough not to count as a click
    delays = [delay(page, "pointermove", attribute, step) for step in steps]
    rate = page.evaluate(SWEEP, [attribute, path.tolist()])
    page.mouse.up()
    page.wait_for_timeout(1500)
    return median(delays), rate


def ours(browser: Browser, url: str, n: int) -> dict[str, float]:
    page = browser.new_page(viewport=driver.LAPTOP)
    page.goto(url)
    playground = Playground(page)
    random = np.random.default_rng()
    points, classes = Sample(size=n - 12, seed=int(random.integers(2**31))).draw()
    table = pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "class": classes.astype(int)})
    playground.upload("moons.csv", table.to_csv(index=False).encode())
    playground.shows(points=n - 12)
    playground.close()
    # Measure the most expensive state, in which every part of the page follows the drag.
    playground.expand("for each k")
    playground.expand("Neighbours")

    found: dict[str, float] = {}
    for name, attribute in (("dot", "data-dots"), ("boundary", "data-points")):
        delays = []
        for place in random.uniform((1, 0.1), (2, 1), (6, 2)):
            page.wait_for_timeout(700)
            click = partial(page.mouse.click, *playground.pixel(*place))
            delays.append(delay(page, "pointerdown", attribute, click))
        found[name] = median(delays)
    playground.shows(points=n)
    page.wait_for_timeout(2000)

    track = playground.along_slider(np.arange(4, 50) / 49)
    found["k"], found["k rate"] = drag(page, track, "data-k")
    playground.shows(k=50)
    playground.set_k(15)
    playground.set_query(3, 3)
    path = np.linspace(playground.pixel(3, 3), playground.pixel(8, 4), 40)
    found["query"], found["query rate"] = drag(page, path, "data-query")
    leftmost = points[points[:, 0].argmin()]
    path = np.linspace(playground.pixel(*leftmost), playground.pixel(7, 2), 40)
    found["point"], found["point rate"] = drag(page, path, "data-drawn")
    require(playground.points == n, "a drag moves a point and adds none")

    playground.press(f"k up to {n}")
    expect(playground.slider).to_have_attribute("max", str(n))
    playground.set_k(n // 10)
    track = playground.along_slider(np.linspace(0.1, 0.9, 24))
    page.mouse.move(*track[0])
    page.mouse.down()
    steps = [partial(page.mouse.move, *place) for place in track[3:]]
    found["large k"] = median(delay(page, "pointermove", "data-k", step) for step in steps)
    page.mouse.up()
    playground.shows(k=playground.slider.input_value())
    page.close()
    return found


def plain(browser: Browser, url: str, n: int) -> dict[str, float]:
    page = browser.new_page(viewport=driver.LAPTOP)
    page.goto(f"{url}?n={n}")
    page.wait_for_selector(".heatmaplayer image")
    driver.settle(page)
    page.get_by_role("slider").focus()
    steps: dict[str, tuple[str, Callable[[], object]]] = {
        "k": ("keydown", partial(page.keyboard.press, "ArrowRight")),
        "boundary": ("pointerup", page.get_by_role("button", name="Add a point").click),
    }
    found = {}
    for name, (event, act) in steps.items():
        delays = []
        for _ in range(5):
            delays.append(delay(page, event, "href", act))
            driver.settle(page)
        found[name] = median(delays)
    page.close()
    return found


def within(seconds: float, frames: int) -> str:
    return marked(ms(seconds), seconds > frames * FRAME + 0.0004)


def run() -> list[Table]:
    with driver.chromium() as browser:
        with driver.serve() as server:
            live = [ours(browser, server.url, n) for n in SIZES]
        with driver.serve(PLAIN, cwd=Path.home()) as server:
            peer = [plain(browser, server.url, n) for n in SIZES]

    def row(name: str, cell: Callable[[dict, dict], str]) -> list[str]:
        return [name, *map(cell, live, peer)]

    rows = [
        row("A step of k, ms (target: 17)", lambda a, _: within(a["k"], 1)),
        row("… plain app, ms", lambda _, b: ms(b["k"])),
        row("A step of k beyond 50, ms (100)", lambda a, _: within(a["large k"], 6)),
        row("A dragged query's circle and vote, ms (34)", lambda a, _: within(a["query"], 2)),
        row("A dragged point's boundary, ms", lambda a, _: ms(a["point"])),
        row("A clicked point is visible, ms", lambda a, _: ms(a["dot"])),
        row("A click's new boundary, ms", lambda a, _: ms(a["boundary"])),
        row("… plain app, ms", lambda _, b: ms(b["boundary"])),
        row("… times sooner (5×)", lambda a, b: ratio(b["boundary"], a["boundary"], 5)),
        row("Maps a second while k is dragged (60)", lambda a, _: f"{a['k rate']:.0f}"),
        row("Votes a second while the query is dragged", lambda a, _: f"{a['query rate']:.0f}"),
        row("Maps a second while a point is dragged (60)", lambda a, _: f"{a['point rate']:.0f}"),
    ]
    note = (
        "Medians, from the time stamp of a real pointer event to the end of the painting of the "
        "frame that shows its result. Headless Chromium, with no GPU, shares the cores with the "
        "server. Uploaded moons; k = 15 for the drags. The plain app is "
        "`benchmarks/plain_app.py` under `streamlit run`: scikit-learn on every core and a 400² "
        "heat map, against our 200,000 pixels (45,000 while a point, or a k beyond 50, is held). "
        "Beyond 50, k runs from a fifth to nine tenths of the points."
    )
    return [Table("The playground", note, ["Points", *(f"{n:,}" for n in SIZES)], rows)]
