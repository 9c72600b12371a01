"""Running the plain form on its cleaned CSV, to know what it will print.

Only our own code is compiled: a user's words reach it as data. The CSV stays in memory.
"""

import warnings
from collections.abc import Callable
from functools import partial, wraps
from io import BytesIO, StringIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_core.support.progress import Progress
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.downloads import csv_blocks
from pages.shared.export.program import Program

BLOCK_WORK = 300_000_000  # queries × points × columns, between two reports of progress

# These warnings are about a visitor's data, such as a constant column, and need not be logged.
warnings.filterwarnings("ignore", module=r"sklearn\.(feature_selection|metrics)\.")


def printed_by(program: Program, cleaned: Cleaned, progress: Progress) -> str:
    settings, out = dict(program.values), StringIO()
    if "csv" in program.placeholders:
        settings["csv"] = file = BytesIO()
        for block, _ in csv_blocks(cleaned.table(), ",", "."):
            file.write(block)
            progress.advance(0)
        file.seek(0)
    names: dict[str, Any] = {"settings": settings, "print": partial(print, file=out)}
    imports, code = program.without_values()
    exec(imports, names)
    # By default it turns any error, even a lack of memory, into a fold with no score.
    names["cross_val_score"] = partial(names["cross_val_score"], error_score="raise")
    for name in names.keys() & {"KNeighborsClassifier", "KNeighborsRegressor"}:
        names[name] = _reporting(names[name], progress)
    exec(code, names)
    return out.getvalue()


def _reporting(estimator: type, progress: Progress) -> type:
    """The same estimator, but predicting in blocks, so that the job can be stopped or wait."""

    def in_blocks(method: Callable[[Any, NDArray], NDArray]) -> Callable[[Any, NDArray], NDArray]:
        def predict(self: Any, X: NDArray) -> NDArray:
            size, answers = 1 + BLOCK_WORK // (self.n_samples_fit_ * X.shape[1]), []
            for start in range(0, len(X), size):
                progress.advance(0)
                answers.append(method(self, X[start : start + size]))
            return np.concatenate(answers)

        return wraps(method)(predict)

    names = [name for name in ("predict", "predict_proba") if hasattr(estimator, name)]
    methods = {name: in_blocks(getattr(estimator, name)) for name in names}
    return type(estimator.__name__, (estimator,), methods)
