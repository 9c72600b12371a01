"""Finding the id column of a table, and naming rows by it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from knn_core.datasets.columns import Column
from knn_core.datasets.findings import Draft
from knn_core.datasets.identifiers import POSTCODE_WORDS, named_id, numbering
from knn_core.datasets.roles import CHOSEN
from knn_core.support.checks import Ints

DISTINCT = 0.9  # of the rows, as a house that was sold twice has its id twice
LONGEST_NAME = 60  # characters, on average. Longer cells are remarks


def id_column(draft: Draft) -> Column | None:
    """The column that tells the rows apart, if one does. It is never the target.

    One that is named as an id comes first, then one of names, and then one that numbers the rows.
    A column that the user left out is taken only if it is named as an id.
    """
    unused = {name for name in draft.named("ignored") if draft.roles[name].reason != CHOSEN}

    def is_id(column: Column) -> bool:
        is_exported = column.words in (["unnamed", "0"], ["index"], ["row"])
        return named_id(column) and not (is_exported or POSTCODE_WORDS & {*column.words})

    def is_names(column: Column) -> bool:
        if column.name not in unused or column.is_measure or column.is_dates:
            return False
        lengths = column.sample.labels.categories.str.len().to_numpy()
        return bool(len(lengths) and lengths.mean() <= LONGEST_NAME)

    def is_numbering(column: Column) -> bool:
        return column.name in unused and bool(named_id(column) or numbering(column, draft.columns))

    for test in (is_id, is_names, is_numbering):
        for column in filter(test, draft.other_columns):
            if column.sample.distinct > DISTINCT * len(column.sample.cells):
                return column
    return None


def ids_of(column: Column) -> pd.Series:
    """Its cells, with whole numbers kept whole even where some are missing."""
    cells = column.cells
    if column.is_nominal:
        return cells.astype(object).infer_objects()
    is_whole = cells.dtype.kind == "f" and column.is_whole
    return cells.convert_dtypes() if is_whole else cells


def names_of_rows(ids: pd.Series | None, positions: Ints) -> NDArray | ExtensionArray:
    """The ids of the rows at these positions in the table or, with none, their numbers from 1."""
    if ids is None:
        return positions + 1
    found = ids.loc[positions].array
    if not (missing := np.flatnonzero(pd.isna(found))).size:
        return found
    named = np.array(found, object)
    named[missing] = [f"row {position + 1}" for position in positions[missing]]
    return named
