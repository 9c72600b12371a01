"""A page's own settings. They are kept in the workspace, so leaving the page forgets none."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from knn_core.support.checks import check_k
from pages.shared.session.state import State
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import analysed, set_model, workspace

T = TypeVar("T")


@dataclass(frozen=True)
class Setting(Generic[T]):
    """One value, declared once beside the code that uses it.

    A linked setting is part of the state, so it holds only what JSON can, and may come back as
    anything: `read` makes it a T, or raises. By default it must have the type of the default.
    Any other is transient, such as what the pointer is on, and may hold anything.
    """

    name: str  # links hold it, so it never changes
    default: T
    read: Callable[[Any], T] | None = None
    of_data: bool = False  # each table has its own; a transient one goes when its table is left
    linked: bool = True
    step: str = ""  # if it is the visitor's work, and so can be undone: what a change is called

    def get(self) -> T:
        space = workspace()
        if not self.linked:
            scope = space.table_scope if self.of_data else None
            value = watch(lambda: space.transient.get((scope, self.name)))
            return self.default if value is None else value
        page = space.screen.page
        value = watch(lambda: (state := space.state).settings.get(self._key(state, page)))
        if value is None:
            return self.default
        # JavaScript's JSON writes 2.0 as 2, so a number may come back as either kind.
        read: Any = self.read or (float if type(self.default) is float else None)
        if not read:
            return value if type(value) is type(self.default) else self.default
        try:
            return read(value)
        except (LookupError, TypeError, ValueError, OverflowError):
            return self.default

    def set(self, value: T | None) -> None:
        """None goes back to the default. A value is replaced, never changed in place."""
        space = workspace()
        if not self.linked:
            space.transient[space.table_scope if self.of_data else None, self.name] = value
            return
        space.change(lambda state: self.put(state, value, space.screen.page))
        if self.step:
            space.history.name_gesture(self.step)

    def put(self, state: State, value: T | None, page: str = "") -> State:
        """That state, with this value for its table or, if it is not `of_data`, for this page."""
        key = self._key(state, page)
        rest = state.settings.only(state.settings.keys() - {key})
        return replace(state, settings=rest if value is None else rest | {key: value})

    def _key(self, state: State, page: str) -> tuple[str, str]:
        return state.table if self.of_data else page, self.name


class _K(Setting[int]):
    def get(self) -> int:
        return analysed(lambda analysis: analysis.model.k)

    def set(self, value: int | None) -> None:
        set_model(k=check_k(value, 2**31))


K = _K("k", 5)  # the model's, which every page shares
