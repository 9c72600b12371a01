"""The report on a table with no target: one row's most similar rows, and the outliers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knn_core.similarity import Similarity, SimilarRows, largest
from knn_core.support.progress import Progress
from knn_core.support.wording import figures
from pages.shared.report import document, pictures
from pages.shared.report.document import Table
from pages.shared.report.overview import Overview
from pages.your_data import rows, similar

MOST_OUTLIERS = 20
MOST_CELLS = 6  # of each similar row, which is what fits across a page


@dataclass(frozen=True, eq=False)
class SimilarReport:
    overview: Overview
    similarity: Similarity
    row: int  # that is chosen on the screen
    found: SimilarRows | None  # for every row, if the screen has them

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        k = self.overview.model.k
        found = (self.found or self.similarity.of_every_row(k, progress)).first(k)
        means = found.mean_distances()
        yield document.render(
            "similar.html",
            overview=self.overview,
            k=k,
            median=figures(np.median(means), 3),
            distances=pictures.of_distances(means),
            outliers=self._outliers(found),
            row=f"{self.row + 1:,}",
            example=self._example(found),
        )

    def _outliers(self, found: SimilarRows) -> Table:
        listed = largest(found.mean_distances(), MOST_OUTLIERS)
        heads, lines = similar.describe_outliers(
            self.overview.loaded, self.similarity, found, listed
        )
        return Table(
            heads, [[f"{at + 1:,}", *line] for at, line in zip(listed, lines, strict=True)]
        )

    def _example(self, found: SimilarRows) -> Table:
        loaded, listed = self.overview.loaded, np.append(self.row, found.neighbours[self.row])
        names = rows.columns_to_show(loaded, self.overview.model, MOST_CELLS)[:MOST_CELLS]
        distances = ["", *(figures(distance, 3) for distance in found.distances[self.row])]
        lines = zip(listed, distances, rows.cells_of(loaded, listed, names), strict=True)
        return Table(
            ["Row", "Distance", *names],
            [[f"{row + 1:,}", distance, *cells] for row, distance, cells in lines],
        )
