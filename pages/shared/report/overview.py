"""What every report says of its table and its model's settings. It holds no row of the table."""

from dataclasses import dataclass

from knn_core.datasets.roles import CHOSEN, FEATURE_ROLES
from knn_core.model import Model
from knn_core.support.wording import counted
from pages.shared.report.document import Table
from pages.shared.session.loading import Loaded
from pages.shared.widgets import text

MOST_COLUMNS = 100
USES = {
    "numeric": "A number",
    "binary": "Yes or no",
    "category": "A category",
    "ordered": "A category with an order",
    "text": "Text, compared by its words",
    "multiple": "A list of answers",
    "ignored": "Not used",
    "split": "Marks the test rows",
    "group": "Keeps related rows together",
    "time": "Puts the rows in order of time",
}


@dataclass(frozen=True, eq=False)
class Overview:
    """Its sentences are the same as those on the page."""

    loaded: Loaded
    model: Model
    reading: str  # how the file was read, if there is one
    defaults: tuple[str, ...]
    cautions: tuple[str, ...]

    @property
    def is_weighted(self) -> bool:
        return any(weight != 1 for weight in self.model.feature_weights.values())

    def columns(self) -> Table:
        """The features, largest weight first, and then the other columns, up to a limit."""
        plan, weights = self.loaded.plan, self.model.feature_weights
        features = sorted(plan.named(*FEATURE_ROLES), key=lambda name: -weights.get(name, 1))
        lines = []
        for name in [*dict.fromkeys([*features, *plan.roles])][:MOST_COLUMNS]:
            role, blanks = plan.roles[name], len(plan.table) - plan.columns[name].filled
            use = USES[role.choice] + (", ranked" if name in self.model.ranked else "")
            why = "The user chose this role" if role.reason == CHOSEN else role.reason
            lines.append([name, use, f"{why[0].upper()}{why[1:]}.", f"{blanks:,}"])
            if self.is_weighted:
                is_feature = role.choice in FEATURE_ROLES
                lines[-1].append(text.weight(weights.get(name, 1)) if is_feature else "")
        heads = ["Column", "Role", "Reason", "Missing values"]
        return Table([*heads, "Weight"] if self.is_weighted else heads, lines)

    @property
    def unlisted(self) -> str:
        """A sentence on the columns for which the list has no room."""
        more = len(self.loaded.plan.roles) - MOST_COLUMNS
        return f"The list omits {counted(more, 'more column')}." if more > 0 else ""
