"""Calculations written out in full. Each operand has enough digits to give the result shown."""

import numpy as np
from numpy.typing import ArrayLike

from knn_core import plain
from knn_core.distance import METRICS
from knn_core.explanation import DistanceTie, Explanation
from knn_core.support.checks import Floats
from knn_core.support.wording import as_given, figures
from pages.shared.session.drawing import Drawing

TERMS, SHARED_TERMS = 6, 4  # that are written out, before an ellipsis
DIGITS = range(4, 13)  # a computed operand gets the fewest that lead to the result


def share(tie: DistanceTie) -> str:
    return f"{tie.places:,}/{len(tie.rows):,}"


def average(one: Explanation) -> str:
    """A regression's prediction. The rows tied at the last distance are added as one group."""
    result, weights = figures(one.prediction), one.weights / one.places
    if len(one.rows) == 1:
        return ""  # there is nothing to add up
    tie, weighted = one.distance_tie, one.model.weights != "uniform"
    first = len(one.rows) - len(tie.rows) if tie else len(one.rows)
    total: float = one.model.k
    if weighted:
        written = np.r_[: min(TERMS, first), first : min(first + SHARED_TERMS, len(weights))]
        exact = weights[written]
        for digits in DIGITS:
            weights[written] = _rounded(exact, digits)
            total = _rounded(one.weights.sum(), digits).item()
            if figures((weights * one.places) @ one.targets / total) == result:
                break

    def added(rows: range, most: int) -> str:
        terms = [
            (f"{as_given(weights[at])} × " if weighted else "") + _operand(one.targets[at])
            for at in rows[:most]
        ]
        if len(rows) > most:
            terms.append("…")
        return " + ".join(terms)

    parts = [added(range(first), SHARED_TERMS if tie else TERMS)] if first else []
    if tie:
        parts.append(f"{share(tie)} × ({added(range(first, len(one.rows)), SHARED_TERMS)})")
    return f"({' + '.join(parts)}) / {as_given(total)} = {result}"


def distance(drawing: Drawing, query: Floats, point: Floats, metric: str, result: str) -> str:
    """The distance's formula, with numbers filled in that lead to this result."""
    scaled = drawing.scaling != "none"
    if METRICS[metric].of_directions:
        ends = drawing.scale(np.array([query, point]))
        for digits in DIGITS if scaled else DIGITS[-1:]:
            a, b = _rounded(ends, digits)
            if figures(plain.measure(b[None], a, metric)[0]) == result:
                break
        (ax, ay), (bx, by) = map(_operand, a), map(_operand, b)
        if drawing.on_line:
            return f"1 − ({ax} × {bx}) / √({ax}² × {bx}²)"
        return f"1 − ({ax} × {bx} + {ay} × {by}) / √(({ax}² + {ay}²) × ({bx}² + {by}²))"
    pairs = zip(query.tolist(), point.tolist(), strict=True)
    differences = [f"{as_given(q)} − {_operand(p)}" for q, p in pairs]
    if scaled:
        for digits in DIGITS:
            spread = _rounded(drawing.scaler.spread, digits)
            again = plain.measure((point - query)[None] / spread, np.zeros_like(query), metric)[0]
            if figures(again) == result:
                break
        differences = [
            f"({term}) / {as_given(by)}" for term, by in zip(differences, spread, strict=True)
        ]
    return (
        f"|{differences[0]}|" if drawing.on_line else METRICS[metric].formula.format(*differences)
    )


def _rounded(numbers: ArrayLike, digits: int) -> Floats:
    flat = [float(f"{number:.{digits}g}") for number in np.ravel(numbers).tolist()]
    return np.array(flat).reshape(np.shape(numbers))


def _operand(value: float) -> str:
    return f"({as_given(value)})" if value < 0 else as_given(value)
