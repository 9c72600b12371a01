"""The textbook experiment, as it is usually run on the wine data."""

from dataclasses import dataclass

from knn_core.model import Model
from knn_core.scoring.cross_validation import score_test_rows
from knn_core.scoring.curves import KCurve, validation_curves
from knn_core.scoring.measures import check_measure
from knn_core.scoring.study import Study

CLASSIC_KS = (1, 3, 5, 7, 9, 15, 25, 51)
FIRST_K = 5


@dataclass(frozen=True)
class Classic:
    unscaled: float  # test scores at `FIRST_K`
    standardised: float
    curve: KCurve
    final: float  # the test score at the curve's best k


def classic_experiment(study: Study) -> Classic:
    """Test with and without scaling, choose k by cross-validation, and test that k."""
    curve = validation_curves(study, Model(), CLASSIC_KS)[check_measure(None, study.target)]
    return Classic(
        unscaled=score_test_rows(study, Model(FIRST_K, scaling="none")).score,
        standardised=score_test_rows(study, Model(FIRST_K)).score,
        curve=curve,
        final=score_test_rows(study, Model(curve.best_k)).score,
    )
