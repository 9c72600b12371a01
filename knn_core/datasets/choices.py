"""What a user has decided about a table, in place of what would be guessed."""

from dataclasses import dataclass, field, replace
from typing import Any

from knn_core.support.frozen import FrozenMap


@dataclass(frozen=True)
class Choices:
    """It names columns and values but no rows, so it applies however the table was read."""

    target: Any = None
    task: str | None = None
    roles: FrozenMap[Any, str] = field(default_factory=FrozenMap)  # the target's role is unused
    orders: FrozenMap[Any, tuple[str, ...]] = field(default_factory=FrozenMap)
    as_written: frozenset[Any] = frozenset()  # columns whose codes and spellings are not changed
    shuffled: bool = False  # whether no time or group is to be guessed
    # For a column, exactly which numbers count as missing, whatever `as_written` says.
    missing: FrozenMap[Any, tuple[float, ...]] = field(default_factory=FrozenMap)
    no_target: bool = False  # `target` and `task` are then kept, in case they are chosen again

    def over(self, earlier: "Choices") -> "Choices":
        """Merge these choices with earlier ones. These have priority."""
        same_target = self.target in (None, earlier.target)
        return Choices(
            earlier.target if self.target is None else self.target,
            self.task or (earlier.task if same_target else None),
            earlier.roles | self.roles,
            earlier.orders | self.orders,
            earlier.as_written | self.as_written,
            earlier.shuffled or self.shuffled,
            earlier.missing | self.missing,
            self.no_target or (earlier.no_target and self.target is None),
        )

    def among(self, names: list[Any]) -> "Choices":
        """Those that still apply when the table has these columns."""
        kept = self if self.target in (None, *names) else replace(self, target=None, task=None)
        return replace(
            kept,
            roles=self.roles.only(names),
            orders=self.orders.only(names),
            as_written=self.as_written & {*names},
            missing=self.missing.only(names),
        )

    def record(self) -> dict[str, Any]:
        """The choices as JSON can hold them."""
        maps = {key: dict(vars(self)[key]) for key in ("roles", "orders", "missing")}
        return vars(self) | maps | {"as_written": sorted(self.as_written)}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Choices":
        """Whatever the record leaves out is not chosen."""
        orders = {name: tuple(order) for name, order in record.get("orders", {}).items()}
        missing = {name: tuple(map(float, row)) for name, row in record.get("missing", {}).items()}
        return cls(
            record.get("target"),
            record.get("task"),
            FrozenMap(record.get("roles", {})),
            FrozenMap(orders),
            frozenset(record.get("as_written", ())),
            bool(record.get("shuffled")),
            FrozenMap(missing),
            bool(record.get("no_target")),
        )
