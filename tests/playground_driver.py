"""Use the playground as a visitor does, in the data's own coordinates."""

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

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.page.mouse.move(*self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end), steps=8)
        self.page.mouse.up()

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name, exact=True).click()

    def open(self, panel: str) -> None:
        self.page.get_by_test_id("stPopoverButton").filter(has_text=panel).click()

    def close(self) -> None:
        self.page.get_by_text("k-nearest neighbours.").click()
        expect(self.page.get_by_test_id("stPopoverBody")).to_have_count(0)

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
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def set_k(self, k: int) -> None:
        self.slider.fill(str(k))
        self.shows(k=k)

    def set_query(self, x: float, y: float) -> None:
        for axis, value in (("x", x), ("y", y)):
            self.page.get_by_label(f"Query {axis}").fill(str(value))
            self.page.get_by_label(f"Query {axis}").blur()
        self.shows(query=f"{x},{y}")

    def map_pixels(self) -> str:
        return self.plot.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")
