"""A scene's first picture, computed once for everyone who is shown it.

A class sees the next scene as soon as this is ready. A student's own copy is computed only when
she touches it.
"""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache

from knn_core.support.checks import InputError
from pages.shared.classroom import staging
from pages.shared.classroom.staging import Entry
from pages.shared.session import link
from pages.shared.session.history import History
from pages.shared.session.questions import Prediction
from pages.shared.session.scene import Scene
from pages.shared.session.screen import Element, Screen
from pages.shared.session.state import State
from pages.shared.session.workspace import Workspace

KEPT = 200  # previews, of some tens of kilobytes each
_threads = ThreadPoolExecutor(4, thread_name_prefix="knn-preview")


@dataclass(frozen=True)
class Preview:
    whole: list[Entry] = field(default_factory=list)
    # For a question: without the result's words, and then without the result in the figure too.
    without_words: list[Entry] = field(default_factory=list)
    data_only: list[Entry] = field(default_factory=list)
    prediction: Prediction | None = None
    fault: str = ""  # why there is nothing to show


def scene_of(page: str, text: str) -> Scene:
    """The scene of a link or, with no link, the page as a new visitor sees it."""
    return link.read_link(text, page) if text else Scene(page, "", State())


@lru_cache(KEPT)
def request(page: str, text: str) -> Future[Preview]:
    return _threads.submit(_preview, page, text)


def _preview(page: str, text: str) -> Preview:
    try:
        scene = scene_of(page, text)
        space = Workspace(History(scene.state), screen=Screen(page, on_stage=True))
        with space.commanded():
            return _of(_finished_elements(space, scene.figure))
    except InputError as error:
        return Preview(fault=str(error))
    except Exception:  # every viewer would otherwise wait for ever
        logging.getLogger(__name__).exception("A scene failed")
        return Preview(fault="This scene failed.")


def _finished_elements(space: Workspace, figure: str) -> dict[str, Element]:
    """The elements, once no job is left that could fill in more of them."""
    elements = staging.staged_elements(space, figure)
    while True:
        working = [job for job in list(space.jobs.values()) if job.queued and not job.done]
        for job in working:
            job.over.wait()
        if space.screen.reads.stale:
            elements = staging.staged_elements(space, figure)
        changed = [element.frame() for element in elements.values()]
        if not working and not any(changed):
            return elements


def _of(elements: dict[str, Element]) -> Preview:
    def entries(chosen: dict[str, Element]) -> list[Entry]:
        return [staging.entry(name, element) for name, element in chosen.items()]

    exhibit = next(iter(elements.values())).exhibit
    assert exhibit
    wordless = {name: each for name, each in elements.items() if each.files["role"] != "words"}
    data_only = {name: each.concealed() for name, each in wordless.items()}
    return Preview(
        entries(elements),
        entries(wordless),
        entries({name: each for name, each in data_only.items() if each}),
        exhibit.prediction(),
    )
