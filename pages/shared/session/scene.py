"""A scene: one figure of a page, and its state. A link is one, written out."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from knn_core.support.checks import InputError
from knn_core.support.frozen import FrozenMap
from pages.shared.session.analysis import DRAWN, Analysis
from pages.shared.session.canvas import OPENING
from pages.shared.session.state import State

# The stored name of the setting that lists each time that the test rows were scored.
TEST_EVALUATIONS = "test-looks"


@dataclass(frozen=True)
class Scene:
    page: str  # its folder
    figure: str  # the name of its element, or nothing for the page as a whole
    state: State
    has_table: bool = False  # whether the figure shows the state's table
    has_canvas: bool = False

    @classmethod
    def of(cls, state: State, page: str, figure: str, table: bool, canvas: bool) -> "Scene":
        """The part of a visitor's state that a figure shows. It must not come from an upload."""
        canvas = canvas or (table and state.table == DRAWN)
        if (canvas and DRAWN in state.private_tables) or (
            table and state.table in state.private_tables
        ):
            raise InputError(
                "A link never includes an uploaded file, and this picture uses one. "
                "Share the file instead."
            )
        analysis = replace(state.analysis, new_rows=None, other_models=FrozenMap())
        if not table:
            analysis = Analysis(model=analysis.model.plain())
        owners = (page, state.table) if table else (page,)
        shown = replace(
            State.of(analysis, state.canvas if canvas else OPENING),
            settings=state.settings.only(key for key in state.settings if key[0] in owners),
        )
        return cls(page, figure, shown, table, canvas)

    def laid_over(self, own: State) -> State:
        """The visitor's own state, with each part that this scene shows replaced by the scene's."""
        theirs, owners = self.state, {self.page}
        if self.has_canvas:
            own = own.with_canvas(theirs.canvas)
        if self.has_table:
            earlier = own.analyses.get(theirs.table, Analysis())
            analysis = replace(theirs.analysis, new_rows=earlier.new_rows)
            owners.add(theirs.table)
        else:  # the table keeps what was set for it alone
            model, kept = theirs.analysis.model, own.analysis.model
            names = "feature_weights", "threshold", "adjusted", "ranked"
            specific = {name: getattr(kept, name) for name in names}
            analysis = replace(own.analysis, model=replace(model, **specific))
        settings = own.settings.only(key for key in own.settings if key[0] not in owners)
        shown = theirs.settings.only(key for key in theirs.settings if key[0] in owners)
        key = theirs.table, TEST_EVALUATIONS
        seen: Any = own.settings.get(key), shown.get(key, [])
        if self.has_table and all(isinstance(one, list) for one in seen):  # keep both lists
            shown |= {key: list(dict.fromkeys(map(str, chain(*seen))))}
        return replace(own.with_analysis(analysis), settings=settings | shown)
