"""What was guessed or done by default, each with the click that overrules it."""

from collections.abc import Sequence

from knn_core.datasets import BLANK, Dataset, Unlabelled
from knn_core.model import Model
from knn_core.support.wording import counted, listed, quoted
from pages.shared.figures import html
from pages.shared.session import jobs
from pages.shared.session.loading import Loaded
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls
from pages.your_data import parts, reading
from pages.your_data.state import TAB, THRESHOLDS
from pages.your_data.verdict import Verdict, overrule

IN_SIGHT = 4  # notes; the rest are a click away


def show_cautions(loaded: Loaded, verdict: Verdict | None) -> None:
    """Beside the headline: whatever else could change the conclusion."""
    doubts = loaded.reading.doubts if loaded.reading else ()

    def content() -> html.Content:
        lines: list[html.Content] = [
            [doubt, parts.action("Correct how it is read", "Table")] for doubt in doubts
        ]
        lines += loaded.dataset.warnings if loaded.plan.has_target else ()
        # These come and go with the threshold, and would move its curves under the hand.
        if verdict and not (TAB.get() == THRESHOLDS and verdict.has_threshold):
            lines += verdict().cautions
        return [html.tag("p", line) for line in lines]

    html.show("cautions", content, "warning", TAB.set)


def everything_done(loaded: Loaded, notes: Sequence[str]) -> list[tuple[str, int | None]]:
    """The decisions, each with its place, and the notes. What bears most on the score is first."""
    dataset, read = loaded.prepared, loaded.reading
    said = {one.sentence for one in dataset.decisions}
    weighty: list[tuple[str, int | None]] = []
    slight: list[tuple[str, int | None]] = []
    for at, one in enumerate(dataset.decisions):
        (slight if one.kind in ("role", "left out") else weighty).append((one.sentence, at))
    blanks = jobs.cached(_treatment_of_blanks, dataset, keep=1)
    plain = dict.fromkeys([*(read.notes if read else ()), *dataset.notes, *notes, *blanks])
    return [*weighty, *((note, None) for note in plain if note not in said), *slight]


def _treatment_of_blanks(dataset: Dataset | Unlabelled) -> list[str]:
    """With a target, gaps are filled afresh in each fold, and the study's own note says so."""
    X, said = dataset.X, []
    treatments = [
        (dataset.categorical, BLANK, f"a blank is a category of its own, {quoted(BLANK)}"),
        (dataset.text, "", "a blank counts as text with no words"),
        (dataset.multiple, "", "a blank counts as a list with no answers"),
    ]
    for names, blank, treatment in treatments:
        counts = {name: count for name in names if (count := int((X[name] == blank).sum()))}
        if counts:
            cells = counted(sum(counts.values()), "cell")
            said.append(f"In {listed(map(quoted, counts))}, {treatment} ({cells}).")
    if isinstance(dataset, Unlabelled) and (gaps := X.isna().sum()).any():
        said.append(
            f"Filled {counted(int(gaps.sum()), 'missing cell')}, in "
            f"{listed(map(quoted, gaps.index[gaps > 0]))}, with the median of the column."
        )
    return said


def show_all(loaded: Loaded, notes: Sequence[str]) -> None:
    """The decisions and these notes, with those that bear most on the score in sight."""
    dataset, read = loaded.prepared, loaded.reading
    lines: list[html.Content] = [
        sentence if at is None else [sentence, parts.action(dataset.decisions[at].label, at)]
        for sentence, at in everything_done(loaded, notes)
    ]
    lines.append(describe_columns(dataset, current_model(k=1)))
    items = [html.tag("li", line) for line in lines]

    cut = IN_SIGHT if len(items) > IN_SIGHT + 1 else len(items)

    def content() -> html.Content:
        rest = html.tag("summary", f"{len(items) - cut} more")
        return [
            html.tag("p", html.bold("What was done")),
            html.tag("p", reading.describe(read), kind="knn-note") if read else None,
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
    scaling = "no" if model.scaling == "none" else controls.described(model, "scaling").lower()
    idle = list(model.feature_weights.values()).count(0)
    features = f"feature{'s' * (dataset.X.shape[1] > 1)}" + f" ({idle:,} at weight 0)" * bool(idle)
    settings = [f"{scaling} scaling", f"{controls.described(model, 'metric')} distance"]
    if isinstance(dataset, Dataset):
        settings.append(f"{controls.described(model, 'weights').lower()} votes")
    said = [f"Uses {listed(kinds)} {features}, with {listed(settings)}."]
    if model.ranked:
        said.append(f"Ranks replace the values of {listed(map(quoted, model.ranked))}.")
    if model.adjusted:
        said.append(
            "Each neighbour's value is adjusted for how it differs from the row, by a ridge "
            "regression."
        )
    return " ".join(said)
