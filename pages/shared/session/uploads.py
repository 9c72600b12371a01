"""A visitor's file: how it arrives, is read again, and is forgotten. It stays in memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from knn_core.datasets.choices import Choices
from knn_core.scoring.study import Study
from knn_core.support.checks import InputError
from knn_core.table.grid import MAX_BYTES
from pages.shared.session import data, jobs
from pages.shared.session.analysis import UPLOAD, USUAL_FOLDS, Analysis, File
from pages.shared.session.canvas import OPENING
from pages.shared.session.loading import Loaded, load
from pages.shared.session.state import State
from pages.shared.session.workspace import CHECKING, READING, Refusal, Workspace, workspace


def offer(file: File) -> None:
    """Have a file read, or read again with corrections, when the page next runs."""
    workspace().waiting = file


def read_waiting_file() -> None:
    """Make the waiting file the chosen data or, if it cannot be used, keep the reason."""
    space = workspace()
    if (file := space.waiting) is None:
        return
    own, after = space.own.now, None
    earlier = own.upload
    again = bool(earlier and earlier.data == file.data)
    try:
        before = _read(earlier, own.analyses[UPLOAD].choices) if earlier else None
        after = _read(file, own.analyses[UPLOAD].choices if again else Choices(), cancellable=True)
        if after.is_refused:
            raise InputError(after.objection)
        good = before and UPLOAD in own.private_tables and not _refusal_to_score(before)
        if before and good and (cause := _refusal_to_score(after)):
            raise InputError(
                f"{cause} To open it anyway, first press “Forget my file” to remove {before.name}."
            )
    except InputError as error:
        after, space.refusal = None, Refusal(file, str(error), after)
    with space.commanded():
        if space.waiting is file:
            space.end_reading()
            if after:
                # The earlier upload may have been undone while this one was being read.
                _use(after, before if again and space.own.now.upload == earlier else None)


def use_refused(target: str | None) -> None:
    """Use the file that was read but refused, with this target. None means no target."""
    if (refusal := workspace().refusal) and refusal.loaded:
        _use(refusal.loaded.with_choices(Choices(target, no_target=target is None)), None)


def read_file_in_use() -> None:
    """Undo can bring back a file that has to be read again, which needs a progress bar."""
    analysis = workspace().state.analysis
    if isinstance(analysis.source, File):
        with suppress(InputError):  # the page gives the cause when it asks for the data
            workspace().loaded[UPLOAD] = _read(analysis.source, analysis.choices)


def holds_any(space: Workspace) -> bool:
    """Whether anything from a visitor's file is held, if only for Undo."""
    return bool(space.refusal or space.had_file or space.own.now.private_tables)


def forget() -> None:
    """Drop the visitor's files at once, with all that was made from them, and the Undo history."""
    space = workspace()
    canvases = (state.canvas for state in space.own.states())
    canvas = next((canvas for canvas in canvases if not canvas.drawing.private), OPENING)
    had = space.own.now
    state = replace(had.without_private_tables(), canvas=canvas)
    if (first := data.first_file()) and UPLOAD in had.private_tables:
        state = _with_file(state, first, Choices())
        state = state if had.table == UPLOAD else state.with_table(had.table)
    in_scene = space.shared.history.states() if space.shared else ()
    if any(one.files or one.private_tables for one in in_scene):
        space.close_scene()
    space.start_again(state)
    space.unseen = space.lost = False


def _read(file: File, choices: Choices, cancellable: bool = False) -> Loaded:
    if known := data.already_loaded(UPLOAD, file, choices):
        return known.with_choices(choices)
    cancel = workspace().cancel_reading if cancellable else None
    return jobs.result(READING, load, file, choices, cancel=cancel, keep=1, lasting=True)


@contextmanager
def replacing_data(loaded: Loaded) -> Iterator[None]:
    """Surrounds the change of state by which an upload or a project becomes the chosen data."""
    space = workspace()
    if space.in_scene or (space.shared and space.shared.scene.has_table):  # which would hide it
        space.close_scene()
    yield
    state = space.own.now
    space.own.limit_old_files(MAX_BYTES)
    space.loaded[state.table], space.results = loaded, {}
    space.refusal, space.lost = None, False
    space.had_file |= bool(state.files or state.private_tables)


def _use(after: Loaded, before: Loaded | None) -> None:
    """A file that was read `before` keeps its analysis. Any other takes the earlier one's place."""
    space, file = workspace(), after.file
    assert file
    with replacing_data(after):
        space.begin_gesture()
        if before:
            analysis = replace(space.state.analyses[UPLOAD], source=file)
            analysis = analysis.with_dataset(before.prepared, after.prepared)
            space.change(lambda state: state.with_analysis(analysis))
        else:
            space.change(lambda state: _with_file(state, file, after.choices))
        space.unseen = True


def _with_file(state: State, file: File, choices: Choices) -> State:
    analysis = Analysis(file, choices, model=state.analysis.plain_model)
    return state.without_table(UPLOAD).with_analysis(analysis)


def _refusal_to_score(loaded: Loaded) -> str | None:
    if not loaded.plan.has_target:  # it is not meant to be scored
        return None
    try:
        jobs.result(CHECKING, Study.of, loaded.dataset, USUAL_FOLDS)
    except InputError as error:
        return str(error)
    return None
