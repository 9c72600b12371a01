"""Changes of target, task and roles, which can be undone and lose no work on the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from knn_core.datasets import Plan
from knn_core.model import Model
from pages.shared.session import data
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import set_model, workspace
from pages.your_data import search

MOST_UNDONE, MOST_SET_ASIDE = 20, 4


@dataclass(frozen=True)
class Work:
    """What was chosen for one target, and is of no use to another."""

    model: Model
    untuned: Model | None
    search: search.Search | None


EARLIER = Setting[tuple[tuple[Plan, Mapping[str, float]], ...]](
    "earlier-plans", (), of_data=True, linked=False
)  # each with its columns' weights
SET_ASIDE = Setting[dict[tuple[str, str], Work]]("set-aside", {}, of_data=True, linked=False)


def change_plan(change: Callable[[Plan], Plan]) -> None:
    """Raises InputError, and changes nothing, if the new plan cannot work."""
    plan, weights = data.current().plan, workspace().model.feature_weights
    _use(change(plan), {})
    EARLIER.set((*EARLIER.get(), (plan, weights))[-MOST_UNDONE:])


def undo_change() -> None:
    if earlier := EARLIER.get():
        _use(*earlier[-1])
        EARLIER.set(earlier[:-1])


def _use(plan: Plan, weights: Mapping[str, float]) -> None:
    """Columns that come back into use have these weights."""
    space, before = workspace(), data.current_dataset()
    model, untuned = space.model, space.untuned
    data.use_plan(plan)
    search.stop()
    now = data.current_dataset()
    if (old := (before.target, before.task)) != (new := (now.target, now.task)):
        kept = dict(SET_ASIDE.get())
        if untuned or model != model.plain():
            kept[old] = Work(model, untuned, search.SEARCH.get())
        if work := kept.pop(new, None):
            space.model, space.untuned = work.model, work.untuned
            search.SEARCH.set(work.search)
        SET_ASIDE.set(dict([*kept.items()][-MOST_SET_ASIDE:]))
        weights = {}
    back = {name: weight for name, weight in weights.items() if name not in before.X}
    weights = back | dict(space.model.feature_weights)
    set_model(feature_weights={name: weight for name, weight in weights.items() if name in now.X})
