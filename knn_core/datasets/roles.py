"""What a column can be used for."""

from dataclasses import dataclass
from typing import Any

FEATURE_ROLES = ("numeric", "binary", "category", "ordered", "text", "multiple")
SPLIT_ROLES = ("split", "group", "time")  # each for one column at most
ROLES = (*FEATURE_ROLES, "ignored", *SPLIT_ROLES)
MOST_CATEGORIES = 60  # by default; each becomes a column

# Reasons that other code looks for.
CHOSEN = "your choice"
EMPTY, CONSTANT = "it is empty", "it has only one value"


@dataclass(frozen=True)
class Guess:
    """A choice, and why it was made."""

    choice: Any
    reason: str
    alternatives: tuple[Any, ...] = ()  # for an uncertain target, the other candidates
    is_certain: bool = False  # for a target, whether it was given or its name says so


NO_TARGET = Guess(None, CHOSEN, is_certain=True)  # no column can have None for a name
