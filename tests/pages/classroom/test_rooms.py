"""A teacher and his students, each on a socket of their own."""

import json
import time
from types import SimpleNamespace

import pytest

from knn_core.support.checks import InputError
from pages.shared.classroom import rooms
from pages.shared.classroom.student import Student, code_in
from pages.shared.classroom.teacher import Teacher
from pages.shared.figures.palette import NEUTRAL
from pages.shared.session.questions import Question
from tests.viewers import Tab, asking

CHOICE = Question("choices", "Which?", ("A", "B"), 1)
NUMBER = Question("number", "How many?", correct_number=8642.5, tolerance=0.0137)
TEXT = Question("text", "Why?")


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """An empty server, whose rooms see time pass only when a test adds to `clock.now`."""
    clock = SimpleNamespace(now=time.monotonic(), monotonic=lambda: clock.now)
    monkeypatch.setattr(rooms, "time", clock)
    monkeypatch.setattr(rooms, "_rooms", {})
    return clock


def present(scenes, saved=None, home="http://school.example/"):
    return Tab(Teacher(scenes, home, saved or {}))


def join(teacher, browser="ann", saved=None, waits=True):
    return Tab(Student(teacher.viewer.room.code, browser, saved or {}), waits)


def test_students_follow_the_teacher_and_each_has_her_own_copy():
    teacher = present(asking(None, None))
    ann, bob = join(teacher), join(teacher, "bob")
    first = bob.stage["slider-k"]["value"]
    assert ann.slide("k", first + 4).stage["slider-k"]["value"] == first + 4
    assert bob.stage["slider-k"]["value"] == teacher.stage["slider-k"]["value"] == first
    teacher.press("step", 1).press("step", 1)
    assert "Title 2 2 of 2" in ann.said and ann.stage["slider-k"]["value"] == first
    teacher.press("step", -1)
    assert ann.stage["slider-k"]["value"] == first + 4


def test_a_second_answer_replaces_the_first_even_from_another_tab():
    teacher = present(asking(CHOICE))
    join(teacher).answer(0, "A")
    join(teacher, "bob").answer(0, "A")
    again = join(teacher)
    assert "Your answer is A." in again.said
    again.answer(0, "B")
    assert "A 1 B 1 2 answers." in teacher.said
    assert "Correct: 1 of 2 answers." in teacher.press("reveal", 0).said
    assert "That is correct." in again.said


def test_an_answer_is_refused_after_the_reveal_and_after_a_move():
    teacher = present(asking(CHOICE, CHOICE))
    ann = join(teacher)
    teacher.press("step", 1)
    assert "closed" in ann.answer(0, "A").notice
    teacher.press("reveal", 1)
    assert "closed" in ann.answer(1, "A").notice
    assert not any(poll.answers for poll in teacher.viewer.room.polls)


@pytest.mark.parametrize("shows_figure", [False, True])
def test_no_message_holds_the_result_before_the_reveal(shows_figure):
    question = Question(**vars(NUMBER) | {"shows_figure": shows_figure})
    teacher = present(asking(question))
    ann = join(teacher).answer(0, "3").slide("k", 2)
    ann.send({"element": "score-by-k", "op": "numbers", "open": True})
    ann.send({"element": "score-by-k", "op": "share", "how": "image"})
    secrets = ["8642", "Title 1", '\\"lead\\"'] + ([] if shows_figure else ["best k"])
    for tab in ann, teacher:
        assert not [secret for secret in secrets if secret in tab.send().received]
    assert not ann.replies
    teacher.press("reveal", 0)
    assert not [secret for secret in secrets if secret not in ann.send().received]


def test_a_question_on_the_query_shows_the_points_and_hides_the_vote():
    teacher = present(asking(Question("query", "?"), page="scaling", figure="neighbours-scaled"))
    ann = join(teacher)
    figure = ann.stage["neighbours-scaled"]
    assert figure["points"] and figure["map"] is None
    assert figure["marks"][-1]["type"] == "query" and figure["marks"][-1]["colour"] == NEUTRAL
    assert "spokes" not in ann.received and "predicts" not in ann.received
    teacher.press("reveal", 0)
    correct = teacher.viewer.answer_key().written
    assert f"The correct answer is {correct}." in ann.said
    assert correct in json.dumps(ann.stage["scaled-key"], ensure_ascii=False)


def test_free_text_reaches_the_class_only_when_it_is_shown():
    teacher = present(asking(TEXT))
    ann, bob = join(teacher).answer(0, "zebra"), join(teacher, "bob")
    teacher.press("reveal", 0)
    assert "zebra" not in bob.send().received
    teacher.press("again", 0)
    ann.answer(0, "zebra")
    teacher.press("texts", 0, True)
    ann.answer(0, "unread by the teacher")
    assert "zebra" in bob.said and "unread" not in bob.received
    teacher.press("texts", 0, False)
    assert "zebra" not in bob.said


@pytest.mark.parametrize("sent", [["step", 1], ["reveal", 0], ["texts", 0, True], ["end"]])
def test_a_student_cannot_press_the_teachers_buttons(sent):
    teacher = present(asking(TEXT, None))
    ann = join(teacher).answer(0, "mine")
    before = teacher.said
    assert "not understood" in ann.press(*sent).notice
    assert teacher.said == before
    assert teacher.saved["secret"] not in ann.received


def test_only_the_key_opens_the_teachers_room():
    scenes = asking(CHOICE, None)
    teacher = present(scenes)
    room = teacher.viewer.room
    for key in "", room.code, "0" * 32:
        assert present(scenes, {"secret": key, "code": room.code}).viewer.room is not room
    assert present(scenes, teacher.saved).viewer.room is room


def test_a_class_finds_its_teacher_after_a_restart():
    scenes = asking(None, CHOICE)
    teacher = present(scenes).press("step", 1).press("reveal", 1)
    saved = teacher.saved
    rooms._rooms.clear()
    ann = join(teacher)
    assert "ended" in ann.said
    present(scenes, saved)
    assert "Title 2" in ann.said


def test_ending_a_room_deletes_its_answers():
    teacher = present(asking(TEXT))
    ann = join(teacher).answer(0, "zebra")
    assert "zebra" not in teacher.press("end").said
    assert "This class has ended" in ann.said and not ann.stage
    assert "secret" not in teacher.saved
    assert "Join at" in teacher.press("start").said and "ended" in ann.said


@pytest.mark.parametrize(("is_teacher_there", "minutes"), [(False, 30), (True, 360)])
def test_a_room_ends_by_itself(clock, is_teacher_there, minutes):
    teacher = present(asking(None))
    teacher.viewer.space.waker = (lambda: None) if is_teacher_there else None
    ann = join(teacher)
    clock.now += minutes * 60 - 1
    rooms.check_attendance()
    assert "Title 1" in ann.said
    clock.now += 2
    rooms.check_attendance()
    assert "ended" in ann.said and not rooms.is_any_open()


def test_a_full_room_takes_a_student_who_reloads_and_one_more_when_another_leaves(monkeypatch):
    monkeypatch.setattr(rooms, "MOST_STUDENTS", 2)
    teacher = present(asking(None))
    ann, bob, cy = (join(teacher, name) for name in ("ann", "bob", "cy"))
    assert "full" in cy.said and not cy.stage
    assert ann.stage and join(teacher).stage
    bob.viewer.close()
    assert cy.stage


def test_answers_are_limited_in_rate_and_in_length(clock):
    teacher = present(asking(TEXT))
    ann = join(teacher)
    assert "280 characters" in ann.answer(0, "x" * 281).notice
    for count in range(1, 7):
        ann.answer(0, f"try {count}")
    assert "Wait a few seconds" in ann.notice and "Your answer is try 5." in ann.said
    assert not join(teacher, "bob").answer(0, "his").replies
    clock.now += 5.1
    assert "Your answer is later." in ann.answer(0, "later").said


def test_a_server_has_a_limit_on_rooms():
    scenes = asking(None)
    first, *_ = (rooms.open_room(scenes) for _ in range(50))
    with pytest.raises(InputError, match="already has 50 classes"):
        rooms.open_room(scenes)
    assert rooms.open_room(scenes, first.secret) is first


@pytest.mark.parametrize(
    ("host", "warns"),
    [("localhost:8501", True), ("127.0.0.1", True), ("[::1]", True), ("192.168.1.4", False)],
)
def test_the_teacher_is_warned_of_an_address_that_students_cannot_reach(host, warns):
    assert ("cannot reach" in present(asking(None), home=f"http://{host}/").said) is warns


def test_a_code_is_read_as_it_is_typed():
    assert {code_in(typed) for typed in ("join/bc2df", " Bc2df ", "x.org/Join/BC2DF/")} == {"BC2DF"}
    assert code_in("join") == code_in("join/") == ""


def test_a_student_does_not_follow_another_room_that_has_her_code(monkeypatch):
    monkeypatch.setattr(rooms, "_code_for", lambda secret: "BBBBB")
    teacher = present(asking(None))
    ann = join(teacher)
    teacher.press("end")
    present(asking(None, None))
    for tab in ann, join(teacher, saved=ann.saved):
        assert "ended" in tab.said and not tab.stage
    assert join(teacher, "bob").stage


def test_the_reveal_shows_the_figure_that_was_asked_about():
    teacher = present(asking(CHOICE)).press("reveal", 0)
    first = teacher.stage["slider-k"]["value"]
    teacher.slide("k", first + 4).press("again", 0).press("reveal", 0)
    assert teacher.stage["slider-k"]["value"] == first


def test_a_late_edit_does_not_change_the_next_scene():
    teacher = present(asking(None, None))
    ann = join(teacher)
    first = ann.stage["slider-k"]["value"]
    edit = {"element": "slider-k", "value": first + 4, "scene": ann.parts["tab"]["stage"]["scene"]}
    assert ann.send(edit).stage["slider-k"]["value"] == first + 4
    teacher.press("step", 1)
    assert ann.send().send(edit | {"held": True}).stage["slider-k"]["value"] == first
    assert not ann.viewer.space.screen.held


@pytest.mark.parametrize("is_teacher_first", [True, False])
def test_an_answer_that_is_sent_while_reconnecting_is_counted(is_teacher_first):
    scenes = asking(CHOICE)
    teacher = present(scenes)
    his, hers = teacher.saved, join(teacher).saved
    rooms._rooms.clear()
    if is_teacher_first:
        teacher = present(scenes, his)
    ann = join(teacher, saved=hers, waits=False)
    ann.send_once({"element": "viewer-panel", "sent": [["answer", 0], {"answer": "B"}]})
    teacher = present(scenes, his)
    assert not ann.send().replies and "B 1 1 answer." in teacher.said


def test_an_abandoned_room_gives_way_to_a_new_one(clock, monkeypatch):
    monkeypatch.setattr(rooms, "MOST_ROOMS", 3)
    attended, older, newer = (present(asking(None)) for _ in range(3))
    ann = join(attended)
    ann.viewer.space.waker = lambda: None
    clock.now += 61
    present(asking(None))
    assert ["ended" in tab.said for tab in (attended, older, newer)] == [False, True, False]


def test_students_who_have_left_do_not_fill_a_room_for_ever(monkeypatch):
    monkeypatch.setattr(rooms, "MOST_STUDENTS", 1)
    teacher = present(asking(CHOICE))
    join(teacher).answer(0, "A").viewer.close()
    bob = join(teacher, "bob")
    assert "full" in bob.said
    teacher.press("again", 0)
    assert "Which?" in bob.said


def test_a_room_is_set_up_before_students_can_find_it():
    scenes = asking(None, CHOICE)
    with pytest.raises(ValueError):
        present(scenes, {"place": "first"})
    assert not rooms.is_any_open()
    ann, seen = Student("", "ann", {}), []
    ann.space.waker = lambda: seen.extend(room.showing() for room in rooms._rooms.values())
    present(scenes, {"place": 1, "revealed": [1]})
    ann.space.waker = None
    assert {(shown.place, shown.is_concealed) for shown in seen} == {(1, False)}


def test_the_teacher_can_hide_the_tally_until_the_answer_is_revealed():
    teacher = present(asking(CHOICE)).press("tally")
    join(teacher).answer(0, "A")
    assert "1 answer." in teacher.said and "A 1" not in teacher.said
    assert "A 1" in teacher.press("reveal", 0).said


def test_a_student_is_told_the_tolerance():
    assert "up to 0.0137 too high or too low" in join(present(asking(NUMBER))).said


def test_a_reload_after_the_end_starts_no_class_and_keeps_what_was_revealed(monkeypatch):
    scenes = asking(TEXT)
    saved = present(scenes).press("reveal", 0).press("end").saved
    with monkeypatch.context() as full_server:
        full_server.setattr(rooms, "MOST_ROOMS", 0)
        reloaded = present(scenes, saved)
    assert "has ended" in reloaded.said and not rooms.is_any_open()
    assert "lead" in reloaded.stage
    assert "Join at" in reloaded.press("start").said
