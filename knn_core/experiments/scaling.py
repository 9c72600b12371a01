"""How scaling changes the score, and each feature's contribution to the distance."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from knn_core.distance import METRICS, prepare
from knn_core.model import SCALINGS, Model
from knn_core.scoring.curves import KCurve, main_curve
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.significance import clearly_above
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, InputError
from knn_core.support.progress import SILENT, Progress

PAIRS = 5000  # random pairs of rows, for a metric whose shares have no formula


@dataclass(frozen=True)
class ScalingEffect:
    """The scores without and with scaling, at one k."""

    unscaled: float
    scaled: float
    significant: bool  # whether the difference is larger than chance would explain

    @classmethod
    def of(cls, unscaled: KCurve, scaled: KCurve, k: int) -> "ScalingEffect":
        before, after = (curve.only([k]).scores[:, 0] for curve in (unscaled, scaled))
        ratio = unscaled.test_to_train
        significant = clearly_above(after, before, ratio) or clearly_above(before, after, ratio)
        return cls(unscaled.at(k), scaled.at(k), significant)

    @property
    def helps(self) -> bool:
        return self.significant and self.scaled > self.unscaled


@dataclass(frozen=True)
class ScalingComparison:
    """A cross-validated curve for each scaling, on the same folds."""

    curves: Mapping[str, KCurve]
    notes: tuple[str, ...] = ()


def compare_scalings(
    study: Study, model: Model, ks: Sequence[int], progress: Progress = SILENT
) -> ScalingComparison:
    """Cross-validate with every scaling. The model's own k and scaling are not used."""
    return score_scalings(study, model, ks, SCALINGS, progress)


def score_scalings(
    study: Study,
    model: Model,
    ks: Sequence[int],
    scalings: Sequence[str],
    progress: Progress = SILENT,
) -> ScalingComparison:
    """Cross-validate with these scalings. One that fails gets a note, unless they all fail."""
    result, failures = ScalingComparison({}), []
    for scaling, part in progress.over(scalings):
        try:
            curve = main_curve(study, replace(model, scaling=scaling), ks, part)
        except InputError as error:  # a row may land on the origin, which cosine cannot measure
            failures.append(error)
            which = "without scaling" if scaling == "none" else f"with {scaling} scaling"
            result = replace(result, notes=(*result.notes, f"There is no score {which}. {error}"))
        else:
            result = replace(result, curves={**result.curves, scaling: curve})
            progress.show(result)
    if not result.curves:
        raise failures[0]
    return result


def preview_scalings(study: Study, model: Model, progress: Progress = SILENT) -> dict[str, KCurve]:
    """What `compare_scalings` will give at the model's k, unscaled and with the model's scaling."""
    curves = {}
    for scaling, part in progress.over(("none", model.scaling)):
        with suppress(InputError):  # `compare_scalings` gives the reason
            curves[scaling] = main_curve(study, replace(model, scaling=scaling), [model.k], part)
    return curves


def distance_shares(study: Study, scaling: str, metric: str = "euclidean") -> Floats:
    """Each of `study.features.names`' share of the distance between two training rows.

    Over all pairs, that is its part of the summed squared differences or, for Manhattan, of the
    absolute differences. For Chebyshev it is how often it has the largest difference, in `PAIRS`
    random pairs. For a power above 2 it is its mean share in those pairs.
    """
    kind = METRICS[metric]
    encoder = Encoder(study.features, study.split.train, scaling)
    points = prepare(encoder.points, kind.code)
    if kind.largest_only or kind.power > 2:
        pairs = np.random.default_rng(0).integers(len(points), size=(2, PAIRS))
        parts = np.zeros(points.shape[1])
        for first, second in np.array_split(pairs, 1 + len(parts) // 100, axis=1):  # for memory
            differences = kind.parts(points[first] - points[second])
            whole = differences.sum(axis=1, keepdims=True)
            parts += (differences / np.where(whole, whole, 1)).sum(axis=0)
    elif kind.power == 1:
        # The step between two consecutive sorted values is part of this many pairs' differences.
        below = np.arange(1.0, len(points))
        parts = (below * below[::-1]) @ np.diff(np.sort(points, axis=0), axis=0)
    else:
        parts = (points - points[0]).var(axis=0)  # half the mean squared difference
    return encoder.by_column(parts / (parts.sum() or 1))


def compare_shares(
    study: Study, scaling: str, metric: str, progress: Progress = SILENT
) -> dict[str, Floats]:
    """The shares of the distance before and after a scaling: NaN where cosine cannot measure."""
    shares = dict.fromkeys(("none", scaling), np.full(len(study.features.names), np.nan))
    for name, _ in progress.over(list(shares)):
        with suppress(InputError):  # `compare_scalings` gives the reason
            shares[name] = distance_shares(study, name, metric)
    return shares


@dataclass(frozen=True, eq=False)
class Unscaled:
    """The curve of unscaled features, and each feature's share of the distance."""

    curve: KCurve
    shares: Floats


def in_units(study: Study, column: int, factor: float) -> Study:
    """The same rows and folds, with the numeric column at this place multiplied by `factor`."""
    numbers = study.features.numbers.copy()
    numbers[:, column] *= factor
    return replace(study, features=replace(study.features, numbers=numbers))


def change_units(
    study: Study,
    model: Model,
    column: int,
    factor: float,
    ks: Sequence[int],
    progress: Progress = SILENT,
) -> Unscaled:
    """Cross-validate without scaling, with the numeric column at this place multiplied by `factor`.

    Scaled features need no such experiment, since every scaling divides the factor out again.
    """
    study = in_units(study, column, factor)
    curve = main_curve(study, replace(model, scaling="none"), ks, progress)
    return Unscaled(curve, distance_shares(study, "none", model.metric))
