"""What this page exports: one model's score and, with `knn_core`, its predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from knn_core.model import Model
from knn_core.scoring.cross_validation import cross_validate, score_test_rows
from knn_core.support.progress import Progress
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.forms import Experiment, keywords_of
from pages.shared.export.pipeline import Parts
from pages.shared.export.program import Cell

PREDICTING = Cell(
    "Predict any file of new rows",
    'for path in sys.argv[1:]:\n    print(*fit(data, model).predict(path), sep="\\n")',
    'path = "new.csv"\nif os.path.exists(path):\n'
    '    print(*fit(data, model).predict(path), sep="\\n")',
)


@dataclass(frozen=True)
class YourData(Experiment):
    title = "Your data"
    predicts = True

    tested: bool = False
    nested_score: float | None = None  # if the screen shows a score from nested cross-validation

    def plain(self, parts: Parts) -> Iterator[tuple[Sequence[Cell], str]]:
        lines, steps = parts.preparation()
        lines += parts.knn(min(self.model.k, self.study.split.largest_k))
        lines.append(f"model = make_pipeline({steps}, knn)")
        model = [
            *parts.definitions(),
            Cell("Prepare the features, and then apply KNN", "\n".join(lines)),
        ]
        heading, mean = "Score the model", self.field("scores.mean()")
        if self.nested_score is not None:
            heading += ". It was tuned on these rows, so this score may be too high"
        scoring = [*parts.scorer(), f"scores = {parts.cross_validation}"]
        scoring.append(f'print(f"Cross-validated {self.measure_name}: {mean}")')
        if self.tested:
            test = [f"score = {parts.score()}", self._printing_test]
            yield [parts.rows(True), *model, Cell(heading, "\n".join(scoring + test))], ""
        omission = "To keep the script short, it omits the test score." if self.tested else ""
        yield [parts.rows(), *model, Cell(heading, "\n".join(scoring))], omission

    def on_screen(self, progress: Progress) -> dict[str, str]:
        if (score := self.nested_score) is None:
            score = cross_validate(self.study, self.model, progress=progress).score
        scores = {"Cross-validated": score}
        if self.tested:
            scores["Test"] = score_test_rows(self.study, self.model, progress=progress).score
        return {f"{rows} {self.measure_name}": self.text(one) for rows, one in scores.items()}

    def differences(self, parts: Parts) -> list[str]:
        tuning = (
            "scikit-learn does not have this app's tuning, so the script cannot repeat the tuning "
            "in each fold. It scores the final model on the rows that it was tuned on. This "
            "usually overestimates the score."
        )
        return ([] if self.nested_score is None else [tuning]) + super().differences(parts)

    @property
    def promise(self) -> str:
        if self.nested_score is None:
            return super().promise
        return (
            "This tunes the model again. It prints the screen's numbers if the model was tuned by "
            "this release of KNN Explorer. A project or a link keeps the models that it was saved "
            "with, and another release may choose others."
        )

    def library(self) -> list[Cell]:
        loading, options = self.loading(), f"model{self.folds_option}"
        if self.nested_score is not None:
            loading = self.loading("start = Model($start)", "model = tune(data, start)")
            options = f"start, tuned=True{self.folds_option}"
        lines = [f"print(assess(data, {options}).headline)"]
        if self.tested:
            score = self.field("held_out_score(data, model)")
            lines.append(f'print(f"Test {self.measure_name}: {score}")')
        return [loading, Cell("Score the model", "\n".join(lines)), PREDICTING]

    def values(self, cleaned: Cleaned | None) -> dict[str, Any]:
        kept = "ties", "scaling", "threshold", "positive"  # which tuning does not choose
        start = Model(**{name: getattr(self.model, name) for name in kept})
        return {"start": keywords_of(start, with_k=False)}

    @property
    def _printing_test(self) -> str:
        return f'print(f"Test {self.measure_name}: {self.field("score")}")'
