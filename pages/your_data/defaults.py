"""What was done to the table by default, each with a button that reverses it."""

from collections.abc import Sequence

from knn_core.datasets import BLANK, Dataset, Unlabelled
from knn_core.model import Model
from knn_core.support.wording import counted, listed, quoted
from pages.shared.figures import html
from pages.shared.session import jobs
from pages.shared.session.loading import Loaded
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls, tuned
from pages.your_data import parts
from pages.your_data.scoring import Scoring, overrule
from pages.your_data.state import TAB, THRESHOLDS

IN_SIGHT = 4  # notes; the rest are a click away


def show_cautions(loaded: Loaded, scoring: Scoring | None) -> None:
    """Under the headline: any other warning that could change the conclusion."""
    doubts = loaded.reading.doubts if loaded.reading else ()

    def content() -> html.Content:
        lines: list[html.Content] = [
            [doubt, parts.action("Change how the file is read", "Table")] for doubt in doubts
        ]
        lines += loaded.dataset.warnings if loaded.plan.has_target else ()
        # These depend on the threshold, so they would move its curve during a drag.
        if scoring and not (TAB.get() == THRESHOLDS and scoring.has_threshold):
            lines += scoring().cautions
        return [html.tag("p", line) for line in lines]

    html.show("cautions", content, "warning", TAB.set)


def everything_done(loaded: Loaded, notes: Sequence[str]) -> list[tuple[str, int | None]]:
    """The decisions, each with its index, and the notes. Those that matter most come first."""
    dataset, read = loaded.prepared, loaded.reading
    said = {one.sentence for one in dataset.decisions}
    major: list[tuple[str, int | None]] = []
    minor: list[tuple[str, int | None]] = []
    for at, one in enumerate(dataset.decisions):
        (minor if one.kind in ("role", "left out") else major).append((one.sentence, at))
    blanks = jobs.cached(_treatment_of_blanks, dataset, keep=1)
    plain = dict.fromkeys([*(read.notes if read else ()), *dataset.notes, *notes, *blanks])
    return [*major, *((note, None) for note in plain if note not in said), *minor]


def _treatment_of_blanks(dataset: Dataset | Unlabelled) -> list[str]:
    """With a target, missing numbers are filled in each fold, and the study's notes say so."""
    X, said = dataset.X, []
    treatments = [
        (dataset.categorical, BLANK, f"a missing value counts as the category {quoted(BLANK)}"),
        (dataset.text, "", "a missing value counts as text with no words"),
        (dataset.multiple, "", "a missing value counts as a list with no answers"),
    ]
    for names, blank, treatment in treatments:
        counts = {name: count for name in names if (count := int((X[name] == blank).sum()))}
        if counts:
            cells = counted(sum(counts.values()), "cell")
            said.append(f"In {listed(map(quoted, counts))}, {treatment} ({cells}).")
    if isinstance(dataset, Unlabelled) and (missing := X.isna().sum()).any():
        said.append(
            f"In {listed(map(quoted, missing.index[missing > 0]))}, a missing value is replaced by "
            f"the median of its column ({counted(int(missing.sum()), 'cell')})."
        )
    return said


def show_all(loaded: Loaded, notes: Sequence[str]) -> None:
    """The decisions and these notes, of which only the most important are in sight."""
    dataset = loaded.prepared
    lines: list[html.Content] = [
        sentence if at is None else [sentence, parts.action(dataset.decisions[at].label, at)]
        for sentence, at in everything_done(loaded, notes)
    ]
    lines.append(describe_columns(dataset, current_model(k=1)))
    items = [html.tag("li", line) for line in lines]

    cut = IN_SIGHT if len(items) > IN_SIGHT + 1 else len(items)

    def content() -> html.Content:
        rest = html.tag("summary", f"Show {len(items) - cut} more")
        return [
            html.tag("p", html.bold("How the data was prepared")),
            html.tag("ul", items[:cut]),
            html.tag("details", rest, html.tag("ul", items[cut:])) if items[cut:] else "",
        ]

    html.show("defaults", content, on_click=lambda at: overrule(dataset.decisions[at]))


def describe_columns(dataset: Dataset | Unlabelled, model: Model) -> str:
    """Which columns the model uses, and how."""
    columns = {
        "numeric": dataset.numeric,
        "categorical": dataset.categorical,
        "text": dataset.text,
        "multiple-answer": dataset.multiple,
    }
    kinds = [f"{len(names):,} {kind}" for kind, names in columns.items() if names]
    features = "features" if dataset.X.shape[1] > 1 else "feature"
    if unused := list(model.feature_weights.values()).count(0):
        features += f" ({unused:,} with weight 0)"
    scaling = "no" if model.scaling == "none" else controls.described(model, "scaling").lower()
    settings = [f"{scaling} scaling", f"{controls.described(model, 'metric')} distance"]
    if isinstance(dataset, Dataset):
        settings.append(tuned.vote_weights(model))
    said = [f"The model uses {listed(kinds)} {features}, with {listed(settings)}."]
    if model.ranked:
        said.append(f"Ranks replace the values of {listed(map(quoted, model.ranked))}.")
    if model.adjusted:
        said.append(
            "A ridge regression adjusts each neighbour's value for how that neighbour differs "
            "from the query."
        )
    return " ".join(said)
