"""A student's tab in a teacher's room. It follows his scene, and sends her answers."""

from typing import Any

from knn_core.support.checks import InputError
from pages.shared.classroom import cards, rooms
from pages.shared.classroom.rooms import Room
from pages.shared.classroom.viewer import Showing, Viewer
from pages.shared.figures import html
from pages.shared.figures.html import Content, literal, tag
from pages.shared.session.tracking import watch


class Student(Viewer):
    def __init__(self, code: str, browser: str) -> None:
        self.code, self.browser = code, browser
        self._room: Room | None = None
        super().__init__()
        rooms.awaiting_a_room.add(self.space)

    def update(self) -> None:
        room = rooms.find(self.code)
        if room and room is not self._room and not room.admit(self.space, self.browser):
            room = None
        if room is not self._room:
            self._room = room
            self.forget_changes()
        super().update()

    def showing(self) -> Showing | None:
        if not (room := watch(lambda: self._room)):
            return None
        place = watch(lambda: room.place)
        slide = room.scenes.slides[place]
        is_revealed = watch(lambda: room.polls[place].is_revealed)
        return Showing(place, slide, bool(slide.question) and not is_revealed)

    def bar(self) -> Content:
        shown = self.showing()
        if not (shown and self._room):
            return tag("h1", "KNN Explorer")
        return cards.title(self._room.scenes, shown.place)

    def panel(self) -> Content:
        shown, room, key = self.showing(), self._room, self.answer_key()
        if not (shown and room):
            return tag("p", self._why_outside(), role="status")
        if not (shown.slide.question and key):
            return None
        place = shown.place
        own = watch(lambda: room.polls[place].answers.get(self.browser))
        texts = cards.texts(watch(lambda: room.polls[place].shown_texts))
        if not shown.is_concealed:
            return cards.asked(shown.slide.question), cards.outcome(key, own), texts
        sent = ["Your answer is ", html.bold(literal(own)), ". You can still change it."]
        status = tag("p", "Your answer is anonymous." if own is None else sent, role="status")
        return cards.asked(shown.slide.question), cards.answer_form(key, place, own), status, texts

    def click(self, sent: Any) -> None:
        place, typed = cards.answer_in(sent)
        shown, key = self.on_stage, self.answer_key()
        if not (self._room and shown and key and shown.place == place):
            raise InputError("This question is closed, so your answer was not counted.")
        self._room.answer(self.browser, place, key.read(typed))

    def _why_outside(self) -> str:
        if watch(lambda: rooms.find(self.code)):
            return f"This class is full: it has {rooms.MOST_STUDENTS} students."
        return "This class has ended, or its address was mistyped. Check it with your teacher."
