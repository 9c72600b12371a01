"""A mapping that cannot be changed, for the fields of frozen records."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class FrozenMap(Mapping[K, V]):
    """Unlike the standard library's read-only view of a dict, it has a hash and it pickles."""

    def __init__(self, items: Mapping[K, V] | Iterable[tuple[K, V]] = ()) -> None:
        self._items = dict(items)

    def __getitem__(self, key: K) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        return self._items == (other._items if isinstance(other, FrozenMap) else other)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)

    def __or__(self, other: Mapping[K, V]) -> "FrozenMap[K, V]":
        return FrozenMap(self._items | dict(other))

    def only(self, keys: Iterable[K]) -> "FrozenMap[K, V]":
        wanted = set(keys)
        return FrozenMap(item for item in self._items.items() if item[0] in wanted)
