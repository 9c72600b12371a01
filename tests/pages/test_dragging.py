"""What keeps drags quick when many visitors edit at once."""

import asyncio
import threading

import numpy as np
import pytest

from knn_core import InputError, plain
from pages.shared.figures.marks import SHADES
from pages.shared.server import steps
from pages.shared.session.tracking import Derived, Reads, watch
from tests.pages.playground_visitor import Player, sampled
from tests.visitor import pixels


@pytest.mark.parametrize(("editors", "least"), [(1, 45_000), (8, 20_000), (30, 10_000)])
def test_a_held_map_is_smaller_in_a_crowd_but_exact_and_whole_on_release(editors, least):
    player = Player()
    player.space.screen.editors = editors
    player.edit({"op": "move", "row": 0, "from": player.points[0], "to": [1, 6], "held": True})
    assert least <= pixels(player["map"]).size < 1.02 * least
    points, classes = np.array(player.points), player["drawing"]["targets"]
    for place, code in zip(*sampled(player["map"]), strict=True):
        votes = np.bincount(classes, plain.take(plain.measure(points, place), 5))
        assert code // SHADES == votes.argmax()
    assert pixels(player.edit({"op": "release"})["map"]).size >= 200_000
    assert player["scores"]["lines"]


def test_quick_steps_run_one_at_a_time_in_order(monkeypatch):
    monkeypatch.setattr(steps, "LONGEST_TURN", 60)
    runner, events = steps.Steps(), []

    def step(number):
        events.append(number)
        threading.Event().wait(0.002)  # which would let any other step begin
        events.append(number)

    async def run():
        await asyncio.gather(*(runner.run(lambda n=n: step(n)) for n in range(10)))

    asyncio.run(run())
    assert events == sorted(2 * [*range(10)])


def test_a_slow_step_does_not_hold_up_the_next():
    runner, next_has_run = steps.Steps(), threading.Event()

    async def run():
        slow = runner.run(lambda: next_has_run.wait(30))
        return await asyncio.gather(slow, runner.run(next_has_run.set))

    assert asyncio.run(run())[0]


def test_a_visitor_counts_once_as_an_editor_and_not_for_long(monkeypatch):
    runner, one, other = steps.Steps(), object(), object()
    monkeypatch.setattr(steps, "RECENT", 60)
    assert [runner.count_editors(each) for each in (one, one, other, one)] == [1, 1, 2, 2]
    monkeypatch.setattr(steps, "RECENT", 0.001)
    threading.Event().wait(0.05)
    assert runner.count_editors(other) == 1


def test_a_derived_value_is_computed_once_and_each_caller_follows_its_reads():
    given, calls = [1], []

    def double():
        calls.append(number := watch(lambda: given[0]))
        if not number:
            raise InputError("There is nothing to double.")
        return 2 * number

    derived, first, second, failed = Derived(double), Reads(), Reads(), Reads()
    for reads in (first, second):
        with reads.recording():
            assert derived() == 2
    assert calls == [1] and not first.stale
    given[0] = 0
    assert first.stale and second.stale
    with failed.recording(), pytest.raises(InputError):
        derived()
    given[0] = 3
    assert failed.stale and derived() == 6
