"""The plain form's first step: the code that loads the rows and divides them into folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_core.datasets.builtin import LOADERS
from knn_core.model import Model
from knn_core.scoring.cross_validation import scorable_folds
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.splits import TEST, TEST_SHARE
from knn_core.scoring.study import Study
from pages.shared.export.program import Cell

HEADING = "Load the rows, and divide them into folds"


@dataclass(frozen=True, eq=False)
class RowsCode:
    """Its code makes X, y and `folds` from the training rows. It may also keep the test rows."""

    study: Study
    model: Model
    measure: str

    def from_scikit_learn(self, name: str) -> Cell:
        return Cell(HEADING, "\n".join(self._loader_lines(name)))

    def from_csv(self, tested: bool) -> Cell:
        heading = HEADING
        if len(self.study.split.test):
            heading += f". The test rows are marked as fold {TEST}"
        return Cell(heading, "\n".join(self._csv_lines(tested)))

    def _loader_lines(self, name: str) -> Iterator[str]:
        study = self.study
        options = ", scaled=False" if name == "diabetes" else ""
        yield f"data = {LOADERS[name]}(as_frame=True{options})"
        is_classes = study.target.is_classes
        y = "data.target_names[data.target]" if is_classes else "data.target"
        yield f"X, y = data.data, {y}"
        split = f"test_size={TEST_SHARE}, random_state=0{', stratify=y' if is_classes else ''}"
        yield f"X, X_test, y, y_test = train_test_split(X, y, {split})"
        yield f"folds = {'StratifiedKFold' if is_classes else 'KFold'}({study.split.n_folds})"

    def _csv_lines(self, tested: bool) -> Iterator[str]:
        split = self.study.split
        is_sampled, training = not split.scored.all(), f'.query("fold != {TEST}")'
        if tested:
            yield "table = pd.read_csv($csv)"
            yield f"X = table{training}"
        else:
            yield f"X = pd.read_csv($csv){training if len(split.test) else ''}"
        yield 'y, fold = X.pop($target), X.pop("fold").to_numpy()'
        if is_sampled:
            yield 'scored = X.pop("scored").to_numpy()  # Only a sample is scored.'
        if tested:
            yield f'test = table.query("fold == {TEST}{" and scored" if is_sampled else ""}")'
        numbers = self._fold_numbers
        every = f"range({split.n_folds})" if len(numbers) == split.n_folds else str(numbers)
        learnt = "fold < n" if split.forward else "fold != n"
        scored = "(fold == n) & scored" if is_sampled else "fold == n"
        how = "  # Train on earlier rows." if split.forward and not is_sampled else ""
        yield f"folds = [({learnt}, {scored}) for n in {every}]{how}"

    @cached_property
    def folds_of_one_class(self) -> set[int]:
        """The folds that scikit-learn cannot score, because their training rows have one class."""
        study = self.study
        if not MEASURES[self.measure].of_shares and self.model.threshold is None:
            return set()
        folds = enumerate(study.split.folds())
        return {n for n, fold in folds if not np.ptp(study.target.values[fold.train])}

    @property
    def _fold_numbers(self) -> list[int]:
        study = self.study
        numbers = scorable_folds(study.target, study.split.folds(), self.measure)
        return [n for n in numbers if n not in self.folds_of_one_class] or numbers
