"""How a first file was read, so that later files of new rows are read in the same way."""

from dataclasses import dataclass


def plain_name(name: object) -> str:
    """A column's name as people match it: whatever its capitals, spaces and underscores."""
    return " ".join(str(name).replace("_", " ").casefold().split())


@dataclass(frozen=True)
class Kind:
    """How a column was read."""

    is_numbers: bool
    labels: tuple[str, ...] = ()  # the marks for a missing cell, such as NA, that are values here
    mark: str = ""  # its decimal mark, if the file had any to go by
    unit: str = ""
    size: float = 0.0  # of a typical number
    largest: float = 0.0


@dataclass(frozen=True)
class Precedent:
    """The first file's columns and layout."""

    kinds: dict[str, Kind]  # by name, in the order of the columns
    has_header: bool
    separator: str | None
    has_empty_columns: bool
    aside: frozenset[tuple[str, ...]]  # some rows that were not data, without their empty cells
    orders: tuple[tuple[str, ...], ...] = ()  # the columns that a narrower file may hold

    def kinds_of(self, names: list[str]) -> dict[str, Kind]:
        """The kind of each of these columns that the first file had too."""
        plain = {plain_name(name): kind for name, kind in reversed(self.kinds.items())}
        found = {name: self.kinds.get(name) or plain.get(plain_name(name)) for name in names}
        return {name: kind for name, kind in found.items() if kind}

    def recognises(self, cells: list[str]) -> int:
        """How many of the first file's column names are among `cells`."""
        return len(set(map(plain_name, cells)) & set(map(plain_name, self.kinds)))
