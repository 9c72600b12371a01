"""A teacher's room: the scene that his class sees, and its answers. It lives only in memory."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary, WeakSet

from knn_core.support.checks import InputError
from knn_core.support.frozen import FrozenMap
from pages.shared.session.slides import SlideList
from pages.shared.session.workspace import Workspace

MOST_ROOMS, MOST_STUDENTS = 50, 300
MOST_ANSWERS, IN_SECONDS = 5, 5  # from one browser
WITHOUT_TEACHER, LONGEST = 30 * 60, 6 * 3600  # seconds after which a room ends
LETTERS, CODE_LENGTH = "BCDFGHJKMNPQRSTVWXZ23456789", 5  # no vowels, and none that look alike


@dataclass(frozen=True)
class Poll:
    """How one scene's question stands."""

    answers: FrozenMap[str, str] = field(default_factory=FrozenMap)  # by browser
    is_revealed: bool = False
    shown_texts: tuple[str, ...] = ()  # the free answers that the teacher has shown to the class


class Room:
    """Only a teacher's viewer, which has shown the `key`, calls `go_to`, `change_poll` or `end`."""

    def __init__(self, scenes: SlideList, code: str, key: str) -> None:
        self.scenes, self.code, self.key = scenes, code, key
        self.place, self.present = 0, 0  # among the scenes; how many students are connected
        self.polls = [Poll() for _ in scenes.slides]
        self.teachers = WeakSet[Workspace]()
        self._students = WeakKeyDictionary[Workspace, str]()  # and the browser of each
        self._answered: dict[str, list[float]] = {}  # when each browser last did
        self._lock = threading.RLock()
        self._opened = self._teacher_seen = time.monotonic()

    def admit(self, space: Workspace, browser: str) -> bool:
        """Whether there is room for this student. Someone who has answered keeps her place."""
        with self._lock:
            known = {*self._students.values(), *self._answered}
            if browser not in known and len(known) >= MOST_STUDENTS:
                return False
            self._students[space] = browser
            return True

    def answer(self, browser: str, place: int, answer: str) -> None:
        """Count an answer, in place of any earlier one from this browser."""
        with self._lock:
            poll, now = self.polls[place], time.monotonic()
            if place != self.place or poll.is_revealed:
                raise InputError("This question is closed, so your answer was not counted.")
            recent = [then for then in self._answered.get(browser, []) if now - then < IN_SECONDS]
            if len(recent) >= MOST_ANSWERS:
                raise InputError("That answer was not counted. Wait a few seconds, and try again.")
            self._answered[browser] = [*recent, now]
            self.polls[place] = replace(poll, answers=poll.answers | {browser: answer})
            waiting = [space for space, own in self._students.items() if own == browser]
            _wake([*self.teachers, *waiting])

    def go_to(self, place: int) -> None:
        self.place = min(max(place, 0), len(self.polls) - 1)
        self._wake_everyone()

    def change_poll(self, place: int, change: Callable[[Poll], Poll]) -> None:
        with self._lock:
            self.polls[place] = change(self.polls[place])
        self._wake_everyone()

    def end(self) -> None:
        if _rooms.get(self.code) is self:
            _rooms.pop(self.code, None)
        self._wake_everyone()

    def check_attendance(self) -> None:
        """Count the students, and end the room if its time is over."""
        now = time.monotonic()
        with self._lock:
            if any(space.waker for space in self.teachers):
                self._teacher_seen = now
            present = len({browser for space, browser in self._students.items() if space.waker})
            if present != self.present:
                self.present = present
                _wake(list(self.teachers))
        if now - self._teacher_seen > WITHOUT_TEACHER or now - self._opened > LONGEST:
            self.end()

    def _wake_everyone(self) -> None:
        with self._lock:
            _wake([*self.teachers, *self._students])


_rooms: dict[str, Room] = {}
_opening = threading.Lock()
awaiting_a_room = WeakSet[Workspace]()  # students whose teacher may be about to come back


def find(code: str) -> Room | None:
    return _rooms.get(code)


def open_room(scenes: SlideList, code: str = "", key: str = "") -> tuple[Room, bool]:
    """The room with this code and key, or a new one, and whether it is new.

    A code that is free is used again, so that a class finds its teacher after a restart.
    """
    with _opening:
        room = _rooms.get(code)
        if room and secrets.compare_digest(room.key.encode(), key.encode(errors="replace")):
            return room, False
        if len(_rooms) >= MOST_ROOMS:
            raise InputError(f"This server already has {MOST_ROOMS} classes. Try again later.")
        while code in _rooms or len(code) != CODE_LENGTH or set(code) - set(LETTERS):
            code = "".join(secrets.choice(LETTERS) for _ in range(CODE_LENGTH))
        room = _rooms[code] = Room(scenes, code, secrets.token_urlsafe())
    _wake(list(awaiting_a_room))
    return room, True


def check_attendance() -> None:
    for room in list(_rooms.values()):
        room.check_attendance()


def _wake(spaces: list[Workspace]) -> None:
    for space in spaces:
        space.wake()
