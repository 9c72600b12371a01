"""What this page exports: KNN, a linear model, feature selection and PCA, with added noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from knn_core.experiments.dimensions import DRAWS, NOISE_COLUMNS
from knn_core.experiments.summaries import LINE, NOISE_MODELS, noise_scores
from knn_core.model import Model
from knn_core.scoring.measures import check_measure
from knn_core.support.progress import Progress
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.forms import Experiment
from pages.shared.export.pipeline import Parts
from pages.shared.export.program import Cell


@dataclass(frozen=True)
class Dimensions(Experiment):
    """Its `study` is the page's sample."""

    title = "Noise columns"

    count: int  # of noise features, on the slider
    keep: int
    narrowest: int  # the fewest encoded columns in any fold, before noise

    @property
    def measure(self) -> str:
        return check_measure(None, self.study.target)

    @property
    def counts(self) -> list[int]:
        """The counts in the headline. scikit-learn cannot keep more columns than there are."""
        return sorted({0, self.count}) if self.keep <= self.narrowest else [self.count]

    def parts(self, cleaned: Cleaned) -> Parts:
        return replace(super().parts(cleaned), has_noise=True)

    def plain(self, parts: Parts) -> Iterator[tuple[Sequence[Cell], str]]:
        lines, steps = parts.preparation()
        shorter = "To stay short, the script leaves out feature selection and PCA"
        # The linear model standardises its features. That undoes any scaling, and any weight but 0.
        own = steps
        if 0 in self.model.feature_weights.values():
            own = "clone(prepare).set_params(transformer_weights=None)"
        shared = [*lines, self._line(own)]
        exact = shared
        if self.model.ranked:
            before, own = replace(parts, model=Model(scaling="none")).preparation()
            exact = [*before, self._line(own), *lines]
        for start, has_remedies, omission in (
            (exact, True, ""),
            (exact, False, f"{shorter}."),
            (shared, False, f"{shorter}. Its linear model uses the same ranks as KNN."),
        ):
            code = [*start, *parts.knn(self.model.k), self._models(steps, has_remedies)]
            models = Cell("Make the models to compare", "\n".join(code))
            yield [parts.rows(), models, self._scoring], omission

    def _line(self, steps: str) -> str:
        is_classes = self.study.target.is_classes
        line = "LogisticRegression(max_iter=1000)" if is_classes else "LinearRegression()"
        scaled = steps if steps.endswith("StandardScaler()") else f"{steps}, StandardScaler()"
        return f"line = make_pipeline({scaled}, {line})"

    def _models(self, steps: str, has_remedies: bool) -> str:
        items = [f'"{NOISE_MODELS["none"]}": make_pipeline({steps}, knn)', f'"{LINE}": line']
        if not has_remedies:
            return f"models = {{{', '.join(items)}}}"
        keep = min(self.keep, self.narrowest + self.count)
        test = "f_classif" if self.study.target.is_classes else "f_regression"
        remedies = {
            "selection": f"SelectKBest({test}, k={keep})",
            "pca": f'PCA({min(keep, self.study.split.largest_k)}, svd_solver="full")',
        }
        for name, remedy in remedies.items():
            items.append(f'"{NOISE_MODELS[name]}": make_pipeline({steps}, {remedy}, knn)')
        return "\n".join(["models = {", *(f"    {item}," for item in items), "}"])

    @property
    def _scoring(self) -> Cell:
        code = f"""\
size = len(X), {max(NOISE_COLUMNS)}
draws = [pd.DataFrame(np.random.default_rng(n).normal(size=size)) for n in range({DRAWS})]
for count in {self.counts}:
    tables = [X.join(noise.iloc[:, :count].add_prefix("noise ")) for noise in draws]
    for name, model in models.items():
        scores = [cross_val_score(model, t, y, cv=folds) for t in tables]
        print(f"{{name}}, {{count}} noise features: {self.field("np.mean(scores)")}")"""
        heading = f"Find each model's mean {self.measure_name} over {DRAWS} samples of noise"
        return Cell(heading, code)

    def on_screen(self, progress: Progress) -> dict[str, str]:
        table = noise_scores(self.dataset, self.model, self.keep, self.counts, self.folds, progress)
        scores = table.stack().items()
        return {f"{name}, {count} noise features": self.text(one) for (count, name), one in scores}

    def differences(self, parts: Parts) -> list[str]:
        ties = "Feature selection and PCA may choose differently among equally good features."
        return [*super().differences(parts), ties]

    def library(self) -> list[Cell]:
        scores = f"scores = noise_scores(data, model, keep={self.keep}{self.folds_option})"
        heading = "Add noise, and score KNN, a linear model, feature selection and PCA"
        return [self.loading(), Cell(heading, f"{scores}\n{self.printing('scores')}")]
