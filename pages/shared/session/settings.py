"""A page's own settings. They are kept in the workspace, so leaving the page forgets none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from knn_core.support.checks import check_k
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import set_model, workspace

T = TypeVar("T")

OF_DATA, OWN = "data/", "own/"  # in a setting's key


@dataclass(frozen=True)
class Setting(Generic[T]):
    """One value, declared once beside the code that uses it.

    A linked setting travels in links, so it holds only what JSON can, and may come back as
    anything: `read` makes it a T, or raises. By default it must have the type of the default.
    """

    name: str  # links hold it, so it never changes
    default: T
    read: Callable[[Any], T] | None = None
    of_data: bool = False  # it goes back to its default when other data is chosen
    linked: bool = True

    @property
    def key(self) -> str:
        return OWN * (not self.linked) + OF_DATA * self.of_data + self.name

    def get(self) -> T:
        space = workspace()
        value = watch(lambda: space.settings.get(self.key))
        if value is None or not self.linked:
            return self.default if value is None else value
        # JavaScript's JSON writes 2.0 as 2, so a number may come back as either kind.
        read: Any = self.read or (float if type(self.default) is float else None)
        if not read:
            return value if type(value) is type(self.default) else self.default
        try:
            return read(value)
        except (KeyError, TypeError, ValueError, OverflowError):
            return self.default

    def set(self, value: T | None) -> None:
        """None goes back to the default. A value is replaced, never changed in place."""
        workspace().settings[self.key] = value


class _K(Setting[int]):
    def get(self) -> int:
        space = workspace()
        return watch(lambda: space.model.k)

    def set(self, value: int | None) -> None:
        set_model(k=check_k(value, 2**31))


K = _K("k", 5)  # the model's, which every page shares


def forget_data_settings() -> None:
    space = workspace()
    space.settings = {key: value for key, value in space.settings.items() if OF_DATA not in key}
