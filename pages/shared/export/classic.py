"""The classic wine experiment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knn_core.experiments.classic import CLASSIC_KS, FIRST_K, classic_experiment
from knn_core.support.progress import Progress
from pages.shared.export.forms import Experiment
from pages.shared.export.pipeline import Parts
from pages.shared.export.program import Cell

SCALING = "Compare the test accuracy without scaling and with standard scaling"
CHOOSING = "Choose k by cross-validation, and then find its test accuracy"
PLAIN_SCALING = f"""\
scalers = {{"Unscaled": "passthrough", "Standard scaling": StandardScaler()}}
for name, scaler in scalers.items():
    model = make_pipeline(scaler, KNeighborsClassifier({FIRST_K})).fit(X, y)
    print(f"{{name}}, test accuracy: {{model.score(X_test, y_test):.3f}}")"""
PLAIN_CHOOSING = f"""\
means = {{}}
for k in {list(CLASSIC_KS)}:
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(k))
    means[k] = cross_val_score(model, X, y, cv=folds).mean()
    print(f"k = {{k}}, cross-validated accuracy: {{means[k]:.3f}}")
best = max(means, key=means.get)
model = make_pipeline(StandardScaler(), KNeighborsClassifier(best)).fit(X, y)
print(f"k = {{best}}, test accuracy: {{model.score(X_test, y_test):.3f}}")"""
LIBRARY_SCALING = f"""\
data = load_dataset($file)
for scaling in ["none", "standard"]:
    print(f"{{scaling}}: {{held_out_score(data, Model({FIRST_K}, scaling=scaling)):.3f}}")"""
LIBRARY_CHOOSING = f"""\
scores = k_scores(data, Model(), {list(CLASSIC_KS)})["cross-validated"]
print(scores.to_string(float_format="{{:.3f}}".format))
best = scores.idxmax()
print(f"k = {{best}}, test accuracy: {{held_out_score(data, Model(best)):.3f}}")"""


@dataclass(frozen=True)
class Classic(Experiment):
    title = "The classic wine experiment"

    def plain(self, parts: Parts) -> Iterator[tuple[Sequence[Cell], str]]:
        yield [parts.rows(), Cell(SCALING, PLAIN_SCALING), Cell(CHOOSING, PLAIN_CHOOSING)], ""

    def on_screen(self, progress: Progress) -> dict[str, str]:
        result = classic_experiment(self.study)
        scores = {f"k = {k}, cross-validated accuracy": result.curve.at(k) for k in CLASSIC_KS}
        scores["Unscaled, test accuracy"] = result.unscaled
        scores["Standard scaling, test accuracy"] = result.standardised
        scores[f"k = {result.curve.best_k}, test accuracy"] = result.final
        return {label: self.text(score) for label, score in scores.items()}

    def library(self) -> list[Cell]:
        return [Cell(SCALING, LIBRARY_SCALING), Cell(CHOOSING, LIBRARY_CHOOSING)]
