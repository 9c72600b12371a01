"""A figure's numbers, as a table that opens below it and as a CSV file."""

from dataclasses import dataclass

import pandas as pd

from knn_core.support.wording import figures, formatted
from pages.shared.figures import html, live
from pages.shared.figures.live import Live
from pages.shared.server import downloads
from pages.shared.session.screen import Edit
from pages.shared.session.settings import Setting

MOST_ROWS, MOST_COLUMNS = 100, 30  # on the screen; the file has them all


@dataclass(frozen=True)
class Numbers:
    name: str  # the figure's
    title: Live[str]
    table: Live[pd.DataFrame]

    @property
    def is_open(self) -> Setting[bool]:
        return Setting(f"numbers-{self.name}", False, linked=False)

    def obey(self, edit: Edit) -> bool:
        """Carry out a choice from the figure's menu, and say whether the edit was one."""
        if edit["op"] == "save":
            downloads.save_csv(f"{self.name}.csv", live.now(self.table))
        elif edit["op"] == "numbers":
            self.is_open.set(bool(edit["open"]))
        else:
            return False
        return True

    def content(self) -> list[html.Node]:
        """The table while it is open. While it is closed, it is not computed."""
        if not self.is_open.get():
            return []
        whole: pd.DataFrame = live.now(self.table)
        part = whole.iloc[:MOST_ROWS, :MOST_COLUMNS]
        rows = zip(*(_written(column) for _, column in part.items()), strict=True)
        table = html.table(f"Numbers: {live.now(self.title)}", [*map(str, part)], rows)
        if part.shape == whole.shape:
            return [table]
        note = (
            f"The table shows {len(part):,} of {len(whole):,} rows and {part.shape[1]:,} of "
            f"{whole.shape[1]:,} columns. Save the numbers to get them all."
        )
        return [table, html.tag("p", note, kind="knn-note")]


def _written(column: pd.Series) -> list[str]:
    """Short numbers are as given, with equal decimals. Longer ones have four figures."""
    if column.dtype.kind != "f":
        return ["" if pd.isna(cell) else str(cell) for cell in column]
    given = ["" if pd.isna(cell) else formatted(cell, ",.12g") for cell in column]
    decimals = max((len(each.partition(".")[2]) for each in given), default=0)
    if decimals <= 4 and "e" not in "".join(given):
        return ["" if pd.isna(cell) else formatted(cell, f",.{decimals}f") for cell in column]
    return ["" if pd.isna(cell) else figures(cell, 4) for cell in column]
