"""A teacher's room: the scene that his class sees, and its answers. It lives only in memory."""

import hashlib
import re
import secrets
import threading
import time
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary, WeakSet

from knn_core.support.checks import InputError
from knn_core.support.frozen import FrozenMap
from pages.shared.classroom.viewer import Showing
from pages.shared.session.slides import SlideList
from pages.shared.session.workspace import Workspace

MOST_ROOMS, MOST_STUDENTS = 50, 300
MOST_ANSWERS, RATE_WINDOW = 5, 5  # from one browser, in so many seconds
TEACHER_TIMEOUT, ROOM_TIMEOUT = 30 * 60, 6 * 3600  # seconds after which a room ends
EMPTY_TIMEOUT = 60  # seconds with no teacher, after which an empty room may give way to a new one
LETTERS, CODE_LENGTH = "BCDFGHJKMNPQRSTVWXZ23456789", 5  # no vowels, and none that look alike
_SECRET = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class Poll:
    """How one scene's question stands."""

    answers: FrozenMap[str, str] = field(default_factory=FrozenMap)  # by browser
    is_revealed: bool = False
    shown_texts: tuple[str, ...] = ()  # the free answers that the teacher has shown to the class


class Room:
    """Only a teacher's viewer, which has the `secret`, calls `go_to`, `change_poll` or `end`."""

    def __init__(
        self, scenes: SlideList, secret: str, place: int, revealed: Container[int]
    ) -> None:
        self.scenes, self.code, self.secret = scenes, _code_for(secret), secret
        self.fingerprint = _digest(secret).hex()  # unlike the short code, this cannot be forged
        self.place, self.present = place, 0  # among the scenes; how many students are connected
        self.polls = [Poll(is_revealed=at in revealed) for at in range(len(scenes.slides))]
        self._teachers = WeakSet[Workspace]()
        self._students = WeakKeyDictionary[Workspace, str]()  # and the browser of each
        self._answered: dict[str, list[float]] = {}  # when each browser last did
        self._lock = threading.RLock()
        self._opened = self._teacher_seen = time.monotonic()

    def showing(self) -> Showing:
        place = self.place
        slide = self.scenes.slides[place]
        return Showing(place, slide, bool(slide.question) and not self.polls[place].is_revealed)

    def add_teacher(self, space: Workspace) -> None:
        with self._lock:
            self._teachers.add(space)

    def admit(self, space: Workspace, browser: str) -> bool:
        """Whether there is room for this student. An answer to this scene keeps her place."""
        with self._lock:
            known = {*self._students.values(), *self.polls[self.place].answers}
            if browser not in known and len(known) >= MOST_STUDENTS:
                return False
            self._students[space] = browser
            return True

    def leave(self, space: Workspace) -> None:
        with self._lock:
            self._students.pop(space, None)

    def answer(self, browser: str, place: int, answer: str) -> None:
        """Count an answer, in place of any earlier one from this browser."""
        with self._lock:
            poll, now = self.polls[place], time.monotonic()
            if place != self.place or poll.is_revealed:
                raise InputError("This question is closed, so your answer was not counted.")
            recent = [then for then in self._answered.get(browser, []) if now - then < RATE_WINDOW]
            if len(recent) >= MOST_ANSWERS:
                raise InputError("That answer was not counted. Wait a few seconds, and try again.")
            self._answered[browser] = [*recent, now]
            self.polls[place] = replace(poll, answers=poll.answers | {browser: answer})
            waiting = [space for space, own in self._students.items() if own == browser]
            _wake([*self._teachers, *waiting])

    def go_to(self, place: int) -> None:
        self.place = place
        self._wake_everyone()

    def change_poll(self, place: int, change: Callable[[Poll], Poll]) -> None:
        with self._lock:
            self.polls[place] = change(self.polls[place])
        self._wake_everyone()

    def end(self) -> None:
        with _opening:
            if _rooms.get(self.code) is self:
                del _rooms[self.code]
        with self._lock:
            self.polls = [Poll(is_revealed=poll.is_revealed) for poll in self.polls]
        self._wake_everyone()

    def check_attendance(self) -> None:
        """Count the students, and end the room if its time is over."""
        now = time.monotonic()
        with self._lock:
            if any(space.waker for space in self._teachers):
                self._teacher_seen = now
            self._answered = {
                browser: times
                for browser, times in self._answered.items()
                if now - times[-1] < RATE_WINDOW
            }
            present = len({browser for space, browser in self._students.items() if space.waker})
            if present != self.present:
                self.present = present
                _wake(list(self._teachers))
        if now - self._teacher_seen > TEACHER_TIMEOUT or now - self._opened > ROOM_TIMEOUT:
            self.end()

    @property
    def is_abandoned(self) -> bool:
        with self._lock:
            is_used = any(space.waker for space in [*self._teachers, *self._students])
        return not is_used and time.monotonic() - self._teacher_seen > EMPTY_TIMEOUT

    def _wake_everyone(self) -> None:
        with self._lock:
            _wake([*self._teachers, *self._students])


_rooms: dict[str, Room] = {}
_opening = threading.RLock()
_waiting = WeakSet[Workspace]()  # of all rooms and of none: a teacher may be about to come back


def find(code: str) -> Room | None:
    return _rooms.get(code)


def wake_when_a_room_opens(space: Workspace) -> None:
    with _opening:
        _waiting.add(space)


def open_room(
    scenes: SlideList, secret: str = "", place: int = 0, revealed: Container[int] = ()
) -> Room:
    """The room with this secret, or a new one that starts at this place.

    The code follows from the secret, so that a class finds its teacher again after a restart.
    """
    with _opening:
        room = _rooms.get(_code_for(secret))
        if room and secrets.compare_digest(room.secret.encode(), secret.encode(errors="replace")):
            return room
        if len(_rooms) >= MOST_ROOMS:
            _end_oldest_abandoned()
        if len(_rooms) >= MOST_ROOMS:
            raise InputError(f"This server already has {MOST_ROOMS} classes. Try again later.")
        while not _SECRET.fullmatch(secret) or _code_for(secret) in _rooms:
            secret = secrets.token_hex(16)
        room = Room(scenes, secret, place, revealed)
        _rooms[room.code] = room
        _wake(list(_waiting))
    return room


def _end_oldest_abandoned() -> None:
    if room := next((room for room in _rooms.values() if room.is_abandoned), None):
        room.end()


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _code_for(secret: str) -> str:
    return "".join(LETTERS[byte % len(LETTERS)] for byte in _digest(secret)[:CODE_LENGTH])


def is_any_open() -> bool:
    return bool(_rooms)


def check_attendance() -> None:
    for room in list(_rooms.values()):
        room.check_attendance()


def _wake(spaces: list[Workspace]) -> None:
    for space in spaces:
        space.wake()
