"""A student's tab in a teacher's room. It follows his scene, and sends her answers."""

import time
from typing import Any

from knn_core.support.checks import InputError
from pages.shared.classroom import cards, rooms
from pages.shared.classroom.rooms import Room
from pages.shared.classroom.viewer import Showing, Viewer
from pages.shared.figures import html
from pages.shared.figures.html import Content, literal, tag
from pages.shared.session.screen import NotReady, Reply
from pages.shared.session.tracking import watch

RETURN_TIMEOUT = 20  # seconds for which an answer waits for its teacher, after a restart
_CODE_FIELD: Any = {
    "placeholder": "Class code",
    "autocapitalize": "characters",
    "autocomplete": "off",
    "spellcheck": "false",
}


def code_in(address: str) -> str:
    """The code in an address that was typed by hand, or in the end of one."""
    last = address.strip(" /.").rpartition("/")[2].upper()
    return "" if last == "JOIN" else last


class Student(Viewer):
    is_in_class = True

    def __init__(self, code: str, browser: str, saved: dict[str, Any]) -> None:
        self.code, self.browser = code, browser
        self._fingerprint = str(saved.get("room", ""))  # of the room that she first joined
        self._wait_until = time.monotonic() + RETURN_TIMEOUT if self._fingerprint else 0.0
        self._room: Room | None = None
        super().__init__()
        rooms.wake_when_a_room_opens(self.space)

    def update(self) -> None:
        room = self._find_room()
        if room and room is not self._room and not room.admit(self.space, self.browser):
            room = None
        if room is not self._room:
            self._room, self._wait_until = room, 0.0
            self._fingerprint = room.fingerprint if room else self._fingerprint
            self.forget_changes()
        super().update()

    def showing(self) -> Showing | None:
        room = watch(lambda: self._room)
        return watch(room.showing) if room else None

    def saved(self) -> dict[str, Any]:
        return {"room": self._fingerprint}

    def close(self) -> None:
        if self._room:
            self._room.leave(self.space)
        super().close()

    def bar(self) -> Content:
        shown = self.showing()
        if not (shown and self._room):
            return tag("h1", "Join a class")
        return cards.title(self._room.scenes, shown)

    def panel(self) -> Content:
        shown, room, key = self.showing(), self._room, self.answer_key()
        if not (shown and room):
            field = tag("input", name="code", aria_label="Class code", **_CODE_FIELD)
            form = html.form(field, submit="Join", sends="join", data_key="code")
            return tag("p", literal(self._why_outside()), role="status"), form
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

    def click(self, sent: Any) -> Reply | None:
        match sent:
            case ["join", {"code": str(typed)}]:
                if not (room := rooms.find(code_in(typed))):
                    raise InputError("No class has this code. Check it with your teacher.")
                return {"go_to": f"join/{room.code}"}
        self._answer(*cards.answer_in(sent))
        return None

    def _answer(self, place: int, typed: str) -> None:
        shown, key = self.shown, self.answer_key()
        is_being_prepared = shown and shown.place == place and not self.preview
        if is_being_prepared or time.monotonic() < self._wait_until:
            raise NotReady
        if not (self._room and shown and key and shown.place == place):
            raise InputError("This question is closed, so your answer was not counted.")
        self._room.answer(self.browser, place, key.read(typed))

    def _find_room(self) -> Room | None:
        """Her own room. Once that has ended, a stranger could open another with its code."""
        room = rooms.find(self.code)
        return room if room and self._fingerprint in ("", room.fingerprint) else None

    def _why_outside(self) -> str:
        if not self.code:
            return "Type the code at the end of the address that your teacher shows."
        if watch(self._find_room):
            return f"This class is full: it has {rooms.MOST_STUDENTS} students."
        return "This class has ended, or its address was mistyped. Check it with your teacher."
