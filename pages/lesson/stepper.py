"""Back and Next buttons for a figure that is built in steps, and the words of the current step."""

from collections.abc import Callable
from dataclasses import dataclass

from pages.shared.figures import html
from pages.shared.session.settings import Setting


@dataclass(frozen=True)
class Stepper:
    """Call it for the current step, from 1 to `count`. A change of step reruns no script."""

    name: str
    count: int

    def __call__(self) -> int:
        return min(max(self._setting.get(), 1), self.count)

    def show(self, words: Callable[[], tuple[str, str]]) -> None:
        """`words` gives the current step's title and its paragraph."""

        def text() -> html.Content:
            title, paragraph = words()
            heading = html.tag("b", title, kind="knn-step-title", role="heading", aria_level=2)
            return [heading, html.tag("p", paragraph)]

        html.show(f"{self.name}-buttons", self._buttons, on_click=self._move)
        html.show(f"{self.name}-step", text, announced=True)

    @property
    def _setting(self) -> Setting[int]:
        return Setting(f"lesson-{self.name}-step", 1)

    def _move(self, direction: object) -> None:
        step = self() + (1 if direction == "next" else -1)
        if 1 <= step <= self.count:
            self._setting.set(step)

    def _buttons(self) -> html.Node:
        # With `disabled`, a button would lose the keyboard's focus at the first or last step.
        at_start, at_end = (str(self() == end).lower() for end in (1, self.count))
        return html.tag(
            "div",
            html.button("Back", sends="back", aria_disabled=at_start),
            html.button(
                "Next step", sends="next", kind="knn-button knn-forward", aria_disabled=at_end
            ),
            html.tag("span", f"Step {self()} of {self.count}"),
            kind="knn-stepper",
        )
