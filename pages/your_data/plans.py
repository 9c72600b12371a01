"""Changes of target, task and roles, and the way back from them."""

from collections.abc import Callable, Mapping

from knn_core.datasets import Plan
from pages.shared.session import data
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import set_model
from pages.your_data import search, weights

MOST_UNDONE = 20

# Each with the weights of its columns, which the model drops when they go out of use.
EARLIER = Setting[tuple[tuple[Plan, Mapping[str, float]], ...]](
    "earlier-plans", (), of_data=True, linked=False
)


def change_plan(change: Callable[[Plan], Plan]) -> None:
    """Raises InputError, and changes nothing, if the new plan cannot work."""
    plan, weighed = data.current().plan, weights.current()
    data.use_plan(change(plan))
    search.stop()
    EARLIER.set((*EARLIER.get(), (plan, weighed))[-MOST_UNDONE:])


def undo_change() -> None:
    if earlier := EARLIER.get():
        (plan, weighed), in_use = earlier[-1], data.current_dataset().X
        data.use_plan(plan)
        search.stop()
        back = {name: weight for name, weight in weighed.items() if name not in in_use}
        set_model(feature_weights=back | weights.current())
        EARLIER.set(earlier[:-1])
