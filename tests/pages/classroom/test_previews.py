"""The pictures that a class shares."""

import threading
from collections import OrderedDict

import pytest

from pages.shared.classroom import previews, staging
from pages.shared.classroom.homework import Homework
from pages.shared.classroom.viewer import Embedded
from pages.shared.server import viewing
from pages.shared.session import memory, priority
from pages.shared.session.memory import NoRoom
from pages.shared.session.questions import Prediction, Question
from tests.viewers import Tab, asking, slide

CURVE = slide("")


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setattr(previews, "_kept", OrderedDict())


def test_a_failure_for_lack_of_memory_is_tried_again(monkeypatch):
    def fail(*_):
        raise NoRoom.for_work("This figure")

    monkeypatch.setattr(previews, "RETRY", 1000)
    with monkeypatch.context() as shortage:
        shortage.setattr(staging, "staged_elements", fail)
        tab = Tab(Embedded(CURVE.page, CURVE.link))
    assert not tab.stage and "more memory" in tab.parts["tab"]["stage"]["note"]
    previews._kept[CURVE.page, CURVE.link].expires -= 1000
    assert "score-by-k" in tab.stage


def test_the_oldest_previews_make_room_for_new_ones(monkeypatch):
    entry = {"frame": {"parts": {"map": "x" * 10_000_000}, "fault": ""}}
    monkeypatch.setattr(previews, "_preview", lambda *_: previews.Preview([entry]))
    futures = {}
    for name in "abac":
        futures[name] = previews.request("lesson", name)
        futures[name].result(60)
    assert [name for _, name in previews._kept] == ["a", "c"]
    assert previews.request("lesson", "a") is futures["a"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [(CURVE.link[:-9], "damaged"), (slide("", figure="gone").link, "not on its page")],
)
def test_a_scene_that_cannot_be_shown_says_why(text, reason):
    tab = Tab(Embedded(CURVE.page, text))
    assert not tab.stage and reason in tab.parts["tab"]["stage"]["note"]


@pytest.fixture
def gate(monkeypatch):
    """Previews wait until this is set, except the one whose link is "quick"."""
    gate = threading.Event()

    def preview(page, text):
        if text != "quick":
            gate.wait(20)
        return previews.Preview(prediction=Prediction(("cat", "dog"), "dog"))

    monkeypatch.setattr(previews, "_preview", preview)
    yield gate
    gate.set()


def test_a_class_does_not_queue_behind_others_and_their_queue_has_a_limit(gate, monkeypatch):
    monkeypatch.setattr(previews, "MOST_UNFINISHED", 7)
    monkeypatch.setattr(previews, "MOST_PREVIEWS", 2)
    slow = [previews.request("lesson", name) for name in "abcdef"]
    queued = previews.request("lesson", "quick")
    assert "busy" in previews.request("lesson", "one more").result(0).fault
    assert previews.request("lesson", "quick", for_class=True).result(15) is queued.result(0)
    assert previews.request("lesson", "a") is slow[0] and not slow[0].done()


def test_an_answer_stays_queued_until_its_preview_is_ready(gate):
    tab = Tab(Homework(asking(Question("query", "?")), {}), waits=False)
    tab.send_once({"element": "viewer-panel", "sent": [["answer", 0], {"answer": "cat"}]})
    assert tab.socket.status["ack"] == 0 and not tab.viewer.answers
    gate.set()
    assert "Your answer was cat. The correct answer is dog." in tab.said
    assert tab.socket.status["ack"] == 1


def test_a_first_touch_does_not_wait_for_its_own_edit(monkeypatch):
    tab, waiting = Tab(Embedded(CURVE.page, CURVE.link)), []
    monkeypatch.setattr(
        priority._edits_changed, "wait_for", lambda *_: waiting.append(threading.current_thread())
    )
    assert tab.slide("k", 9).stage["slider-k"]["value"] == 9
    assert threading.current_thread() not in waiting


@pytest.mark.parametrize("error", [NoRoom.for_work("This figure"), RuntimeError()])
def test_a_first_touch_that_fails_can_be_repeated(error, monkeypatch):
    def fail(*_):
        raise error

    tab = Tab(Embedded(CURVE.page, CURVE.link))
    with monkeypatch.context() as failure:
        failure.setattr(staging, "staged_elements", fail)
        assert tab.slide("k", 9).parts["tab"]["stage"]["note"]
    assert tab.slide("k", 9).stage["slider-k"]["value"] == 9
    assert not tab.parts["tab"]["stage"]["note"]


def test_a_viewer_keeps_no_results_of_an_earlier_scene():
    tab = Tab(Homework(asking(None, None), {}))
    tab.viewer.space.results["a function"] = OrderedDict()
    assert not tab.press("step", 1).viewer.space.results


def test_a_disconnected_viewer_is_paused_and_is_dropped_when_memory_is_short(monkeypatch):
    here, gone = (Embedded(CURVE.page, CURVE.link) for _ in range(2))
    here.space.waker = lambda: None
    visits = {each.space.token: viewing._Visit(each) for each in (here, gone)}
    monkeypatch.setattr(viewing, "_visits", visits)
    assert viewing.disconnected() == [gone.space]
    for visit in visits.values():
        visit.seen -= 20
    for free in memory.on_shortage:
        free()
    assert list(visits) == [here.space.token]
