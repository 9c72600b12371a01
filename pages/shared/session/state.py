"""All that a visitor has made or chosen, as one value that never changes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from knn_core.model import Model
from knn_core.support.frozen import FrozenMap
from pages.shared.session.analysis import DRAWN, UPLOAD, Analysis, File
from pages.shared.session.canvas import OPENING, Canvas
from pages.shared.session.slides import SlideList


@dataclass(frozen=True)
class Question:
    """It hides a figure's result until a guess has been made."""

    figure: str
    text: str
    outcome: str = ""  # how the guess compared, once there is one


@dataclass(frozen=True)
class State:
    table: str = "wine"  # which of the analyses the pages show
    analyses: FrozenMap[str, Analysis] = field(
        default_factory=lambda: FrozenMap({"wine": Analysis()})
    )
    canvas: Canvas = OPENING
    question: Question | None = None
    scenes: SlideList = field(default_factory=SlideList)  # the teacher's list
    # By the page or the table that they belong to, and by name: see `Setting`.
    settings: FrozenMap[tuple[str, str], Any] = field(default_factory=FrozenMap)

    @classmethod
    def of(cls, analysis: Analysis, canvas: Canvas = OPENING) -> "State":
        return cls(analysis.table, FrozenMap({analysis.table: analysis}), canvas)

    @property
    def analysis(self) -> Analysis:
        return self.analyses[self.table]

    @property
    def upload(self) -> File | None:
        """The visitor's file, or the command's, whether or not it is the chosen data."""
        source = self.analyses[UPLOAD].source if UPLOAD in self.analyses else None
        return source if isinstance(source, File) else None

    @property
    def files(self) -> list[File]:
        """The files that only this visitor has."""
        return [file for analysis in self.analyses.values() for file in analysis.files]

    @property
    def private_tables(self) -> set[str]:
        """The tables whose cells, column names and labels come from the visitor's file."""
        private = {UPLOAD: self.upload and self.upload.private, DRAWN: self.canvas.drawing.private}
        return {table for table, is_private in private.items() if is_private}

    def with_analysis(self, analysis: Analysis) -> "State":
        """Show this analysis, in place of any earlier one of its table."""
        table = analysis.table
        return replace(self, table=table, analyses=self.analyses | {table: analysis})

    def with_each_analysis(self, change: Callable[[Analysis], Analysis]) -> "State":
        changed = FrozenMap((table, change(one)) for table, one in self.analyses.items())
        return replace(self, analyses=changed)

    def with_table(self, table: str) -> "State":
        """Switch to a table. It gets the present model, unless it has a model of its own."""
        return self._switched_to(table, self.analysis.plain_model)

    def _switched_to(self, table: str, model: Model) -> "State":
        analysis = self.analyses.get(table) or Analysis(table)
        return self.with_analysis(
            analysis if analysis.has_own_model else replace(analysis, model=model)
        )

    def without_table(self, table: str, instead: str = "wine") -> "State":
        """Drop a table's analysis and settings. If it was on show, go to another, or start anew."""
        state = replace(
            self,
            analyses=self.analyses.only(self.analyses.keys() - {table}),
            settings=self.settings.only(key for key in self.settings if key[0] != table),
        )
        if table != self.table:
            return state
        return state._switched_to(instead, self.analysis.plain_model)

    def with_canvas(self, canvas: Canvas) -> "State":
        """Points from another starting set or file are another table, with a new analysis."""
        old, new = self.canvas.drawing, canvas.drawing
        identity = attrgetter("names", "labels", "sample", "origin", "private")
        same = identity(old) == identity(new)
        return replace(self if same else self._without_drawn_table(), canvas=canvas)

    def without_private_tables(self) -> "State":
        """With no analysis of an upload, and no file. The canvas is left to the caller."""
        state = self.with_each_analysis(lambda analysis: replace(analysis, new_rows=None))
        if UPLOAD in self.private_tables:
            state = state.without_table(UPLOAD)
        return state._without_drawn_table() if DRAWN in self.private_tables else state

    def _without_drawn_table(self) -> "State":
        """A question about an upload's rows may name its labels, and so goes with them."""
        question = None if self.canvas.drawing.private else self.question
        return replace(self.without_table(DRAWN, DRAWN), question=question)
