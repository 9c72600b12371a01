"""Every slider, dragged figure and other control of every page, in a real browser.

Nothing is listed here: each page, tab and section is searched for what can be moved.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

import numpy as np
from playwright.sync_api import Locator, Page

from benchmarks.harness import Table, large_table, marked, ms, require
from tests import driver
from tests.browser.gestures import choose, finish, open_panel, open_sections

WITH_DATA = ("Your data", "Scaling", "Choosing k", "Dimensions", "KD-tree")
WITHOUT = ("Lesson", "Images")
TARGETS = {"Wine": 0.034, "Diabetes": 0.034, "20,000 × 20": 0.1}  # seconds
OTHER_TARGET, STEPS = 0.3, 12

# Resolves to the seconds from the event until a changed picture, or progress, has been painted; or
# to null if Python has answered and nothing changed. A message posted in a frame arrives after it.
STOPWATCH = """async ([event, live]) => {
    const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
    const { connection } = await import(loaded.find((name) => name.endsWith("/connection.js")));
    let start, idle = 0;
    addEventListener(event, (e) => (start = e.timeStamp), { capture: true, once: true });
    window.shown = new Promise((resolve) => {
        const news = ({ target, attributeName, oldValue, addedNodes }) => attributeName
            ? target.dataset.drawn !== oldValue
            : !live && [...addedNodes].some((node) => node.querySelector?.("[role=progressbar]"));
        const watcher = new MutationObserver((changes) => {
            if (!start || !changes.some(news)) return;
            watcher.disconnect();
            idle = -Infinity;
            const channel = new MessageChannel();
            channel.port1.onmessage = () => resolve((performance.now() - start) / 1000);
            channel.port2.postMessage(0);
        });
        const drawn = { attributeFilter: ["data-drawn"], attributeOldValue: true };
        watcher.observe(document.body, { subtree: true, childList: true, ...drawn });
        const look = () => {
            const busy = connection.pending.length
                || !document.querySelector("[data-test-script-state=notRunning]");
            if (idle < 0) return;
            idle = start && !busy ? idle + 1 : 0;
            if (idle < (live ? 8 : 40)) return setTimeout(look, 16);
            watcher.disconnect();
            resolve(null);
        };
        look();
    });
}"""

Timings = dict[tuple[str, str], list[float]]  # by page and control


def _delay(page: Page, event: str, act: Callable[[], object]) -> list[float]:
    page.evaluate(STOPWATCH, [event, event == "pointermove"])
    time.sleep(np.random.default_rng().uniform(0, 1 / 60))  # a hand is not in step with the frames
    act()
    seconds = page.evaluate("shown")
    return [] if seconds is None else [seconds]


def _drag(thing: Locator, rise: float) -> list[float]:
    """Press on it, cross it step by step, and come back to where the hand began."""
    page = thing.page
    thing.evaluate("thing => thing.scrollIntoView({ block: 'center' })")
    finish(page)
    box, grip = thing.bounding_box(), thing.locator(".knn-handle:visible")
    assert box
    along = np.linspace(0.25, 0.85, STEPS)
    path = np.c_[
        box["x"] + along * box["width"], box["y"] + (0.5 - rise * (along - 0.5)) * box["height"]
    ]
    held = grip.bounding_box() if grip.count() else None
    before = None if rise else thing.input_value()
    start = (held["x"] + held["width"] / 2, held["y"] + held["height"] / 2) if held else path[0]
    page.mouse.move(*start)
    page.mouse.down()
    page.wait_for_timeout(100)
    times = [
        t for at in path[1:] for t in _delay(page, "pointermove", partial(page.mouse.move, *at))
    ]
    page.mouse.move(*start)
    page.mouse.up()
    if before:
        thing.fill(before)
    return times


def _dragged(page: Page) -> Iterator[tuple[str, Callable[[], list[float]]]]:
    for each in page.locator("[data-element] input[type=range]:visible:enabled").all():
        name = each.evaluate("input => input.closest('[data-element]').dataset.element")
        yield name.replace("slider-", "slider: "), partial(_drag, each, 0)
    for each in page.locator(".knn-drag:visible").all():
        name = each.evaluate("plot => plot.parentElement.dataset.name")
        yield f"figure: {name}", partial(_drag, each, 0.6)


def _switch(box: Locator) -> list[float]:
    """Choose another option, and then the first again."""
    page, before, times = box.page, box.input_value(), list[float]()
    label = str(box.get_attribute("aria-label"))
    box.click()
    others = page.get_by_role("option").filter(has_not_text=before)
    if not others.count():
        page.keyboard.press("Escape")
        return times
    times += _delay(page, "pointerup", others.first.click)
    finish(page)
    choose(page, label, before)
    finish(page)
    return times


def _visit(page: Page, title: str, dragged: Timings, others: Timings) -> None:
    driver.go_to(page, title)
    for tab in [None, *page.get_by_role("tab").all()[1:]]:
        if tab:
            others.setdefault((title, "a tab"), []).extend(_delay(page, "pointerup", tab.click))
        open_sections(page)
        for name, drag in _dragged(page):
            if tab is None or (title, name) not in dragged or name == "slider: k":
                dragged.setdefault((title, name), []).extend(drag())
        for box in page.get_by_role("combobox").locator("visible=true").all():
            label = box.get_attribute("aria-label")
            if (
                label in ("Horizontal axis", "Scaling", "Distance metric")
                and (title, label) not in others
            ):
                others[title, label] = _switch(box)
    if tabs := page.get_by_role("tab").all():
        tabs[0].click()
        finish(page)
    if page.get_by_text("Model settings").count():
        open_panel(page, "Model settings")
        for label in ("Distance metric", "Vote weights", "Scaling"):
            others[title, label] = _switch(page.get_by_role("combobox", name=label).last)
        page.keyboard.press("Escape")
    require(dragged.get((title, "slider: k")) or title == "Lesson", f"{title} follows k")


def _table(title: str, note: str, timings: dict[str, Timings], targets: dict[str, float]) -> Table:
    def cell(data: str, key: tuple[str, str]) -> str:
        times = timings[data].get(key)
        return marked(ms(median(times)), median(times) > targets[data]) if times else "–"

    keys = dict.fromkeys(key for each in timings.values() for key, times in each.items() if times)
    rows = [[*key, *(cell(data, key) for data in timings)] for key in keys]
    return Table(title, note, ["Page", "Control", *timings], rows)


def run(datasets: tuple[str, ...] = tuple(TARGETS), titles: tuple[str, ...] = ()) -> list[Table]:
    dragged, others = ({data: Timings() for data in datasets} for _ in range(2))
    with driver.serve() as server, driver.chromium() as browser:
        for data in datasets:
            page = browser.new_page(viewport=driver.LAPTOP)
            page.goto(server.url + "data")
            finish(page)
            if data[0].isdigit():
                file = {"name": "large.csv", "mimeType": "text/csv", "buffer": large_table(20_000)}
                page.locator("input[type=file]").first.set_input_files(file)  # type: ignore[arg-type]
                page.get_by_text("“label”").first.wait_for()
            elif data != "Wine":
                choose(page, "Data", data)
            for title in titles or (WITH_DATA + WITHOUT if data == "Wine" else WITH_DATA):
                _visit(page, title, dragged[data], others[data])
            page.close()
    method = (
        "Median milliseconds from a real pointer event to the end of the painting of the frame "
        "that shows its result, in headless Chromium with no GPU, on the server's own cores."
    )
    targets = "Targets: 34, and 100 on 20,000 rows."
    first = "Until the first changed figure, or a progress bar. Target: 300."
    return [
        _table("Sliders and dragged figures", f"{method} {targets}", dragged, TARGETS),
        _table("Other controls", first, others, dict.fromkeys(TARGETS, OTHER_TARGET)),
    ]
