"""The sentences and figures of the experiment with noise columns."""

import numpy as np
import pandas as pd

from knn_core.experiments.dimensions import DRAWS, NoiseResult
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from knn_core.support.wording import counted
from pages.shared.figures import palette
from pages.shared.figures.chart import show_chart
from pages.shared.widgets import frame, text

# Each remedy's name, colour and dashes.
LOOKS = {
    "none": ("No remedy", palette.colour(1), "solid"),
    "selection": ("Feature selection", palette.colour(0), "dash"),
    "pca": ("PCA", palette.colour(2), "dashdot"),
}


def sentence(name: str, result: NoiseResult) -> str:
    shown, means = MEASURES[result.measure], result.scores["none"].mean(axis=0)
    before, after = shown.text(means[0]), shown.text(means[-1])
    change = f"leave {shown.name} at" if before == after else f"take {shown.name} from {before} to"
    return (
        f"On {text.markdown(name)}, {result.counts[-1]} columns of noise {change} {after}, and "
        f"{result.survivors[:, -1].mean():.0%} of the original neighbours survive."
    )


def remedies_sentence(result: NoiseResult) -> str:
    if len(result.scores) < len(LOOKS):
        return "The two remedies are tried next."
    shown = MEASURES[result.measure]
    selection, pca = (
        shown.text(result.scores[name][:, -1].mean()) for name in ("selection", "pca")
    )
    return (
        f"Cut back to {counted(result.keep, 'column')} inside each fold, the noisiest table scores "
        f"**{selection} with feature selection**, which looks at the target, and **{pca} with "
        "PCA**, which sees only variance and cannot tell signal from noise."
    )


def caption(study: Study, result: NoiseResult, scaling: str) -> str:
    draws = min(len(scores) for scores in result.scores.values())
    words = (
        f"Lines are means, and bands run from the lowest to the highest of {DRAWS} draws of the "
        f"noise{f' ({draws} so far)' if draws < DRAWS else ''}: one draw alone would mislead. "
        "Each noise column is standard normal, then scaled like any other."
    )
    if scaling == "none":
        words += " Unscaled, it has little say beside a feature with a wider spread."
    if (used := len(result.study.target)) < len(study.split.train):
        words += f" A sample of {used:,} of the {len(study.split.train):,} training rows is used."
    return words


def show_scores(result: NoiseResult) -> None:
    measure = MEASURES[result.measure].name
    series = [(*LOOKS[remedy], scores) for remedy, scores in result.scores.items()]
    up = frame.axis(f"cross-validated {measure}", hoverformat=".3f")
    alt = f"Cross-validated {measure} against the number of noise columns, with two remedies"
    _show(result, series, ("Baseline", result.baseline), up, "score-by-noise", alt)


def show_survivors(result: NoiseResult) -> None:
    up = frame.axis("original neighbours that survive", tickformat=".0%", range=[0, 1.03])
    alt = "The share of the original neighbours that survive, against the number of noise columns"
    series = [(*LOOKS["none"], result.survivors)]
    _show(result, series, ("By chance", result.chance), up, "surviving-neighbours", alt)


def _show(
    result: NoiseResult,
    series: list[tuple[str, str, str, Floats]],
    guide: tuple[str, float],
    up: dict[str, object],
    name: str,
    alt: str,
) -> None:
    # Evenly spaced: near enough a log scale, and with a place for zero.
    places = np.arange(len(result.counts))
    traces, numbers = [], {"noise columns": result.counts}
    for label, colour, dash, draws in series:
        low, mean, high = draws.min(axis=0), draws.mean(axis=0), draws.max(axis=0)
        traces += [frame.band(label, places, low, high, colour)]
        traces += [frame.line(label, places, mean, colour, dash)]
        numbers |= {label: mean, f"{label}, lowest": low, f"{label}, highest": high}
    across = frame.axis("noise columns added", tickvals=places, ticktext=result.counts.astype(str))
    figure = frame.figure(
        [*traces, frame.level(guide[0], places, guide[1])], xaxis=across, yaxis=up
    )
    show_chart(figure, pd.DataFrame(numbers | dict([guide])), name, alt=alt)
