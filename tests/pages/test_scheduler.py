"""Fair shares of the processor, on a simulated clock."""

from collections import Counter
from types import SimpleNamespace

import pytest

from pages.shared.session import scheduler as module
from pages.shared.session.scheduler import TURN, Scheduler


class Visitor:
    pass


class Task:
    def __init__(self, visitor, awaited=False):
        self.visitors, self.awaited = {visitor}, awaited

    def is_ready(self):
        return True

    def resume(self):
        pass


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(module, "time", clock)
    return clock


def take_turns(scheduler, clock, count, successor=lambda task: task):
    """Each visitor's turns. After its turn, a task asks again or is replaced by its successor."""
    turns = Counter()
    for _ in range(count):
        clock.now += TURN
        for task in list(scheduler.running):
            turns.update(task.visitors)
            scheduler.ask(following := successor(task))
            if following is not task:
                scheduler.leave(task)
    return turns


@pytest.mark.parametrize("newcomers", [False, True], ids=["the same visitors", "ever new ones"])
def test_six_who_keep_starting_new_jobs_leave_a_long_job_its_share(clock, newcomers):
    scheduler, steady = Scheduler(2), Task(patient := Visitor())
    scheduler.ask(steady)
    take_turns(scheduler, clock, 100)
    for _ in range(6):
        scheduler.ask(Task(Visitor(), awaited=True))

    def successor(task):
        visitor = Visitor() if newcomers else next(iter(task.visitors))
        return task if task is steady else Task(visitor, awaited=True)

    turns = take_turns(scheduler, clock, 700, successor)
    assert turns[patient] >= 0.8 * 2 * 700 / 7


def test_ten_jobs_get_no_more_time_than_one(clock):
    scheduler, greedy, modest = Scheduler(1), Visitor(), Visitor()
    for visitor in [greedy] * 10 + [modest]:
        scheduler.ask(Task(visitor))
    turns = take_turns(scheduler, clock, 200)
    assert turns[modest] == pytest.approx(100, abs=3)


def test_a_newcomer_has_the_next_turn_however_many_are_waiting(clock):
    scheduler = Scheduler(2)
    for _ in range(30):
        scheduler.ask(Task(Visitor()))
    take_turns(scheduler, clock, 100)
    scheduler.ask(Task(newcomer := Visitor(), awaited=True))
    assert take_turns(scheduler, clock, 2)[newcomer]


def test_a_job_that_a_page_waits_for_goes_before_the_same_visitors_others(clock):
    scheduler, visitor = Scheduler(1), Visitor()
    for task in (Task(visitor), Task(visitor), headline := Task(visitor, awaited=True)):
        scheduler.ask(task)
    take_turns(scheduler, clock, 3)
    for _ in range(5):
        take_turns(scheduler, clock, 1)
        assert list(scheduler.running) == [headline]


def test_a_job_that_cannot_end_its_turn_does_not_hold_up_the_next(clock):
    scheduler = Scheduler(1)
    scheduler.ask(stuck := Task(Visitor()))
    scheduler.ask(other := Task(Visitor()))
    assert list(scheduler.running) == [stuck]
    clock.now += 1
    scheduler.pause_for([])
    assert list(scheduler.running) == [stuck, other]
