"""The download of every row's similar rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from knn_core.datasets import Plan
from knn_core.datasets.row_ids import id_column, ids_of, names_of_rows
from knn_core.prediction import unused
from knn_core.similarity import SimilarRows
from knn_core.support.progress import Progress, checkpoint
from pages.shared.server.downloads import Csv


@dataclass(frozen=True, eq=False)
class SimilarFile:
    """A line for each row. Its neighbours are named by the table's own id, or else by number."""

    plan: Plan
    found: SimilarRows

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        return Csv(self._table(), ",", ".").blocks(progress)

    def _table(self) -> pd.DataFrame:
        found, column = self.found, id_column(self.plan)
        ids, id_name = (ids_of(column), column.name) if column else (None, "row")
        columns: dict[str, Any] = {id_name: names_of_rows(ids, found.rows)} if column else {}
        columns[unused("row", columns)] = found.rows + 1
        columns[unused("mean distance", columns)] = found.mean_distances()
        for at in range(found.neighbours.shape[1]):
            checkpoint()
            names = names_of_rows(ids, found.neighbours[:, at])
            for name, cells in ((id_name, names), ("distance", found.distances[:, at])):
                columns[unused(f"neighbour {at + 1} {name}", columns)] = cells
        return pd.DataFrame(columns)
