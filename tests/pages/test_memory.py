"""The memory that all visitors share. No work here says beforehand what it will need."""

import gc
import os
import threading
import time
import weakref

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.metrics import pairwise_distances

from benchmarks.harness import large_table
from knn_core import InputError, read_table
from knn_core.support.progress import checkpoint
from knn_core.table import read_file
from pages.shared.session import jobs, memory, worker
from pages.shared.session.memory import MB
from pages.shared.session.screen import Part
from pages.shared.session.workspace import Workspace
from tests.pages.test_jobs import Private, ask, cached, eventually
from tests.visitor import Visitor

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def limit(monkeypatch):
    """A budget of 300 MB, of which large work may have 270, beyond what is in use now."""
    worker.call(os.getpid)
    with Workspace().commanded():
        cached(lambda: None)
    memory.make_room()
    monkeypatch.setattr(memory, "SERVER", memory.used())
    monkeypatch.setattr(memory, "BUDGET", 300 * MB)
    return memory.SERVER + memory.BUDGET


def megabytes(count):
    return np.empty(count * MB, np.uint8)


def outcome(work, *args):
    job = ask(Workspace(), "Work", work, *args)
    assert job.over.wait(60)
    return job.result()


@pytest.mark.parametrize(
    "work",
    [
        lambda: np.zeros((20_000, 20_000)),
        lambda: [megabytes(100) for _ in range(4)],  # none of which is ever written to
        lambda: pd.get_dummies(np.arange(30_000)),
        lambda: pairwise_distances(np.ones((10_000, 2))),
    ],
    ids=["one array", "several", "pandas", "scikit-learn"],
)
def test_arrays_beyond_the_budget_are_refused_before_they_are_allocated(work):
    with pytest.raises(InputError, match=r"Work needs more memory than is free.*share 300 MB"):
        outcome(work)
    with Workspace().commanded(), pytest.raises(InputError, match="needs more memory"):
        cached(work)
    assert outcome(lambda: np.zeros(100 * MB, np.uint8).max()) == 0


def test_memory_that_is_not_in_arrays_is_caught_at_the_next_checkpoint(limit):
    sizes = []

    def work():
        held = []
        while len(held) < 1000:
            held.append(b"x" * MB)
            sizes.append(psutil.Process().memory_info().rss)
            time.sleep(0.001)
            checkpoint()

    with pytest.raises(InputError, match="needs more memory"):
        outcome(work)
    assert limit - 50 * MB < max(sizes) + sum(map(memory.resident, memory.workers)) <= limit


def test_work_waits_for_anothers_memory_while_small_work_goes_on():
    going, begun = threading.Event(), []

    def holding(size):
        held = megabytes(size)
        begun.append(size)
        going.wait(30)
        return len(held) // MB

    def start(size):
        job = ask(Workspace(), "Work", holding, size)
        time.sleep(0.4)  # after which the scheduler no longer waits for the end of its turn
        return job

    first = start(255)
    assert eventually(lambda: begun)
    second = start(120)
    assert eventually(lambda: second.status == "Work: waiting for memory")
    assert outcome(lambda: len(megabytes(15))) == 15 * MB and begun == [255]
    going.set()
    assert second.over.wait(30) and (first.final, second.final) == (255, 120)


def test_work_that_can_never_fit_is_refused_at_once_and_costs_others_nothing(monkeypatch):
    going, shortages = threading.Event(), []
    monkeypatch.setattr(memory, "on_shortage", [lambda: shortages.append(None)])
    other = ask(Workspace(), "Work", lambda: (megabytes(50), going.wait(60)))
    assert eventually(lambda: other._usage.largest)
    with pytest.raises(InputError, match="needs more memory"):
        outcome(megabytes, 80_000)
    assert not other.done and not shortages
    going.set()


def test_a_measurement_that_fails_refuses_the_array(monkeypatch):
    def no_more_files(large):
        raise OSError(24, "Too many open files")

    monkeypatch.setattr(memory, "free", no_more_files)
    with pytest.raises(memory.NoRoom), memory.within_budget("Work"):
        megabytes(8)


def test_a_live_figure_keeps_to_the_budget_too():
    part = Part(lambda: len(megabytes(400)))
    assert part.refresh() and "This figure needs more memory" in part.fault


def test_two_jobs_that_both_outgrow_their_share_both_finish():
    both = threading.Barrier(2)

    def work(tries):
        held = [megabytes(100)]
        if not next(tries):
            both.wait(30)
        return len([*held, megabytes(120)])

    started = [ask(Workspace(), "Work", work, iter(range(9))) for _ in range(2)]
    assert all(job.over.wait(30) and job.final == 2 for job in started)


def test_what_can_be_spared_is_dropped_before_work_is_refused(monkeypatch):
    spare = [np.ones(200 * MB, np.uint8)]
    monkeypatch.setattr(memory, "on_shortage", [spare.clear])
    assert outcome(lambda: len(megabytes(150))) == 150 * MB


def test_a_refusal_stands_only_until_the_memory_is_free(monkeypatch):
    space, held = Workspace(), np.ones(200 * MB, np.uint8)
    work = lambda: len(megabytes(150))  # noqa: E731
    job = ask(space, "Work", work)
    assert job.over.wait(30)
    with pytest.raises(InputError, match="All visitors share"):
        job.result()
    del held
    monkeypatch.setattr("pages.shared.session.job.RETRY", 0)
    job = ask(space, "Work", work)
    assert job.over.wait(30) and job.final == 150 * MB


def test_kept_results_are_bounded_by_bytes_and_take_with_them_what_was_made_of_them():
    class Large:
        def __init__(self):
            self.rows = np.ones(3 * MB // 8)

    made = []
    with Workspace().commanded():
        for _ in range(20):
            made.append(weakref.ref(cached(lambda: Large(), keep=50)))
            jobs.cached(first_row, made[-1](), keep=50)
        assert made[-1]() and sum(bool(each()) for each in made) <= 2 + jobs.SPARE // (3 * MB)


def first_row(large):
    return large.rows[0]


def test_a_failed_job_keeps_none_of_its_arrays():
    made = []

    def work(_):
        made.append(weakref.ref(rows := np.ones(1000)))
        raise InputError(f"{len(rows)} rows are too few.")

    job = ask(Workspace(), "Work", work, Private())
    assert job.over.wait(30) and made[0]() is None


def test_a_table_too_large_to_encode_gives_the_cause_and_can_be_forgotten():
    random, words = np.random.default_rng(0), [a + b for a in "bcdfghjklm" for b in "aeiouy"]
    table = pd.DataFrame(random.choice(words, (20_000, 50))).add_prefix("x")
    visitor = Visitor("your_data", table.assign(label=random.choice(["a", "b"], len(table))))
    assert "needs more memory than is free" in visitor.said
    file = weakref.ref(visitor.space.state.upload)
    visitor.use("Forget my file")
    gc.collect()
    assert file() is None


def test_a_worker_reads_what_the_library_reads_and_does_not_send_the_file_back():
    content = large_table(1000)
    reading = worker.call(read_file, content)
    pd.testing.assert_frame_equal(reading.table, read_table(content))
    assert any(part is content for part in reading._find_cells.args)
    with pytest.raises(InputError, match="empty"):
        worker.call(read_file, b"")


def test_a_worker_that_outgrows_the_budget_in_one_call_is_ended():
    before = worker.call(os.getpid)
    with pytest.raises(InputError, match="Work needs more memory"):
        outcome(worker.call, bytes.__mul__, b"x", 5000 * MB)
    assert not psutil.pid_exists(before) and worker.call(os.getpid) != before


def test_a_small_file_that_spans_many_cells_is_refused():
    content = ",".join(f"c{n}" for n in range(2000)).encode() + b"\n1,2" * 25_000
    with pytest.raises(InputError, match="Work needs more memory"):
        outcome(worker.call, read_table, content)


def test_a_worker_that_aborts_costs_only_its_own_call():
    with pytest.raises(InputError, match="damaged"):
        outcome(worker.call, os.abort)
    assert worker.call(abs, -2) == 2


def test_a_slow_file_holds_up_no_other_and_its_worker_ends_when_it_is_stopped():
    space, busy = Workspace(), worker.call(os.getpid)
    slow = ask(space, "Work", worker.call, time.sleep, 300)
    assert eventually(worker._idle.empty)
    assert outcome(worker.call, os.getpid) != busy and not slow.done
    space.stop_jobs()
    assert slow.over.wait(30) and not psutil.pid_exists(busy)
