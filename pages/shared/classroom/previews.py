"""A scene's first picture, computed once for everyone who is shown it.

A class sees the next scene as soon as this is ready. A student's own copy is computed only when
she touches it.
"""

import logging
import math
import threading
import time
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from knn_core.support.checks import InputError
from pages.shared.classroom import staging
from pages.shared.classroom.staging import Entry
from pages.shared.session import link, memory
from pages.shared.session.history import History
from pages.shared.session.questions import AnswerKey, Prediction, Question
from pages.shared.session.scene import Scene
from pages.shared.session.screen import Element, Screen
from pages.shared.session.slides import Slide
from pages.shared.session.state import State
from pages.shared.session.workspace import Workspace

KEPT, ROOM = 200, 24 * memory.MB  # previews, and their bytes in all
RETRY = 5  # seconds for which a failure is kept: memory may be free again after that
_threads = ThreadPoolExecutor(4, thread_name_prefix="knn-preview")


@dataclass(frozen=True)
class Preview:
    whole: list[Entry] = field(default_factory=list)
    # For a question: without the result's words, and then without the result in the figure too.
    without_words: list[Entry] = field(default_factory=list)
    data_only: list[Entry] = field(default_factory=list)
    prediction: Prediction | None = None
    fault: str = ""  # why there is nothing to show

    @property
    def has_failed(self) -> bool:
        return bool(self.fault or any(entry["frame"]["fault"] for entry in self.whole))

    @property
    def size(self) -> int:
        """In bytes. `without_words` shares its texts with `whole`."""
        frames = [entry["frame"] for entry in (*self.whole, *self.data_only)]
        return sum(len(text) for frame in frames for text in frame["parts"].values())


@dataclass
class _Kept:
    future: Future[Preview] = field(init=False)
    size: int = 0
    expires: float = math.inf


_kept = OrderedDict[tuple[str, str], _Kept]()  # the one that was last asked for comes last
_lock = threading.Lock()


def scene_of(page: str, text: str) -> Scene:
    """The scene of a link or, with no link, the page as a new visitor sees it."""
    return link.read_link(text, page) if text else Scene(page, "", State())


def request(page: str, text: str) -> Future[Preview]:
    with _lock:
        kept = _kept.get((page, text))
        if not kept or time.monotonic() >= kept.expires:
            kept = _kept[page, text] = _Kept()
            kept.future = _threads.submit(_prepare, kept, page, text)
        _kept.move_to_end((page, text))
        return kept.future


def answer_key(slide: Slide, question: Question) -> AnswerKey:
    """If the question asks for the query's prediction, this waits for the slide's preview."""
    if question.kind != "query":
        return AnswerKey.of(question, None)
    preview = request(slide.page, slide.link).result()
    if preview.fault:
        raise InputError(preview.fault)
    return AnswerKey.of(question, preview.prediction)


def _prepare(kept: _Kept, page: str, text: str) -> Preview:
    """Compute a preview, and drop the oldest ones to make room for it."""
    preview = _preview(page, text)
    with _lock:
        kept.size = preview.size
        if preview.has_failed:
            kept.expires = time.monotonic() + RETRY
        while len(_kept) > KEPT or sum(each.size for each in _kept.values()) > ROOM:
            _kept.popitem(last=False)
    return preview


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
        return Preview(fault="This scene could not be drawn. Reload the page to try again.")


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
    # A partner with a prediction of its own would leave it unclear which one is asked for.
    data_only = {
        name: each.concealed()
        for name, each in wordless.items()
        if each.exhibit in (None, exhibit) or not (each.exhibit and each.exhibit.prediction())
    }
    return Preview(
        entries(elements),
        entries({name: each.without_words() for name, each in wordless.items()}),
        entries({name: each for name, each in data_only.items() if each}),
        exhibit.prediction(),
    )
