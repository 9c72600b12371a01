"""The budget of memory that all visitors share."""

import gc
import threading
import weakref

import numpy as np
import pandas as pd
import pytest

from knn_core import InputError, read_table
from knn_core.support.progress import checkpoint
from pages.shared.session import jobs, memory, queue
from pages.shared.session.memory import MB
from pages.shared.session.workspace import Workspace
from tests.pages.test_jobs import Private, ask, eventually
from tests.visitor import Visitor

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def budget(monkeypatch):
    """About 200 MB for large work, beyond whatever other tests have left behind."""
    memory.make_room()
    monkeypatch.setattr(memory, "BUDGET", (memory.held() + 200 * MB) * 10 // 9)


def needing(_, size, going, begun, progress):
    checkpoint(size * MB)
    begun(size)
    while not going.wait(0.005):
        progress.advance(0.5)
    return size


def test_work_waits_for_memory_or_is_refused_before_it_allocates():
    going, begun = threading.Event(), []
    asked = lambda size: ask(Workspace(), "Work", needing, Private(), size, going, begun.append)  # noqa: E731
    first = asked(190)
    assert eventually(lambda: first.fraction)
    second, huge, small = asked(120), asked(100_000), asked(15)
    assert huge.over.wait(30) and eventually(lambda: small.fraction)
    with pytest.raises(InputError, match="Work would need about 100,000 MB"):
        huge.result()
    assert eventually(lambda: second.status == "Work: waiting for memory") and begun == [190, 15]
    going.set()
    assert second.over.wait(30) and second.final == 120


def test_two_jobs_that_both_outgrow_their_share_both_finish():
    both = threading.Barrier(2)

    def work(_, tries):
        checkpoint(90 * MB)
        if not next(tries):
            both.wait(30)
        checkpoint(180 * MB)
        return "done"

    started = [ask(Workspace(), "Work", work, Private(), iter(range(9))) for _ in range(2)]
    assert all(job.over.wait(30) and job.final == "done" for job in started)


def test_a_refusal_stands_only_until_the_memory_is_free(monkeypatch):
    space, upload, held = Workspace(), Private(), Private()
    work = lambda _: checkpoint(100 * MB) or "done"  # noqa: E731
    memory.charge(held, 150 * MB)
    job = ask(space, "Work", work, upload)
    assert job.over.wait(30)
    with pytest.raises(InputError, match="all visitors share"):
        job.result()
    del held
    monkeypatch.setattr(queue, "RETRY", 0)
    job = ask(space, "Work", work, upload)
    assert job.over.wait(30) and job.final == "done"


def test_an_array_counts_once_and_for_as_long_as_anyone_holds_it():
    before, space = memory.held(), Workspace()
    with space.commanded():
        first = jobs.cached(lambda _: {"rows": np.ones(5 * MB // 8)}, Private())
        view = jobs.cached(lambda _: first["rows"][::2], Private())
    assert (memory.held() - before) // MB == 5
    first.clear()
    space.results = {}
    assert (memory.held() - before) // MB == 5
    del view
    assert memory.held() - before < MB


def test_kept_results_are_bounded_by_bytes_and_take_with_them_what_was_made_of_them():
    class Large:
        def __init__(self):
            self.rows = np.ones(3 * MB // 8)

    upload, made = Private(), []
    with Workspace().commanded():
        for number in range(20):
            made.append(weakref.ref(jobs.cached(lambda *_: Large(), upload, number, keep=50)))
            jobs.cached(lambda large: len(large.rows), made[-1](), keep=50)
        assert made[-1]() and sum(bool(each()) for each in made) <= 2 + jobs.SPARE // (3 * MB)


def test_a_failed_job_keeps_none_of_its_arrays():
    made = []

    def work(_):
        made.append(weakref.ref(rows := np.ones(1000)))
        raise InputError(f"{len(rows)} rows are too few.")

    job = ask(Workspace(), "Work", work, Private())
    assert job.over.wait(30) and made[0]() is None


def test_a_small_file_that_spans_many_cells_is_refused_before_they_are_made():
    content = ",".join(f"c{n}" for n in range(1000)).encode() + b"\n1,2" * 20_000
    job = ask(Workspace(), "Reading", read_table, content)
    assert job.over.wait(30)
    with pytest.raises(InputError, match=r"Reading would need about 4\d\d MB"):
        job.result()


def test_a_table_too_large_to_encode_gives_the_cause_and_can_be_forgotten():
    random, words = np.random.default_rng(0), [a + b for a in "bcdfghjklm" for b in "aeiouy"]
    table = pd.DataFrame(random.choice(words, (10_000, 30))).add_prefix("x")
    visitor = Visitor("your_data", table.assign(label=random.choice(["a", "b"], len(table))))
    assert "Cross-validating would need about" in visitor.said
    file = weakref.ref(visitor.space.state.upload)
    visitor.use("Forget my file")
    gc.collect()
    assert file() is None
