"""A scene's first picture, computed once for everyone who is shown it.

A class sees the next scene as soon as this is ready. A student's own copy is computed only when
she touches it.
"""

import logging
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from knn_core.support.checks import InputError
from pages.shared.classroom import staging
from pages.shared.classroom.staging import Entry
from pages.shared.session import link, memory
from pages.shared.session.history import History
from pages.shared.session.questions import AnswerKey, Prediction
from pages.shared.session.scene import Scene
from pages.shared.session.screen import Element, NotReady, Screen
from pages.shared.session.slides import Slide, SlideList
from pages.shared.session.state import State
from pages.shared.session.workspace import Workspace, workspace

MOST_PREVIEWS, MOST_BYTES = 200, 24 * memory.MB  # that are kept
MOST_UNFINISHED = 100  # for classes, and as many again for everyone else
AHEAD = 2  # scenes of a list that are prepared before they are reached
RETRY = 5  # seconds for which a failure is kept: memory may be free again after that
WORK_TIMEOUT = 300  # seconds for which one preview waits for its jobs
NOT_DRAWN = "This scene could not be drawn. Reload the page to try again."
# A class has threads of its own, so that it does not queue behind embedded figures.
_class_threads = ThreadPoolExecutor(3, thread_name_prefix="knn-class-preview")
_threads = ThreadPoolExecutor(3, thread_name_prefix="knn-preview")


@dataclass(frozen=True)
class Preview:
    whole: list[Entry] = field(default_factory=list)
    # For a question: without the result's words, and then without the result in the figure too.
    without_words: list[Entry] = field(default_factory=list)
    data_only: list[Entry] = field(default_factory=list)
    prediction: Prediction | None = None
    # Partners with a prediction of their own. They would make a question about the query unclear.
    other_models: frozenset[str] = frozenset()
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
    is_for_class: bool
    future: Future[Preview] = field(default_factory=Future)
    has_started: bool = False
    size: int = 0
    expires: float = math.inf


_kept = OrderedDict[tuple[str, str], _Kept]()  # the one that was last asked for comes last
_lock = threading.Lock()
_refused = Future[Preview]()
_refused.set_result(Preview(fault="The server is busy. Reload the page in a minute."))
# What each workspace's queued edit needs. It is held here, because the cache may drop it.
_awaited = WeakKeyDictionary[Workspace, dict[tuple[str, str], Future[Preview]]]()


def scene_of(page: str, text: str) -> Scene:
    """The scene of a link or, with no link, the page with its default data and settings."""
    return link.read_link(text, page) if text else Scene(page, "", State())


def request(page: str, text: str, for_class: bool = False) -> Future[Preview]:
    with _lock:
        kept = _kept.get((page, text))
        if not kept or time.monotonic() >= kept.expires:
            queue = [each for each in _kept.values() if each.is_for_class == for_class]
            if sum(not each.future.done() for each in queue) >= MOST_UNFINISHED:
                return _refused
            kept = _kept[page, text] = _Kept(for_class)
            (_class_threads if for_class else _threads).submit(_prepare, kept, page, text)
        elif for_class and not (kept.is_for_class or kept.has_started):
            kept.is_for_class = True
            _class_threads.submit(_prepare, kept, page, text)
        _kept.move_to_end((page, text))
        return kept.future


def prepare_from(scenes: SlideList, place: int, for_class: bool = False) -> int:
    """Begin to prepare the scene nearest to this place, and the next few. Gives its place."""
    place = min(max(place, 0), len(scenes.slides) - 1)
    for slide in scenes.slides[place : place + AHEAD + 1]:
        request(slide.page, slide.link, for_class)
    return place


def answer_keys(slides: Sequence[Slide]) -> list[AnswerKey]:
    """The key to each slide's question. Call this from a command.

    A question about the query needs its slide's preview. Until each is ready, this raises NotReady.
    """
    space = workspace()
    with _lock:
        futures = _awaited.setdefault(space, {})
    for slide in slides:
        scene = slide.page, slide.link
        if slide.question and slide.question.kind == "query" and scene not in futures:
            futures[scene] = request(*scene)
            wake_when_done(futures[scene], space)
    if not all(future.done() for future in futures.values()):
        raise NotReady
    with _lock:
        del _awaited[space]
    return [_answer_key(slide, futures.get((slide.page, slide.link))) for slide in slides]


def wake_when_done(future: Future[Preview], space: Workspace) -> None:
    if not future.done():
        future.add_done_callback(lambda _: space.wake())


def _answer_key(slide: Slide, finished: Future[Preview] | None) -> AnswerKey:
    assert slide.question
    preview = finished.result() if finished else Preview()
    if preview.fault:
        raise InputError(preview.fault)
    return AnswerKey.of(slide.question, preview.prediction)


def _prepare(kept: _Kept, page: str, text: str) -> None:
    """Compute a preview, and drop the oldest finished ones to make room for it."""
    with _lock:
        if kept.has_started:  # it was in both queues
            return
        kept.has_started = True
    preview = _preview(page, text)
    with _lock:
        kept.size = preview.size
        if preview.has_failed:
            kept.expires = time.monotonic() + RETRY
        for scene in [scene for scene, each in _kept.items() if each.future.done()]:
            size = sum(each.size for each in _kept.values())
            if len(_kept) <= MOST_PREVIEWS and size <= MOST_BYTES:
                break
            del _kept[scene]
    kept.future.set_result(preview)


def _preview(page: str, text: str) -> Preview:
    try:
        scene = scene_of(page, text)
        space = Workspace(History(scene.state), screen=Screen(page, on_stage=True))
        try:
            with space.commanded():
                return _of(_finished_elements(space, scene.figure))
        finally:
            space.stop_jobs()
    except InputError as error:
        return Preview(fault=str(error))
    except Exception:  # every viewer would otherwise wait for ever
        logging.getLogger(__name__).exception("A scene failed")
        return Preview(fault=NOT_DRAWN)


def _finished_elements(space: Workspace, figure: str) -> dict[str, Element]:
    """The elements, once no job is left that could fill in more of them."""
    elements = staging.staged_elements(space, figure)
    deadline = time.monotonic() + WORK_TIMEOUT
    while True:
        working = [job for job in list(space.jobs.values()) if job.queued and not job.done]
        for job in working:
            if not job.over.wait(max(deadline - time.monotonic(), 0)):
                raise InputError("This scene took too long. Reload the page to try again.")
        if space.screen.reads.stale:
            elements = staging.staged_elements(space, figure)
        changed = [element.frame() for element in elements.values()]
        if not working and not any(changed):
            return elements


def _of(elements: dict[str, Element]) -> Preview:
    main = next(iter(elements.values())).exhibit
    assert main
    whole = [staging.entry(name, element) for name, element in elements.items()]
    without_words, data_only, other_models = [], [], set()
    for name, element in elements.items():
        if element.files["role"] == "words":
            continue
        exhibit = element.exhibit
        if not exhibit:  # a control
            without_words.append(staging.entry(name, element))
            data_only.append(staging.entry(name, element))
            continue
        without_words.append(staging.entry(name, element.with_parts(exhibit.without_words)))
        if exhibit != main and exhibit.prediction() is not None:
            other_models.add(name)
        elif exhibit.data_only is not None:
            data_only.append(staging.entry(name, element.with_parts(exhibit.data_only)))
    return Preview(whole, without_words, data_only, main.prediction(), frozenset(other_models))
