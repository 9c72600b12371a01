"""Jobs, and the results that visitors keep or share."""

import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from streamlit.runtime.scriptrunner import StopException

from knn_core import InputError
from knn_core.datasets.builtin import builtin
from knn_core.experiments.projection import Projection
from knn_core.scoring.study import Study
from knn_core.support.progress import checkpoint
from pages.shared.session import job as job_module
from pages.shared.session import jobs, priority
from pages.shared.session.job import scheduler
from pages.shared.session.workspace import Workspace


class Private:
    """Stands for an upload."""


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return condition()


def call(work, *args, progress=None):
    """A job cannot be a closure, but it can be given one."""
    return work(*args, progress) if isinstance(work, Endless) else work(*args)


def ask(space, label, work, *args, **options):
    with space.commanded():
        return jobs.start(label, call, work, *args, **options)


def cached(work, *args, **options):
    return jobs.cached(call, work, *args, **options)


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

    def __call__(self, name, progress):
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
    monkeypatch.setattr("pages.shared.session.scheduler.TURN", 0.005)
    monkeypatch.setattr("pages.shared.session.scheduler.OVERDUE", 10)
    work = jobs.publish(Endless())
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
                cached(work, upload, number, keep=2)
    assert calls == [1, 2, 3, 2] * 2


def test_thirty_who_ask_at_once_share_one_job_which_stops_only_when_all_have_left(endless):
    wine, spaces = jobs.publish(builtin("wine")), [Workspace() for _ in range(30)]
    (job,) = {ask(space, "Working", endless, wine) for space in spaces}
    assert eventually(lambda: job.latest == "so far") and job.final is None
    for space in spaces[1:]:
        space.stop_jobs()
    assert not job.stopped
    spaces[0].stop_jobs()
    assert eventually(lambda: endless.ended == [wine])
    endless.release.set()
    again = ask(spaces[0], "Working", endless, wine)
    assert again.over.wait(30) and again.final is wine


def test_thirty_different_jobs_all_make_progress_on_no_more_threads_than_cores(endless):
    started = [ask(Workspace(), "Working", endless, Private()) for _ in range(30)]
    assert eventually(lambda: all(job.fraction for job in started))
    assert endless.most <= scheduler.cores
    quick = ask(Workspace(), "Quick", lambda _: "done", Private())
    assert quick.over.wait(30) and not any(job.done for job in started)


def test_a_new_request_ends_the_one_that_it_replaces(endless):
    space = Workspace()
    old = ask(space, "Working", endless, "old")
    assert eventually(lambda: old.fraction)
    ask(space, "Working", endless, "new")
    assert eventually(lambda: endless.ended == ["old"]) and old.final is None


def test_visitors_who_leave_at_any_moment_never_keep_a_core(endless):
    random = np.random.default_rng(0)
    for _ in range(400):
        ask(space := Workspace(), "Working", endless, Private())
        time.sleep(random.exponential(0.0005))
        space.stop_jobs()
    assert eventually(lambda: not (scheduler.running or scheduler.waiting or job_module._begun))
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
    own = ask(away, "Own", endless, Private())
    (shared,) = {ask(space, "Shared", endless, "wine") for space in (away, here)}
    assert eventually(lambda: own.fraction and shared.fraction)
    try:
        scheduler.pause_for([away])
        assert eventually(lambda: own not in scheduler.running)
        endless.release.set()
        assert shared.over.wait(30) and not own.over.wait(0.1)
    finally:
        scheduler.pause_for([])
    assert own.over.wait(30) and own.final


def test_a_job_may_ask_for_a_quick_result_which_is_then_kept_for_nobody():
    kept = []

    def inner(_):
        kept.append(weakref.ref(made := Private()))
        return made

    job = ask(Workspace(), "Working", lambda upload: bool(cached(inner, upload)), Private())
    assert job.over.wait(30) and job.final and kept[0]() is None


def test_scripts_take_turns_but_none_holds_up_the_rest_by_waiting(monkeypatch):
    monkeypatch.setattr(priority, "LONGEST", 60)
    inside, counts, together = [], [], threading.Barrier(8)

    def work():
        inside.append(None)
        time.sleep(0.002)
        counts.append(len(inside))
        inside.pop()

    def script(_):
        with priority.one_script_at_a_time():
            work()
            with priority.letting_others_run():
                together.wait(30)
            work()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(script, range(8)))
    assert counts == [1] * 16


def anything(_):
    return object()


def test_what_is_made_from_a_part_of_a_shared_result_is_shared():
    def visit():
        with Workspace().commanded():
            study = jobs.cached(Study.of, jobs.publish(builtin("wine")))
            return jobs.cached(anything, jobs.cached(Projection.of, study, (0, 1)).study)

    assert visit() is visit()


def test_jobs_that_reach_a_checkpoint_under_one_lock_all_finish(endless):
    lock = threading.Lock()  # as Python 3.11 has one for all owners of a cached property

    def work(_):
        with lock:
            time.sleep(0.01)
            checkpoint()

    started = [ask(Workspace(), "Working", work, Private()) for _ in range(4 * scheduler.cores)]
    assert all(job.over.wait(30) for job in started)


def test_a_function_that_may_hold_one_visitors_data_is_refused():
    upload = Private()

    def closure():
        return upload

    def with_default(own=upload):
        return own

    in_a_page = {"__name__": "__main__", "upload": upload}
    exec("def reads_a_global(): return upload", in_a_page)
    holders = closure, with_default, lambda: upload, partial(anything, upload), Endless().__call__
    with Workspace().commanded():
        for function in (*holders, in_a_page["reads_a_global"], Endless()):
            for use in (jobs.cached, partial(jobs.start, "Working")):
                with pytest.raises(TypeError, match="cannot be a job"):
                    use(function)


def test_work_that_is_stopped_with_its_script_is_done_again_for_those_who_wait(monkeypatch):
    monkeypatch.setattr(jobs, "_shared", {})
    begun, asked = threading.Event(), threading.Event()

    @jobs.publish
    def work():
        if begun.is_set():
            return "done"
        begun.set()
        asked.wait(30)
        raise StopException

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(cached, work)
        assert begun.wait(30)
        second = pool.submit(cached, work)
        time.sleep(0.05)
        asked.set()
        assert isinstance(first.exception(30), StopException) and second.result(30) == "done"
    assert cached(work) == "done"


def test_a_job_that_raises_anything_at_all_ends_as_a_failure_and_frees_its_core():
    def work(_):
        raise StopException

    job = ask(Workspace(), "Working", work, Private())
    assert job.over.wait(30) and job not in scheduler.running
    with pytest.raises(RuntimeError, match="Working failed"):
        job.result()
