"""The pictures that a class shares."""

from collections import OrderedDict

import pytest

from pages.shared.classroom import previews, staging
from pages.shared.classroom.viewer import Embedded
from pages.shared.session.memory import NoRoom
from tests.viewers import Tab, slide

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
