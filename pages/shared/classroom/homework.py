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
from pages.shared.session.questions import AnswerKey
from pages.shared.session.slides import Slide, SlideList
from pages.shared.session.tracking import watch

MARKS = {True: "correct", False: "incorrect", None: "not marked"}
_AGAIN = "Start again? Your answers are then deleted from this browser."


class Homework(Viewer):
    def __init__(self, scenes: SlideList, saved: dict[str, Any]) -> None:
        self.scenes = scenes
        self.asked = [place for place, slide in enumerate(scenes.slides) if slide.question]
        self.answers, self.place = FrozenMap[int, str](), 0
        for place, answer in saved.get("answers", []):
            with suppress(InputError):  # it was not stored by this page
                if place in self.asked:
                    self.answers |= {place: _key_of(scenes.slides[place]).read(str(answer))}
        self._go_to(int(saved.get("place", 0)))
        super().__init__()

    def showing(self) -> Showing:
        place = watch(lambda: self.place)
        is_open = watch(lambda: place in self.asked and place not in self.answers)
        return Showing(place, self.scenes.slides[place], is_open)

    def saved(self) -> dict[str, Any]:
        return {"place": self.place, "answers": list(self.answers.items())}

    def bar(self) -> Content:
        place, done = self.showing().place, watch(lambda: len(self.answers))
        actions = [
            html.button(f"Answer sheet ({done} of {len(self.asked)})", sends=["sheet"]),
            html.button("Start again", sends=["again"], data_confirm=_AGAIN),
        ]
        arrows = cards.arrows(self.scenes, place)
        return cards.title(self.scenes, place), tag("nav", actions if done else None, arrows)

    def panel(self) -> Content:
        shown, key = self.showing(), self.answer_key()
        if not (shown.slide.question and key):
            return None
        own = watch(lambda: self.answers.get(shown.place))
        reply = cards.answer_form(key, shown.place, own) if own is None else cards.outcome(key, own)
        return cards.asked(shown.slide.question), reply

    def click(self, sent: Any) -> None:
        match sent:
            case ["step", int(step)]:
                self._go_to(self.place + step)
            case ["sheet"]:
                downloads.save_csv("answer-sheet.csv", self.answer_sheet())
            case ["again"]:
                self.answers, self.place = FrozenMap(), 0
                self.forget_changes()
            case _:
                self._answer(*cards.answer_in(sent))

    def answer_sheet(self) -> pd.DataFrame:
        """A row for each question. It gives away no answer to one that is still open."""
        rows = []
        for place in self.asked:
            slide, answer = self.scenes.slides[place], self.answers.get(place)
            assert slide.question
            marked = ["", "", "not answered"]
            if answer is not None:
                key = _key_of(slide)
                marked = [answer, key.written, MARKS[key.is_correct(answer)]]
            rows.append([self.scenes.title, place + 1, slide.title, slide.question.text, *marked])
        heads = ["list", "scene", "title", "question", "my answer", "correct answer", "result"]
        return pd.DataFrame(rows, columns=heads)

    def _go_to(self, place: int) -> None:
        self.place = min(max(place, 0), len(self.scenes.slides) - 1)
        for slide in self.scenes.slides[self.place :][:2]:
            previews.request(slide.page, slide.link)

    def _answer(self, place: int, typed: str) -> None:
        """The first answer stands, because it shows her the result."""
        if place in self.asked and place not in self.answers:
            self.answers |= {place: _key_of(self.scenes.slides[place]).read(typed)}


def _key_of(slide: Slide) -> AnswerKey:
    assert slide.question
    if slide.question.kind != "query":
        return AnswerKey.of(slide.question, None)
    preview = previews.request(slide.page, slide.link).result()
    return AnswerKey.of(slide.question, preview.prediction)
