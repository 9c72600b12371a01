"""Use the playground as a visitor does, in the data's own coordinates."""

import numpy as np
from playwright.sync_api import Page, expect

from tests.browser import gestures


class Playground:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.plot = page.get_by_test_id("playground")
        self.slider = page.get_by_role("slider", name="k", exact=True)
        self.sentence = page.locator(".knn-sentence")
        page.wait_for_selector('[data-testid="playground"][data-k]', timeout=120_000)

    @property
    def points(self) -> int:
        return int(self.plot.get_attribute("data-points") or 0)

    def shows(self, **marks: object) -> None:
        """Wait until the map now drawn has this `k`, or this many `points`."""
        for name, value in marks.items():
            expect(self.plot).to_have_attribute(f"data-{name}", str(value))

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        return gestures.pixel(self.plot, (x, y))

    def click(self, x: float, y: float) -> None:
        self.page.mouse.click(*self.pixel(x, y))

    def drag(self, start: gestures.Place, end: gestures.Place, finger: bool = False) -> None:
        gestures.drag(self.plot, start, end, finger=finger)

    def along_slider(self, shares: np.ndarray) -> np.ndarray:
        """Where on the screen the slider's thumb is, at these shares of its travel."""
        box = self.slider.bounding_box()
        assert box
        across = box["x"] + 12 + (box["width"] - 24) * shares
        return np.column_stack([across, np.full(len(shares), box["y"] + box["height"] / 2)])

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name, exact=True).click()

    def open(self, panel: str) -> None:
        gestures.open_panel(self.page, panel)

    def close(self) -> None:
        self.page.get_by_role("heading", name="KNN Explorer").click()
        expect(self.page.get_by_test_id("stPopoverBody")).to_have_count(0)

    def expand(self, section: str) -> None:
        """Open one of the sections beside the plot."""
        self.page.locator(".knn-panel summary", has_text=section).click()

    def start_from(self, name: str, points: int) -> None:
        self.open("Starting sets")
        self.page.get_by_test_id("stPopoverBody").get_by_text(name, exact=True).click()
        self.shows(points=points)
        self.close()

    def upload(self, name: str, content: bytes) -> None:
        self.open("Upload data")
        self.page.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "text/csv", "buffer": content}
        )

    def select(self, label: str, option: str) -> None:
        gestures.choose(self.page, label, option)

    def set_k(self, k: int) -> None:
        self.slider.fill(str(k))
        self.shows(k=k)

    def set_query(self, x: float, y: float) -> None:
        for axis, value in (("x", x), ("y", y)):
            self.page.get_by_label(f"Query {axis}").fill(str(value))
            self.page.get_by_label(f"Query {axis}").blur()
        self.shows(query=f"{x},{y}")

    def ask(self, words: str) -> str:
        """Ask students about the picture, and return the address of the homework."""
        self.press("Ask students")
        box = self.page.locator(".knn-scene-list textarea")
        box.fill(words)
        box.blur()
        self.press("Homework link")
        return self.page.get_by_label("Link for students").input_value()

    def map_pixels(self) -> str:
        return self.plot.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")
