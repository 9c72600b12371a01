"""A visitor's gestures on any page, for the browser tests and the benchmarks."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Locator, Page, expect

from tests import driver

Place = tuple[float, float]


def finish(page: Page) -> None:
    """Wait until the page is idle, its figures are drawn, and nothing is still filling in."""
    loading = "[data-testid=stBidiComponentRegular]:not(:has([data-element]))"
    undrawn = ".knn-figure:not([data-drawn], [hidden])"
    busy = page.locator(f"[data-testid=stProgress], .knn-progress, {loading}, {undrawn}")
    driver.settle(page)
    while busy.count():
        expect(busy).to_have_count(0, timeout=300_000)
        driver.settle(page)


@contextmanager
def frames_held(page: Page) -> Iterator[None]:
    """Hold back the page's animation frames, so that nothing is drawn until the block ends."""
    release = page.evaluate_handle(
        """() => {
            const [usual, frames] = [requestAnimationFrame, []];
            window.requestAnimationFrame = (draw) => frames.push(draw);
            return () => {
                window.requestAnimationFrame = usual;
                frames.forEach((draw) => usual(draw));
            };
        }"""
    )
    yield
    release.evaluate("release => release()")


def choose(page: Page, label: str, option: str) -> None:
    box = page.get_by_role("combobox", name=label, exact=True)
    box.click()
    box.fill(option)  # a long list draws only the options in view
    page.get_by_role("option", name=option, exact=True).click()


def set_number(page: Page, label: str, value: int) -> None:
    field = page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")


def open_tab(page: Page, name: str) -> None:
    page.get_by_role("tab", name=name).click()


def open_panel(page: Page, name: str) -> None:
    page.get_by_test_id("stPopoverButton").filter(has_text=name).first.click()


def slider(page: Page, label: str = "k") -> Locator:
    return page.get_by_role("slider", name=label, exact=True).first


def element(page: Page, name: str) -> Locator:
    """A live element, by its name in Python."""
    return page.locator(f'[data-element="{name}"]')


def figure(page: Page, name: str) -> Locator:
    return page.locator(f'.knn-figure[data-name="{name}"]')


def pixel(plot: Locator, place: Place) -> Place:
    """Where on the screen a place on a figure's axes is."""
    plot.scroll_into_view_if_needed()
    return plot.locator(".knn-graph").evaluate(
        """(graph, [x, y]) => {
            const { xaxis, yaxis } = graph._fullLayout;
            const { left, top, width } = graph.getBoundingClientRect();
            const along = (axis, at) => ((axis._offset + axis.c2p(at)) * width) / graph.offsetWidth;
            return [left + along(xaxis, x), top + along(yaxis, y)];
        }""",
        place,
    )


def drag(
    plot: Locator, start: Place, end: Place, *, finger: bool = False, let_go: bool = True
) -> None:
    """Drag across a figure, between places on its axes."""
    drag_pixels(plot.page, pixel(plot, start), pixel(plot, end), finger=finger, let_go=let_go)


def drag_pixels(
    page: Page, start: Place, end: Place, *, finger: bool = False, let_go: bool = True
) -> None:
    """With a `finger`, the page's context needs `has_touch`."""
    if not finger:
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=8)
        if let_go:
            page.mouse.up()
        return
    screen = page.context.new_cdp_session(page)
    for step in range(9):
        x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
        touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        screen.send("Input.dispatchTouchEvent", touch)
    if let_go:
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def open_sections(page: Page) -> None:
    """Open every closed section, and any within it."""
    finish(page)
    closed = page.locator("[data-testid=stExpander] > details:not([open]) > summary:visible")
    while closed.count():
        closed.first.click()
        finish(page)
    own = page.locator("[data-element] details:not([open]) > summary:visible")
    for summary in own.element_handles():  # once each, since opening one may close another
        summary.click()
        finish(page)


def every_view(page: Page) -> Iterator[str]:
    """Open each of the page's tabs, and every section and tab in it. Yields the tab's name."""
    open_sections(page)
    tabs = page.get_by_role("tab").all_inner_texts()
    yield tabs[0] if tabs else ""
    for tab in tabs[1:]:
        page.get_by_role("tab", name=tab, exact=True).click()
        open_sections(page)
        yield tab
