"""The tables that a visitor holds."""

from dataclasses import dataclass, field

import pandas as pd

from knn_core.datasets import Dataset, Plan
from knn_core.model import Model
from knn_core.table import Format, Reading
from pages.shared.session import memory

DRAWN, UPLOAD = "drawn points", "upload"


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: bytes
    format: Format = field(default_factory=Format)  # the visitor's corrections

    def __post_init__(self) -> None:
        memory.charge(self, len(self.data))


@dataclass(frozen=True, eq=False)
class Loaded:
    """A table and the dataset made of it; for an upload, the file and how it was read too."""

    plan: Plan
    dataset: Dataset
    file: File | None = None
    reading: Reading | None = None

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def table(self) -> pd.DataFrame:
        return self.plan.table


@dataclass(frozen=True)
class Refusal:
    file: File
    message: str
    loaded: Loaded | None = None  # if it was read, but cannot be scored


@dataclass(eq=False)
class Holdings:
    choice: str = "wine"  # a built-in dataset, DRAWN or UPLOAD
    tables: dict[str, Loaded] = field(default_factory=dict)
    waiting: File | None = None  # to be read
    refusal: Refusal | None = None
    unseen: bool = False  # the data has changed since the playground was last shown
    lost: bool = False  # an upload went with a restart, or a long sleep
    # For each other table and target, its own model and the one that this replaced.
    models: dict[tuple, tuple[Model, Model | None]] = field(default_factory=dict)
    # For each other table, the pages' unlinked settings for it, such as the search for that model.
    work: dict[str, dict[str, object]] = field(default_factory=dict)
    # For each table, the columns and settings with which its test rows have been scored.
    looks: dict[object, set[object]] = field(default_factory=dict)
