"""One tab that shows a scene on a stage, with no Streamlit session.

It shows the scene's shared preview until the visitor touches it, and then her own live copy.
"""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from knn_core.support.checks import InputError
from pages.shared.classroom import previews, staging
from pages.shared.classroom.previews import Preview
from pages.shared.figures import html
from pages.shared.figures.html import Content
from pages.shared.session.history import History
from pages.shared.session.questions import AnswerKey
from pages.shared.session.screen import Edit, Reply, Screen
from pages.shared.session.slides import Slide
from pages.shared.session.tracking import Reads, watch
from pages.shared.session.workspace import Workspace

REGIONS = ("bar", "panel")  # above the stage, and beside it


@dataclass(frozen=True)
class Showing:
    place: int  # in its list
    slide: Slide
    is_concealed: bool = False  # its question has not been answered


class Viewer:
    """A subclass says what is shown, what surrounds it, and what its buttons do."""

    is_in_class = False

    def __init__(self) -> None:
        self.space = Workspace(screen=Screen(on_stage=True, drawn=True))
        self.preview: Preview | None = None  # of what is shown, once it is ready
        self.shown: Showing | None = None
        self._preview_future = Future[Preview]()  # held here, since the cache may drop it
        self._stage: dict[str, Any] = {}
        self._is_live = False
        self._histories: dict[int, History] = {}  # of the scenes that she has touched
        with self.space.commanded():
            for region, content in zip(REGIONS, (self.bar, self.panel), strict=True):
                html.show(f"viewer-{region}", content, on_click=self.click)
        self.surroundings = dict(self.space.screen.elements)

    def showing(self) -> Showing | None:
        raise NotImplementedError

    def bar(self) -> Content:
        return None

    def panel(self) -> Content:
        return None

    def click(self, sent: Any) -> Reply | None:
        raise ValueError(sent)

    def saved(self) -> dict[str, Any]:
        """What the browser keeps, and hands back after a reload or a restart."""
        return {}

    def close(self) -> None:
        """The tab has gone."""
        self.space.stop_jobs()

    def answer_key(self) -> AnswerKey | None:
        """For the question that is shown, once its scene is ready."""
        shown, preview = watch(lambda: (self.shown, self.preview))
        if not (shown and shown.slide.question and preview) or preview.fault:
            return None
        return AnswerKey.of(shown.slide.question, preview.prediction)

    def parts(self) -> dict[str, Callable[[], object]]:
        """What the tab itself is sent."""

        def surroundings() -> dict[str, object]:
            named = zip(REGIONS, self.surroundings.items(), strict=True)
            return {region: staging.entry(*element) for region, element in named}

        return {
            "surroundings": surroundings,
            "stage": lambda: watch(lambda: self._stage),
            "saved": lambda: watch(self.saved),
        }

    def update(self) -> None:
        """Bring the stage up to date. The socket calls this before it looks for changes."""
        screen = self.space.screen
        with Reads().recording():
            wanted = self.showing()
        if wanted != self.shown or not self._stage or self._can_try_again():
            self._turn_to(wanted)
        if wanted and not self.preview:
            self._show_preview(wanted)
        elif self._is_live and screen.quiet and screen.reads.stale:
            self._run()

    def accepts(self, edit: Edit) -> bool:
        """Whether to apply an edit. Only a gesture has a number, and makes the figure live.

        The other edits report a size, a hover, or which elements are in view.
        """
        if edit["element"] in self.surroundings:
            return True
        if "scene" in edit and edit["scene"] != self._stage.get("scene"):
            return False  # it was on its way when the scene changed
        if edit["element"] == "tab":
            return edit["op"] == "hidden" or (self._is_live and edit["op"] in ("undo", "redo"))
        return self._go_live() if "number" in edit else self._is_live

    def _can_try_again(self) -> bool:
        """Whether the scene has failed, and a new attempt at it has begun."""
        shown = self.shown
        if self._is_live or not (shown and self.preview and self.preview.has_failed):
            return False
        return self._request(shown.slide) is not self._preview_future

    def _request(self, slide: Slide) -> Future[Preview]:
        return previews.request(slide.page, slide.link, self.is_in_class)

    def _go_live(self) -> bool:
        """Make the visitor's own copy of the scene, and say whether she may change it."""
        shown = self.shown
        if not (shown and self.preview) or shown.is_concealed or self.preview.fault:
            return False
        if not self._is_live:
            state = previews.scene_of(shown.slide.page, shown.slide.link).state
            self.space.own = self._histories.setdefault(shown.place, History(state))
            self._is_live = self._run()
        return self._is_live

    def forget_changes(self) -> None:
        """Show every scene as its author saved it."""
        self._histories.clear()
        self._stage = {}

    def _turn_to(self, wanted: Showing | None) -> None:
        space, screen = self.space, self.space.screen
        space.stop_jobs(lasting_too=False)
        space.transient.clear()
        space.results, space.loaded = {}, {}
        if wanted and wanted.is_concealed:  # the answer is about the figure as it was saved
            self._histories.pop(wanted.place, None)
        self.shown, self.preview, self._is_live = wanted, None, False
        screen.page, screen.held = wanted.slide.page if wanted else "", False
        screen.elements, screen.reads = dict(self.surroundings), Reads()
        self._put_on_stage([], "Preparing the figure…" if wanted else "")
        if wanted:
            self._preview_future = self._request(wanted.slide)
            previews.wake_when_done(self._preview_future, space)

    def _show_preview(self, shown: Showing) -> None:
        if not self._preview_future.done():
            return
        preview = self.preview = self._preview_future.result()
        question = shown.slide.question
        if not (shown.is_concealed and question):
            self._put_on_stage(preview.whole, preview.fault)
            if shown.place in self._histories:
                self._go_live()
        elif question.shows_figure:
            left_out = preview.other_models if question.kind == "query" else ()
            entries = [each for each in preview.without_words if each["name"] not in left_out]
            self._put_on_stage(entries, preview.fault)
        else:
            has_figure = any(entry["role"] == "figure" for entry in preview.data_only)
            note = "" if has_figure else "The figure will be shown with the answer."
            self._put_on_stage(preview.data_only, preview.fault or note)

    def _run(self) -> bool:
        """Run the page's script for her own copy. If that fails, the stage keeps its picture."""
        assert self.shown and self.preview
        try:
            elements = staging.staged_elements(self.space, self.preview.whole[0]["name"])
            entries = [staging.entry(name, each) for name, each in elements.items()]
        except InputError as error:
            fault = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A scene failed")
            fault = previews.NOT_DRAWN
        else:
            self.space.screen.elements = self.surroundings | elements
            self._put_on_stage(entries)
            return True
        self._put_on_stage(self._stage["entries"], fault)
        return False

    def _put_on_stage(self, entries: list[staging.Entry], note: str = "") -> None:
        shown = self.shown
        self._stage = {
            "scene": shown and f"{shown.place} {shown.is_concealed}",
            "locked": bool(shown and shown.is_concealed),
            "entries": entries,
            "note": note,
        }


class Embedded(Viewer):
    """One figure and its controls, and nothing else."""

    def __init__(self, page: str, link: str) -> None:
        self._only = Showing(0, Slide("", page, link))
        super().__init__()

    def showing(self) -> Showing:
        return self._only
