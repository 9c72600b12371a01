"""A student who works through a list of scenes alone. Her browser keeps her answers."""

from contextlib import suppress
from typing import Any

import pandas as pd

from knn_core.support.checks import InputError
from knn_core.support.frozen import FrozenMap
from pages.shared.classroom import cards, previews
from pages.shared.classroom.viewer import Showing, Viewer
from pages.shared.figures import html
from pages.shared.figures.html import Content, tag
from pages.shared.server import downloads
from pages.shared.session.questions import AnswerKey, one_line
from pages.shared.session.slides import SlideList
from pages.shared.session.tracking import watch

MARKS = {True: "correct", False: "incorrect", None: "not marked"}
HEADS = ["name", "list", "scene", "title", "question", "my answer", "correct answer", "result"]
LONGEST_NAME = 80  # characters
_RETURNED = "This browser has kept earlier answers. If they are not yours, press “Start again”."
_AGAIN = "Start again? Your answers are then deleted from this browser."


class Homework(Viewer):
    def __init__(self, scenes: SlideList, saved: dict[str, Any]) -> None:
        self.scenes = scenes
        self.asked = [place for place, slide in enumerate(scenes.slides) if slide.question]
        self.answers = FrozenMap[int, str]()
        self._restore(saved.get("answers", []))
        self.asks_for_name = False
        self.has_returned = bool(self.answers)  # on a shared computer, this may be someone else
        self.place = previews.prepare_from(scenes, int(saved.get("place", 0)))
        super().__init__()

    def showing(self) -> Showing:
        place = watch(lambda: self.place)
        is_open = watch(lambda: place in self.asked and place not in self.answers)
        return Showing(place, self.scenes.slides[place], is_open)

    def saved(self) -> dict[str, Any]:
        return {"place": self.place, "answers": sorted(self.answers.items())}

    def bar(self) -> Content:
        shown, done = self.showing(), watch(lambda: len(self.answers))
        is_asking = watch(lambda: self.asks_for_name)
        label = f"Answer sheet ({done} of {len(self.asked)})"
        actions = [
            html.button(label, sends=["name"], aria_expanded=is_asking),
            html.button("Start again", sends=["again"], data_confirm=_AGAIN),
        ]
        arrows = cards.arrows(self.scenes, shown.place)
        returned = (
            tag("p", _RETURNED, kind="knn-note") if watch(lambda: self.has_returned) else None
        )
        own = tag("div", actions if done else None, kind="knn-own-answers")
        name = _name_form() if done and is_asking else None
        return cards.title(self.scenes, shown), own, tag("nav", arrows), name, returned

    def panel(self) -> Content:
        shown, key = self.showing(), self.answer_key()
        if not (shown.slide.question and key):
            return None
        own = watch(lambda: self.answers.get(shown.place))
        reply = cards.answer_form(key, shown.place, own) if own is None else cards.outcome(key, own)
        return cards.asked(shown.slide.question), reply

    def click(self, sent: Any) -> None:
        self.has_returned = False
        match sent:
            case ["step", int(step)]:
                self.place = previews.prepare_from(self.scenes, self.place + step)
            case ["name"]:
                self.asks_for_name = not self.asks_for_name
            case [["sheet"], {"name": str(typed)}]:
                name = one_line(typed[:LONGEST_NAME])
                downloads.save_csv("answer-sheet.csv", self.answer_sheet(name))
            case ["again"]:
                self.answers, self.place, self.asks_for_name = FrozenMap(), 0, False
                self.forget_changes()
            case ["other tab", []]:  # she has started again there
                self.answers, self.asks_for_name = FrozenMap(), False
            case ["other tab", list(answers)]:
                self._restore(answers)
            case _:
                self._answer(*cards.answer_in(sent))

    def answer_sheet(self, name: str) -> pd.DataFrame:
        """A row for each question. It gives away no answer to one that is still open."""
        answered = [self.scenes.slides[place] for place in self.answers]
        keys = dict(zip(self.answers, previews.answer_keys(answered), strict=True))
        rows = []
        for place in self.asked:
            slide, answer = self.scenes.slides[place], self.answers.get(place)
            assert slide.question
            title, marked = "", ["", "", "not answered"]
            if answer is not None:
                key, title = keys[place], slide.title
                marked = [answer, key.written, MARKS[key.is_correct(answer)]]
            rows.append([name, self.scenes.title, place + 1, title, slide.question.text, *marked])
        return pd.DataFrame(rows, columns=HEADS)

    def _restore(self, answers: list[tuple[int, str]]) -> None:
        """Add the answers that the browser has kept. This must not depend on any preview."""
        for place, answer in answers:
            if place in self.asked and place not in self.answers:
                question = self.scenes.slides[place].question
                assert question
                key = AnswerKey() if question.kind == "query" else AnswerKey.of(question, None)
                with suppress(InputError):  # it was not stored by this page
                    self.answers |= {place: key.read(str(answer))}

    def _answer(self, place: int, typed: str) -> None:
        """The first answer stands, because it shows her the result."""
        if place in self.asked and place not in self.answers:
            (key,) = previews.answer_keys([self.scenes.slides[place]])
            self.answers |= {place: key.read(typed)}


def _name_form() -> Content:
    """The name goes on the sheet only. The browser does not keep it, since it may be shared."""
    checks: Any = {"maxlength": LONGEST_NAME, "required": "", "pattern": r".*\S.*"}
    field = tag("input", name="name", autocomplete="off", autofocus="", **checks)
    return html.form(tag("label", "Your name", field), submit="Download", sends=["sheet"])
