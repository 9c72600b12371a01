"""The KD-tree page in a real browser: a step, a new query, and a new k."""

from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from benchmarks.harness import Table, ms, require
from tests import driver

# Each action is timed in the page, from the event to the first frame after its result is drawn.
TIMES = """async () => {
    const find = (selector) => document.querySelector(selector);
    const walk = find(".kd-walk");
    async function time(act, done) {
        await new Promise((resolve) => setTimeout(resolve, 400));
        const start = performance.now();
        act();
        do await new Promise(requestAnimationFrame); while (!done());
        await new Promise((resolve) => setTimeout(resolve));
        return (performance.now() - start) / 1000;
    }
    const times = { step: [], query: [], k: [] };
    const press = (name) => find(`[data-do=${name}]`).click();
    press("restart");
    for (let step = 1; step <= 7; step++) {
        times.step.push(await time(() => press("next"), () => walk.dataset.frame == step));
    }
    const plane = find(".kd-plane").getBoundingClientRect();
    for (let turn = 0; turn < 7; turn++) {
        const place = { clientX: plane.x + 150 + 250 * Math.random(), clientY: plane.y + 150 };
        const click = () => find(".kd-plane").dispatchEvent(new MouseEvent("click", place));
        times.query.push(await time(click, () => walk.ariaBusy === "false"));
    }
    for (let k = 6; k <= 10; k++) {
        const more = () => find("[data-testid=stNumberInputStepUp]").click();
        times.k.push(await time(more, () => walk.innerText.includes(`the nearest ${k} could`)));
    }
    return times;
}"""


def _times(page: Page, name: str, count: int) -> list[str]:
    page.get_by_role("button", name="Time again").wait_for()
    driver.settle(page)
    shown = page.get_by_test_id("kd-walk").inner_text()
    require(f"{count:,} distances" in shown, f"the page draws {count} points of {name}")
    return [name, *(ms(median(times)) for times in page.evaluate(TIMES).values())]


def kd_tree_page() -> Table:
    table = pd.DataFrame(np.random.default_rng().normal(size=(50_000, 3)), columns=list("xyz"))
    data = table.to_csv(index=False).encode()
    with driver.serve() as server, driver.chromium() as browser:
        page = browser.new_page(viewport=driver.LAPTOP)
        page.goto(server.url + "kd-tree")
        rows = [_times(page, "the playground's 100 points", 100)]

        page.goto(server.url + "data")
        upload = page.locator("input[type=file]").first
        upload.set_input_files({"name": "normal.csv", "mimeType": "text/csv", "buffer": data})
        page.get_by_text("50,000").first.wait_for()
        driver.settle(page)
        driver.go_to(page, "KD-tree")
        page.get_by_role("combobox", name="Points", exact=True).click()
        page.get_by_role("option", name="Current data").click()
        page.get_by_text("rows are drawn").wait_for()
        rows.append(_times(page, "2,000 of an upload's 50,000 rows", 2000))
    note = (
        "Median milliseconds in Chromium, from the event until the result is painted. A step is "
        "drawn from a recording; a new query or k is searched by Python. A clicked query's own "
        "mark moves at once."
    )
    return Table("The KD-tree page", note, ["Points", "Step", "New query", "New k"], rows)
