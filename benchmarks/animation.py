"""Records the README's animation from the real app: python -m benchmarks.animation"""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw
from playwright.sync_api import Locator, Page

from tests import driver
from tests.playground_driver import Playground

FILE = driver.ROOT / "docs" / "playground.gif"
WIDTH, FRAME = 900, 80  # pixels, and milliseconds
ARROW = np.array([(0, 0), (0, 27), (7, 21), (12, 31), (16, 29), (12, 19), (20, 19)])
ANSWERS = "ABAABAAA"


class Film:
    """Takes a screenshot after each step, so the result does not depend on the machine's speed."""

    def __init__(self, page: Page) -> None:
        self.page, self.at, self.is_pressed = page, np.array([600.0, 400.0]), False
        self.frames: list[Image.Image] = []
        self.durations: list[int] = []

    def shoot(self, duration: int = FRAME) -> None:
        self.page.wait_for_timeout(200)
        frame = Image.open(BytesIO(self.page.screenshot())).convert("RGB")
        pen = ImageDraw.Draw(frame)  # a screenshot has no pointer
        if self.is_pressed:
            pen.ellipse([*(self.at - 18), *(self.at + 18)], outline="black", width=2)
        pen.polygon((ARROW + self.at).ravel().tolist(), fill="black", outline="white", width=2)
        size = WIDTH, round(WIDTH * frame.height / frame.width)
        self.frames.append(frame.resize(size, Image.Resampling.LANCZOS))
        self.durations.append(duration)

    def move(self, to: tuple[float, float], steps: int = 4) -> None:
        for place in np.linspace(self.at, to, steps + 1)[1:]:
            self.at = place
            self.page.mouse.move(*self.at)
            self.shoot()

    def drag(self, start: tuple[float, float], *stops: tuple[float, float], steps: int = 0) -> None:
        """With no stops, this is a click."""
        self.move(start)
        self.page.mouse.down()
        self.is_pressed = True
        self.shoot()
        for stop in stops:
            self.move(stop, steps)
        self.page.mouse.up()
        self.is_pressed = False
        self.shoot(4 * FRAME)

    def click(self, button: Locator) -> None:
        box = button.bounding_box()
        assert box
        self.drag((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))

    def save(self) -> None:
        """With one palette, a frame stores only the pixels that have changed."""
        sample = Image.fromarray(np.vstack([np.asarray(frame) for frame in self.frames[::6]]))
        palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self.frames)
        first.save(FILE, save_all=True, append_images=rest, duration=self.durations, loop=0)


def _explore(film: Film, app: Playground) -> None:
    app.set_k(1)
    film.shoot(6 * FRAME)
    film.drag(app.pixel(7.5, 1.5))
    film.drag(app.pixel(7.5, 1.5), app.pixel(9, 6), steps=12)
    film.drag(*app.along_slider(np.array([0, 0.6, 0.25])), steps=9)
    x, y = map(float, str(app.plot.get_attribute("data-query")).split(","))
    film.drag(app.pixel(x, y), app.pixel(3, 5.5), app.pixel(7, 4.6), steps=8)


def _ask(film: Film, app: Playground) -> None:
    app.press("Ask students")
    with app.page.expect_popup() as opened:
        app.press("Present")
    film.page = teacher = opened.value
    address = "http://" + teacher.locator("code").inner_text()
    teacher.get_by_text("Join address").click()
    browser = teacher.context.browser
    assert browser
    students = [browser.new_page(viewport=driver.PHONE) for _ in ANSWERS]
    for student in students:
        student.goto(address)
    teacher.get_by_text(f"{len(students)} students").wait_for()
    film.shoot(10 * FRAME)
    for count, (student, answer) in enumerate(zip(students, ANSWERS, strict=True), 1):
        student.get_by_role("button", name=answer, exact=True).click()
        teacher.wait_for_selector(f"[data-answers='{count}']")
        film.shoot(2 * FRAME)
    film.click(teacher.get_by_text("Reveal the answer"))
    film.shoot(22 * FRAME)


def record() -> None:
    with driver.serve() as server, driver.chromium() as browser:
        page = browser.new_context(viewport={"width": 1200, "height": 720}).new_page()
        page.goto(server.url)
        film, app = Film(page), Playground(page)
        driver.settle(page)
        _explore(film, app)
        _ask(film, app)
    film.save()


if __name__ == "__main__":
    record()
