"""The queue, and the results that visitors keep or share."""

import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from knn_core import InputError
from knn_core.datasets.builtin import builtin
from knn_core.experiments.projection import Projection
from knn_core.scoring.study import Study
from pages.shared.session import jobs, queue, turns
from pages.shared.session.workspace import Workspace


class Private:
    """Stands for an upload."""


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return condition()


def ask(space, *args, **options):
    with space.commanded():
        return jobs.start(*args, **options)


class Endless:
    """Work that goes on until it is released, or stopped."""

    def __init__(self):
        self.release, self.begun, self.ended, self.inside, self.most = (
            threading.Event(),
            [],
            [],
            set(),
            0,
        )

    def work(self, name, progress):
        self.begun.append(name)
        try:
            progress.show("so far")
            while not self.release.is_set():
                self.inside.add(name)
                self.most = max(self.most, len(self.inside))
                time.sleep(0.002)
                self.inside.remove(name)
                progress.advance(0.5)
            return name
        finally:
            self.ended.append(name)


@pytest.fixture
def endless(monkeypatch):
    monkeypatch.setattr(jobs, "_shared", {})
    monkeypatch.setattr(queue, "SLICE", 0.005)
    work = Endless()
    yield work
    work.release.set()
    assert eventually(lambda: len(work.ended) == len(work.begun))


def test_results_on_an_upload_are_kept_for_one_visitor_and_only_the_latest():
    calls, upload = [], Private()

    def work(_, number):
        calls.append(number)

    for _ in range(2):
        with Workspace().commanded():
            for number in (1, 2, 1, 3, 1, 2):
                jobs.cached(work, upload, number, keep=2)
    assert calls == [1, 2, 3, 2] * 2


def test_thirty_who_ask_at_once_share_one_job_which_stops_only_when_all_have_left(endless):
    wine, spaces = jobs.publish(builtin("wine")), [Workspace() for _ in range(30)]
    (job,) = {ask(space, "Working", endless.work, wine) for space in spaces}
    assert eventually(lambda: job.latest == "so far") and job.final is None
    for space in spaces[1:]:
        space.stop_jobs()
    assert not job.stopped
    spaces[0].stop_jobs()
    assert eventually(lambda: endless.ended == [wine])
    endless.release.set()
    again = ask(spaces[0], "Working", endless.work, wine)
    assert again.over.wait(30) and again.final is wine


def test_thirty_different_jobs_all_make_progress_on_no_more_threads_than_cores(endless):
    started = [ask(Workspace(), "Working", endless.work, Private()) for _ in range(30)]
    assert eventually(lambda: all(job.fraction for job in started))
    assert endless.most <= queue.THREADS
    quick = ask(Workspace(), "Quick", lambda _: "done", Private())
    assert quick.over.wait(30) and not any(job.done for job in started)


def test_a_new_request_ends_the_one_that_it_replaces(endless):
    space = Workspace()
    old = ask(space, "Working", endless.work, "old")
    assert eventually(lambda: old.fraction)
    ask(space, "Working", endless.work, "new")
    assert eventually(lambda: endless.ended == ["old"]) and old.final is None


def test_visitors_who_leave_at_any_moment_never_keep_a_core(endless):
    random = np.random.default_rng(0)
    for _ in range(400):
        ask(space := Workspace(), "Working", endless.work, Private())
        time.sleep(random.exponential(0.0005))
        space.stop_jobs()
    assert eventually(lambda: not (queue._running or queue._begun or queue._waiting))
    last = ask(Workspace(), "Quick", lambda _: "done", Private())
    assert last.over.wait(30) and last.final == "done"


def test_a_jobs_error_reaches_whoever_reads_its_result():
    def work(_):
        raise InputError("No rows.")

    job = ask(Workspace(), "Working", work, Private())
    assert job.over.wait(30)
    with pytest.raises(InputError, match="No rows"):
        assert job.final


def test_the_jobs_of_a_tab_that_is_away_wait_for_it_unless_another_wants_them(endless):
    away, here = Workspace(), Workspace()
    own = ask(away, "Own", endless.work, Private())
    (shared,) = {ask(space, "Shared", endless.work, "wine") for space in (away, here)}
    assert eventually(lambda: own.fraction and shared.fraction)
    try:
        queue.pause_for([away])
        assert eventually(lambda: own not in queue._running)
        endless.release.set()
        assert shared.over.wait(30) and not own.over.wait(0.1)
    finally:
        queue.pause_for([])
    assert own.over.wait(30) and own.final


def test_a_job_may_ask_for_a_quick_result_which_is_then_kept_for_nobody():
    kept = []

    def inner(_):
        kept.append(weakref.ref(made := Private()))
        return made

    job = ask(Workspace(), "Working", lambda upload: bool(jobs.cached(inner, upload)), Private())
    assert job.over.wait(30) and job.final and kept[0]() is None


def test_scripts_take_turns_but_none_holds_up_the_rest_by_waiting(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST", 60)
    inside, counts, together = [], [], threading.Barrier(8)

    def work():
        inside.append(None)
        time.sleep(0.002)
        counts.append(len(inside))
        inside.pop()

    def script(_):
        with turns.in_turn():
            work()
            with turns.standing_aside():
                together.wait(30)
            work()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(script, range(8)))
    assert counts == [1] * 16


def test_what_is_made_from_a_part_of_a_shared_result_is_shared():
    def visit():
        with Workspace().commanded():
            study = jobs.cached(Study.of, jobs.publish(builtin("wine")))
            return jobs.cached(lambda _: object(), jobs.cached(Projection.of, study, (0, 1)).study)

    assert visit() is visit()
