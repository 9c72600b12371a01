"""The one dataset that follows a visitor from page to page.

An upload lives in its visitor's workspace, in memory. The built-in datasets and the command's FILE
are shared, read-only.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from knn_core.datasets import Dataset, Plan
from knn_core.datasets.builtin import BUILTINS, builtin, builtin_plan
from knn_core.scoring.study import Study
from knn_core.support.checks import InputError
from knn_core.table import Format, read_file
from knn_core.table.grid import MAX_BYTES
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.holdings import DRAWN, UPLOAD, File, Loaded, Refusal
from pages.shared.session.settings import OF_DATA, OWN, forget_data_settings
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import Workspace, set_model, workspace

_first: Loaded | None = None  # the command's FILE


def start_everyone_with(path: Path) -> None:
    global _first
    with path.open("rb") as file:
        _first = _load(File(path.name, file.read(MAX_BYTES + 1)), None)
    jobs.publish(_first.dataset)


def welcome(space: Workspace) -> None:
    """Give a new visitor the data that everyone starts with."""
    if _first:
        space.data.tables[UPLOAD], space.data.choice, space.data.unseen = _first, UPLOAD, True


def current_dataset() -> Dataset:
    """The chosen data: the same object until it changes. Raises InputError for an empty canvas."""
    return current().dataset


def current() -> Loaded:
    space, choice = workspace(), chosen()
    if choice == DRAWN:
        drawn = jobs.cached(_drawn, watch(lambda: space.canvas.scene.drawing), keep=1)
        own = watch(lambda: space.data.tables.get(DRAWN))
        return own if own and own.table is drawn.table else drawn
    return watch(lambda: space.data.tables.get(choice)) or _builtin(choice)


def chosen() -> str:
    """The name of a built-in dataset, `DRAWN` or `UPLOAD`."""
    held = workspace().data
    return watch(lambda: held.choice)


def uploaded() -> Loaded | None:
    """The visitor's file, or the command's, whether or not it is the chosen data."""
    return workspace().data.tables.get(UPLOAD)


def is_private(loaded: Loaded | None) -> bool:
    """Whether it comes from a file that only this visitor has."""
    file = loaded and loaded.file
    return bool(file and not (_first and _first.file and file.data is _first.file.data))


def choose(choice: str) -> None:
    held = workspace().data
    with _changing_question():
        if choice != held.choice:
            settings = workspace().settings.items()
            held.work[held.choice] = {key: one for key, one in settings if OWN + OF_DATA in key}
            _leave_data()
            workspace().settings |= held.work.pop(choice, {})
            held.unseen = True
        held.choice, held.refusal, held.lost = choice, None, False


def use_builtin(name: str) -> None:
    """Choose a built-in dataset as it came, with nothing tuned."""
    choose(name)
    with _changing_question():
        workspace().data.tables.pop(name, None)
    workspace().untune()


def use_plan(plan: Plan) -> None:
    """Change the target, the task or the roles. If that raises InputError, nothing changes."""
    space, loaded = workspace(), current()
    dataset = Dataset.from_plan(plan, loaded.name)
    with _changing_question():
        space.data.tables[chosen()] = replace(loaded, plan=plan, dataset=dataset)
    weights = space.model.feature_weights.items()
    set_model(feature_weights={name: weight for name, weight in weights if name in dataset.X})


@contextmanager
def _changing_question() -> Iterator[None]:
    """A model that was chosen for one table and target is put away, and comes back with them."""
    space, before = workspace(), _question()
    yield
    if (after := _question()) != before:
        if space.untuned or space.model != space.model.plain():
            space.data.models[before] = space.model, space.untuned
        space.untune()
        space.model, space.untuned = space.data.models.pop(after, (space.model, None))


def _question() -> tuple[object, ...]:
    held = workspace().data
    loaded = held.tables.get(held.choice) or (held.choice in BUILTINS and _builtin(held.choice))
    return held.choice, loaded and (loaded.dataset.target, loaded.dataset.task)


def offer(file: File, format: Format | None = None) -> None:
    """Have a file read, or read again with corrections, when the page next runs."""
    workspace().data.waiting = file if format is None else replace(file, format=format)


def read_waiting_file() -> None:
    """Make the file on offer the chosen data or, if it cannot be used, keep the reason."""
    space, before = workspace(), uploaded()
    if (file := space.data.waiting) is None:
        return
    loaded = None
    try:
        loaded = jobs.result("Reading the file", _load, file, before, keep=1, lasting=True)
        good = before and is_private(before) and not _refusal_to_score(before)
        if before and good and (cause := _refusal_to_score(loaded)):
            raise InputError(f"{cause} To open it even so, first forget {before.name}.")
    except InputError as error:
        loaded, space.data.refusal = None, Refusal(file, str(error), loaded)
    with space.commanded():
        if space.data.waiting is file:
            space.data.waiting = None
            if loaded:
                _replace_upload(loaded)


def forget_upload() -> None:
    """Drop the visitor's file at once, with all that was made from it."""
    space = workspace()
    space.canvas.forget_private()
    space.data.looks.clear()
    _replace_upload(_first)
    space.data.unseen = False


def _replace_upload(loaded: Loaded | None) -> None:
    space = workspace()
    held, space.results = space.data, {}
    if held.choice == UPLOAD:
        space.untune()
    held.models = {asked: model for asked, model in held.models.items() if asked[0] != UPLOAD}
    held.tables.pop(UPLOAD, None)
    held.work.pop(UPLOAD, None)
    _leave_data()
    if loaded:
        held.tables[UPLOAD], held.unseen = loaded, True
    choose(UPLOAD if loaded else "wine" if held.choice == UPLOAD else held.choice)


def _leave_data() -> None:
    forget_data_settings()
    workspace().stop_jobs()


def _refusal_to_score(loaded: Loaded) -> str | None:
    try:
        jobs.result("Splitting the rows", Study.of, loaded.dataset, 5)
    except InputError as error:
        return str(error)
    return None


def _load(file: File, before: Loaded | None) -> Loaded:
    reading = read_file(file.data, file.format)
    if len(reading.table) == 1:
        raise InputError("It has only one row, which has no neighbours.")
    plan = Plan.of(reading.table, decimal=reading.format.decimal or ".")
    again = before and before.file and before.file.data is file.data
    if before and again and list(before.table) == list(reading.table):
        plan = plan.with_choices_of(before.plan)
    return Loaded(plan, Dataset.from_plan(plan, file.name), file, reading)


@cache
def _builtin(name: str) -> Loaded:
    return Loaded(builtin_plan(name), jobs.publish(builtin(name)))


def _drawn(drawing: Drawing) -> Loaded:
    if not len(drawing):
        raise InputError("There are no drawn points. Add some in the playground.")
    *features, target = drawing.table.columns
    task = "classification" if drawing.labels else "regression"
    plan = Plan.of(drawing.table, target, task, dict.fromkeys(features, "numeric"))
    # Classes drawn side by side are no leak.
    return Loaded(plan, replace(Dataset.from_plan(plan, "the drawn points"), warnings=()))
