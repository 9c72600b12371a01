"""The one dataset that follows a visitor from page to page.

The built-in datasets and the command's FILE are shared, read-only, until a visitor makes a choice.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from knn_core.datasets import Dataset, Plan
from knn_core.datasets.builtin import BUILTINS
from knn_core.datasets.choices import Choices
from knn_core.support.checks import InputError
from knn_core.table.grid import MAX_BYTES
from pages.shared.session import jobs
from pages.shared.session.analysis import DRAWN, Analysis, File
from pages.shared.session.loading import Loaded, Source, load, load_builtin
from pages.shared.session.state import State
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace

_first: Loaded | None = None  # the command's FILE


def start_everyone_with(path: Path) -> None:
    global _first
    with path.open("rb") as file:
        _first = load(File(path.name, file.read(MAX_BYTES + 1), private=False), Choices())
    if _first.objection:
        raise InputError(_first.objection)
    jobs.publish(_first.dataset)


def first_file() -> File | None:
    return _first.file if _first else None


def first_state() -> State:
    """What a new visitor starts with."""
    return State.of(Analysis(first_file() or "wine"))


def current_dataset() -> Dataset:
    """The chosen data: the same object until it changes.

    Raises InputError for an empty canvas, and NeedsTarget while there is no target.
    """
    return current().dataset


def current() -> Loaded:
    space = workspace()
    return loaded(*watch(lambda: (space.state.table, *recipe(space.state))))


def recipe(state: State) -> tuple[Source, Choices]:
    """All that the dataset is made from."""
    analysis = state.analysis
    return state.canvas.drawing if state.table == DRAWN else analysis.source, analysis.choices


def loaded(table: str, source: Source, choices: Choices) -> Loaded:
    """What a table's source gives under these choices, reusing a loaded table if possible."""
    known = already_loaded(table, source, choices)
    found = known.with_choices(choices) if known else load(source, choices)
    workspace().loaded[table] = found
    return found


def already_loaded(table: str, source: Source, choices: Choices) -> Loaded | None:
    """The visitor's last load of this source, or the shared one. It saves reading the source."""
    shared = load_builtin(table) if table in BUILTINS else _first
    if shared:
        jobs.publish(shared.dataset)
    own = workspace().loaded.get(table)
    order = (shared, own) if choices == Choices() else (own, shared)
    return next((one for one in order if one and one.source == source), None)


def chosen() -> str:
    """The name of a built-in dataset, `DRAWN` or `UPLOAD`."""
    space = workspace()
    return watch(lambda: space.state.table)


def choose(table: str) -> None:
    space = workspace()
    space.unseen |= table != space.state.table and not space.in_scene
    space.refusal, space.lost = None, False
    space.cancel_reading()
    space.change(lambda state: state.with_table(table))


def choose_target(target: str | None, task: str | None = None) -> None:
    """None stands for no target."""
    if target is None:
        change_plan(Plan.without_target)
    else:
        change_plan(lambda plan: plan.with_target(target, task))


def change_plan(change: Callable[[Plan], Plan]) -> None:
    """Change the target, the task or the roles. If that raises InputError, nothing changes."""
    space, before = workspace(), current()
    after = loaded(space.state.table, before.source, change(before.plan).choices)
    analysis = replace(space.state.analysis, choices=after.choices)
    analysis = analysis.with_dataset(before.prepared, after.prepared)
    space.change(lambda state: state.with_analysis(analysis))
