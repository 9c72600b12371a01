"""Back and Next buttons for a figure that is built in steps, and the words of the current step."""

from collections.abc import Callable
from dataclasses import dataclass

from pages.lesson import layout
from pages.shared.figures import html, live
from pages.shared.figures.live import Live
from pages.shared.session.settings import Setting


@dataclass(frozen=True)
class Stepper:
    """Call it for the current step, from 1 to `count`. A change of step reruns no script."""

    name: str
    setting: Setting[int]  # 0 means the last step, however many there are
    count: Live[int]

    def __call__(self) -> int:
        step, count = self.setting.get(), live.now(self.count)
        return step if 1 <= step <= count else count

    def show(self, words: Callable[[], tuple[str, str]]) -> None:
        """The buttons, and then the current step's title and paragraph, which `words` gives."""

        def text() -> html.Content:
            title, paragraph = words()
            heading = html.tag("b", title, kind="knn-step-title", role="heading", aria_level=2)
            return [heading, html.tag("p", paragraph)]

        self.show_buttons()
        html.show(f"{self.name}-step", text, announced=True)

    def show_buttons(self) -> None:
        html.show(f"{self.name}-buttons", self._buttons, on_click=self._move, css=layout.CSS)

    def _move(self, direction: object) -> None:
        step = self() + (1 if direction == "next" else -1)
        if 1 <= step <= live.now(self.count):
            self.setting.set(step)

    def _buttons(self) -> html.Node:
        count = live.now(self.count)
        # With `disabled`, a button would lose the keyboard's focus at the first or last step.
        at_start, at_end = (str(self() == end).lower() for end in (1, count))
        return html.tag(
            "div",
            html.button("Back", sends="back", aria_disabled=at_start),
            html.button(
                "Next step", sends="next", kind="knn-button knn-forward", aria_disabled=at_end
            ),
            html.tag("span", f"Step {self()} of {count}"),
            kind="knn-stepper",
        )
