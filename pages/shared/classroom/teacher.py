"""The teacher's tab, which presents a list of scenes. Only it can move, reveal or end its room."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import segno

from knn_core.support.wording import counted
from pages.shared.classroom import cards, previews, rooms
from pages.shared.classroom.network import is_local
from pages.shared.classroom.rooms import Poll
from pages.shared.classroom.viewer import Showing, Viewer
from pages.shared.figures import html
from pages.shared.figures.html import Content, tag
from pages.shared.session.questions import AnswerKey
from pages.shared.session.slides import SlideList
from pages.shared.session.tracking import watch


class Teacher(Viewer):
    is_in_class = True

    def __init__(self, scenes: SlideList, home: str, saved: dict[str, Any]) -> None:
        """`home` is the app's address, as his browser knows it."""
        self.home, self.shows_address = home, bool(saved.get("shows_address", True))
        self.shows_tally = bool(saved.get("shows_tally", True))
        # The server may have restarted, and what was revealed must stay so.
        place, revealed = int(saved.get("place", 0)), set(saved.get("revealed", []))
        super().__init__()
        if saved.get("has_ended"):  # a reload must not start another class
            self.room = rooms.Room(scenes, "", previews.prepare_from(scenes, place), revealed)
            self.room.add_teacher(self.space)
        else:
            self._open(scenes, str(saved.get("secret", "")), place, revealed)

    def _open(self, scenes: SlideList, secret: str, place: int, revealed: set[int]) -> None:
        place = previews.prepare_from(scenes, place, for_class=True)
        self.room = rooms.open_room(scenes, secret, place, revealed)
        self.room.add_teacher(self.space)

    def showing(self) -> Showing:
        return watch(lambda: self.room.showing())

    def saved(self) -> dict[str, Any]:
        room = self.room
        own = {
            "place": room.place,
            "revealed": [place for place, poll in enumerate(room.polls) if poll.is_revealed],
            "shows_address": self.shows_address,
            "shows_tally": self.shows_tally,
        }
        if not self._is_open():
            return own | {"has_ended": True}
        return own | {"code": room.code, "secret": room.secret}

    def bar(self) -> Content:
        shown, scenes = self.showing(), self.room.scenes
        if not self._is_open():
            actions = [html.button("Start a new class", sends=["start"])]
        else:
            joined = counted(watch(lambda: self.room.present), "student")
            expanded = watch(lambda: self.shows_address)
            actions = [
                html.button(f"Join address ({joined})", sends=["address"], aria_expanded=expanded),
                html.button("End the class", sends=["end"], data_confirm=_END),
            ]
        return cards.title(scenes, shown), tag("nav", actions, cards.arrows(scenes, shown.place))

    def panel(self) -> Content:
        status: Content
        if not self._is_open():
            status = tag("p", html.literal("The class has ended. Students no longer see it."))
        else:
            status = self._invitation() if watch(lambda: self.shows_address) else None
        return self._question(), status

    def click(self, sent: Any) -> None:
        room = self.room
        match sent:
            case ["step", int(step)]:
                room.go_to(previews.prepare_from(room.scenes, room.place + step, for_class=True))
            case ["reveal", int(place)]:
                room.change_poll(place, lambda poll: replace(poll, is_revealed=True))
            case ["again", int(place)]:
                room.change_poll(place, lambda _: Poll())
            case ["texts", int(place), bool(show)]:
                room.change_poll(place, lambda poll: _with_texts(poll, show))
            case ["address"]:
                self.shows_address = not self.shows_address
            case ["tally"]:
                self.shows_tally = not self.shows_tally
            case ["end"]:
                room.end()
            case ["start"] if not self._is_open():
                self._open(room.scenes, "", room.place, set())
                self.shows_address = True
            case _:
                raise ValueError(sent)

    def _is_open(self) -> bool:
        return watch(lambda: rooms.find(self.room.code) is self.room)

    def _invitation(self) -> Content:
        address = f"{self.home}join/{watch(lambda: self.room.code)}"
        warning = (
            "Students cannot reach this address, because it means “this computer”. Start the app "
            "with --host 0.0.0.0. Then change the start of this tab's address to the computer's "
            "address on the network."
        )
        return tag(
            "section",
            tag("img", src=_qr_code(address), alt="A QR code of the address"),
            tag("p", "Join at ", tag("code", address.removeprefix("http://"))),
            tag("p", warning, kind="knn-warning") if is_local(address) else None,
            kind="knn-invitation",
        )

    def _question(self) -> Content:
        shown, key = self.showing(), self.answer_key()
        if not (shown.slide.question and key):
            return None
        place = shown.place
        poll: Poll = watch(lambda: self.room.polls[place])
        if poll.is_revealed:
            action = html.button("Ask again", sends=["again", place], data_confirm=_AGAIN)
        else:
            action = html.button("Reveal the answer", sends=["reveal", place], kind=_PRIMARY)
        # On a projector, the bars could lead students to change their answers.
        shows_bars = poll.is_revealed or watch(lambda: self.shows_tally)
        label = "Hide the tally" if shows_bars else "Show the tally"
        can_hide = not (poll.is_revealed or key.takes_text)
        toggle = html.button(label, sends=["tally"], kind="knn-link") if can_hide else None
        return tag(
            "section",
            cards.asked(shown.slide.question),
            cards.tally(key, poll.answers.values(), poll.is_revealed, shows_bars),
            cards.outcome(key, None) if poll.is_revealed else None,
            tag("p", action, toggle, kind="knn-actions"),
            _free_answers(key, poll, place),
        )


_PRIMARY = "knn-button knn-primary"
_END = "End the class for everyone? Its answers are then deleted."
_AGAIN = "Ask this question again? Its answers so far are then deleted."


def _free_answers(key: AnswerKey, poll: Poll, place: int) -> Content:
    """His screen may be projected, so he must ask even to read them there."""
    if not (key.takes_text and poll.answers):
        return None
    if poll.shown_texts:
        hide = html.button("Hide the answers", sends=["texts", place, False])
        return cards.texts(poll.shown_texts), tag("p", hide)
    summary = tag("summary", "Read the answers on this screen only")
    reading = tag("details", summary, cards.texts(sorted(poll.answers.values())), data_key=place)
    show = html.button("Show the answers to the class", sends=["texts", place, True])
    return reading, tag("p", show)


def _with_texts(poll: Poll, show: bool) -> Poll:
    """Sorted, so that the order tells nothing of who wrote them. Later answers are not added."""
    return replace(poll, shown_texts=tuple(sorted(poll.answers.values())) if show else ())


@lru_cache(rooms.MOST_ROOMS)
def _qr_code(address: str) -> str:
    return segno.make_qr(address, error="m").svg_data_uri(light="white", omitsize=True)
