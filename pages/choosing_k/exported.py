"""What this page exports: the training and cross-validated scores against k."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knn_core.experiments.classic import CLASSIC_KS
from knn_core.experiments.summaries import held_out_score, k_scores
from knn_core.scoring.measures import MEASURES
from knn_core.support.progress import Progress
from pages.shared.export.forms import Experiment
from pages.shared.export.pipeline import Parts
from pages.shared.export.program import Cell


@dataclass(frozen=True)
class ChoosingK(Experiment):
    title = "Choosing k"

    chosen_measure: str
    ks: tuple[int, ...]  # on the curve
    best_k: int
    tested: bool = False  # at the model's k

    @property
    def measure(self) -> str:
        return self.chosen_measure

    @property
    def few_ks(self) -> list[int]:
        """scikit-learn searches again for each k, and would take minutes over the whole curve."""
        return sorted({*CLASSIC_KS}.intersection(self.ks) | {self.model.k, self.best_k})

    def plain(self, parts: Parts) -> Iterator[tuple[Sequence[Cell], str]]:
        lines, steps = parts.preparation()
        lines += [*parts.knn(self.model.k), f"model = make_pipeline({steps}, knn)"]
        model = [
            *parts.definitions(),
            Cell("Prepare the features, and then apply KNN", "\n".join(lines)),
        ]
        # Under a threshold, `knn` holds the estimator that has the k.
        k = "estimator__n_neighbors" if len(parts.knn(1)) > 1 else "n_neighbors"
        loop = [
            *parts.scorer(),
            f"for k in {self.few_ks}:",
            f"    knn.set_params({k}=k)",
            f"    scores = {parts.cross_validation}",
            f'    print(f"k = {{k}}, cross-validated: {self.field("scores.mean()")}")',
        ]
        training = [
            f"    score = {parts.score('training')}",
            f'    print(f"k = {{k}}, training: {self.field("score")}")',
        ]
        heading = f"Find the {self.measure_name} at each k"
        curves = Cell(heading, "\n".join(loop + training))
        if self.tested:
            lines = [f"score = {parts.score()}", f'print(f"{self._test}: {self.field("score")}")']
            test = Cell(
                "Score the test rows", "\n".join([f"knn.set_params({k}={self.model.k})", *lines])
            )
            yield [parts.rows(True), *model, curves, test], ""
        shorter = "To stay short, the script leaves out the {}."
        yield [parts.rows(), *model, curves], shorter.format("test score") if self.tested else ""
        both = "training and test scores" if self.tested else "training scores"
        yield [parts.rows(), *model, Cell(heading, "\n".join(loop))], shorter.format(both)

    def on_screen(self, progress: Progress) -> dict[str, str]:
        table = k_scores(self.dataset, self.model, self.few_ks, self.measure, self.folds, progress)
        scores = {f"k = {k}, {rows}": score for (k, rows), score in table.stack().items()}
        if self.tested:
            scores[self._test] = held_out_score(self.dataset, self.model, self.measure, progress)
        return {label: self.text(score) for label, score in scores.items()}

    def library(self) -> list[Cell]:
        ks, last = str(list(self.ks)), self.ks[-1]
        for step, option in ((2, ", 2"), (1, "")):
            if self.ks == tuple(range(1, last + 1, step)):
                ks = f"range(1, {last + 1}{option})"
        best = "idxmax" if MEASURES[self.measure].sign > 0 else "idxmin"
        lines = [
            f'scores = k_scores(data, model, {ks}, "{self.measure}"{self.folds_option})',
            self.printing("scores"),
            f'print("Best k:", scores["cross-validated"].{best}())',
        ]
        if self.tested:
            lines.append(f'score = held_out_score(data, model, "{self.measure}")')
            lines.append(f'print(f"{self._test}: {self.field("score")}")')
        return [self.loading(), Cell(f"Find the {self.measure_name} at each k", "\n".join(lines))]

    @property
    def _test(self) -> str:
        return f"k = {self.model.k}, test"
