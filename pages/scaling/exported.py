"""What this page exports: the score under each scaling, in the units that the slider has set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from knn_core.experiments.summaries import Units, scaling_scores
from knn_core.support.progress import Progress
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.forms import Experiment
from pages.shared.export.pipeline import Parts
from pages.shared.export.preparation import NOTHING, SCALERS
from pages.shared.export.program import Cell
from pages.shared.widgets.controls import CHOICES

NAMES = CHOICES["scaling"][1]


@dataclass(frozen=True)
class Scaling(Experiment):
    title = "Scaling"

    units: Units | None = None

    def plain(self, parts: Parts) -> Iterator[tuple[Sequence[Cell], str]]:
        cells = [parts.rows()]
        if self.units:
            factor = self.units[1]
            change = f"* {factor:g}" if factor >= 1 else f"/ {1 / factor:g}"
            cells.append(Cell("Change one feature's units", f"X[$column] = X[$column] {change}"))
        scalers = [f'    "{title}": {SCALERS.get(name, NOTHING)},' for name, title in NAMES.items()]
        lines, steps = parts.preparation("scaler")
        lines += [
            f"model = make_pipeline({steps}, knn)",
            f"scores = {parts.cross_validation}",
            f'print(f"{{name}}, {self.measure_name}: {self.field("scores.mean()")}")',
        ]
        code = [*parts.knn(self.model.k), *parts.scorer(), "scalers = {", *scalers, "}"]
        code += ["for name, scaler in scalers.items():", indent("\n".join(lines), "    ")]
        yield [*cells, Cell("Cross-validate with each scaling", "\n".join(code))], ""

    def on_screen(self, progress: Progress) -> dict[str, str]:
        table = scaling_scores(self.dataset, self.model, self.units, self.folds, progress)
        scores = table["cross-validated"].items()
        return {f"{NAMES[name]}, {self.measure_name}": self.text(score) for name, score in scores}

    def library(self) -> list[Cell]:
        loading, given = self.loading(), "data, model"
        if self.units:
            loading = self.loading("model = Model($model)", f"units = $column, {self.units[1]!r}")
            given += ", units"
        scores = f"scores = scaling_scores({given}{self.folds_option})"
        shares = f'print(raw_shares({given}).head().to_string(float_format="{{:.1%}}".format))'
        return [
            loading,
            Cell("Cross-validate with each scaling", f"{scores}\n{self.printing('scores')}"),
            Cell("List the features that contribute most to the unscaled distance", shares),
        ]

    def values(self, cleaned: Cleaned | None) -> dict[str, Any]:
        if not self.units:
            return {}
        return {"column": cleaned.names[self.units[0]] if cleaned else self.units[0]}
