import threading
import time

import pytest
from streamlit.testing.v1 import AppTest

from knn_core import InputError
from pages.shared.session import jobs


def page():
    import streamlit as st

    st.session_state.outcome = st.session_state.body()


def visitor(body):
    """A function that runs `body` as a page of one session, and returns what it gave."""
    app = AppTest.from_function(page)
    app.session_state.body = body

    def run():
        app.run()
        return app.exception[0].value if app.exception else app.session_state.outcome

    return run


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


class Endless:
    """Work that goes on until it is released, or stopped."""

    def __init__(self):
        self.release, self.ended, self.steps = threading.Event(), [], 0

    def work(self, name, progress):
        try:
            progress.show("so far")
            while not self.release.wait(0.005):
                self.steps += 1
                progress.advance(0.5)
            return name
        finally:
            self.ended.append(name)


def test_results_are_kept_for_one_visitor_and_only_the_latest():
    calls = []

    def work(number):
        calls.append(number)

    def body():
        return [jobs.cached(work, number, keep=2) for number in (1, 2, 1, 3, 1, 2)]

    visitor(body)()
    assert calls == [1, 2, 3, 2]
    visitor(body)()
    assert calls == [1, 2, 3, 2] * 2


@pytest.mark.parametrize(("partial", "meanwhile"), [(False, None), (True, "so far")])
def test_the_page_goes_on_while_a_job_runs(partial, meanwhile):
    job = Endless()
    run = visitor(lambda: jobs.background("Working", job.work, "done", partial=partial))
    run()
    assert eventually(lambda: job.steps) and run() == meanwhile
    job.release.set()
    assert eventually(lambda: run() == "done")
    assert job.ended == ["done"]


def test_a_new_request_ends_the_one_that_it_replaces():
    job, names = Endless(), iter(["old", "new"])
    run = visitor(lambda: jobs.background("Working", job.work, next(names)))
    run(), run()
    assert eventually(lambda: job.ended == ["old"])
    job.release.set()


def test_a_job_left_behind_ends_and_starts_afresh_on_return(monkeypatch):
    job = Endless()
    run = visitor(lambda: jobs.background("Working", job.work, "done"))
    run()
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "PAUSE_AFTER", 0)
        patch.setattr(jobs, "END_AFTER", 0.1)
        assert eventually(lambda: job.ended)
    job.release.set()
    assert eventually(lambda: run() == "done")
    assert job.ended == ["done", "done"]


def test_a_jobs_error_reaches_the_page():
    def work(progress):
        raise InputError("No rows.")

    def body():
        try:
            return jobs.background("Working", work)
        except InputError as error:
            return str(error)

    run = visitor(body)
    assert eventually(lambda: run() == "No rows.")
