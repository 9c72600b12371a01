"""The button that looks for the best model, its progress, and what it found."""

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.scoring.assessment import Tuning
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.scoring.tuning import LIGHTEST
from knn_core.support.wording import counted, listed, quoted
from pages.shared.figures import html
from pages.shared.session import tuning
from pages.shared.session.tuning import LABEL
from pages.shared.session.workspace import analysed
from pages.shared.widgets import controls, tuned
from pages.your_data import parts


def is_running() -> bool:
    return bool((search := tuning.current()) and search.running)


def tuned_weights() -> dict[str, float]:
    """The columns' weights as tuning chose them, if the model was tuned."""
    chosen = analysed(lambda analysis: analysis.tuned)
    return dict(chosen.model.feature_weights.items()) if chosen else {}


def show_button(dataset: Dataset, study: Study) -> None:
    def content() -> html.Content:
        if is_running():
            return html.button("Stop", sends="stop", kind="knn-button knn-search")
        why = "Chooses k, the distance, the vote's weights, and each column's weight and ranking."
        if not study.target.is_classes:
            why += " It also decides whether to adjust the neighbours."
        return html.button(
            "Find the best model", sends="start", kind="knn-button knn-search", title=why
        )

    def clicked(sent: str) -> None:
        tuning.stop() if sent == "stop" else tuning.start(dataset, study)

    html.show("search", content, on_click=clicked, width="content")


def show_progress() -> None:
    def content() -> html.Content:
        if not (search := tuning.current()):
            return None
        so_far = search.found
        if search.job and search.running:
            meter = html.tag("progress", value=search.job.fraction, aria_label=LABEL)
            return html.tag("div", _so_far(search.study, so_far), meter, kind="knn-progress")
        if so_far and not search.adopted:
            return [
                f"Stopped. The best so far had {described(so_far.model)}.",
                parts.action("Use it", "use"),
            ]
        return None

    html.show("searching", content, "note", lambda _: tuning.use_best_so_far())


def _so_far(study: Study, so_far: Tuning | None) -> str:
    if not so_far:
        return f"{LABEL}…"
    if not so_far.chosen:
        return f"So far, {described(so_far.model)}…"
    scores = ", ".join(map(MEASURES[so_far.measure].text, so_far.scores))
    done = f"{len(so_far.fold_models)} of {study.split.n_folds} folds"
    return (
        f"For an honest score, choosing afresh in each fold: {done}{f' ({scores})' * bool(scores)}…"
    )


def heaviest() -> html.Content:
    """What the search made of the columns. Its button sends the name of their tab."""
    if not (weights := tuned_weights()):
        return None
    if len(set(weights.values())) < 2:
        return "The search found no clear reason to weigh one column above another."
    used = sorted(filter(weights.get, weights), key=lambda name: -weights[name])
    said = f"From the heaviest, the search kept {listed(map(quoted, used), 4)}."
    if analysed(lambda analysis: analysis.tuned and analysis.tuned.model.adjusted):
        telling = [quoted(name) for name in used if weights[name] > LIGHTEST]
        said = (
            "The adjustment allows for each column's straight-line effect, so a column with a "
            f"small weight may still matter. Neighbours are chosen by {listed(telling, 4)}."
        )
    return [said, parts.action("See the weights", "Columns")]


def described(model: Model) -> str:
    weights = list(model.feature_weights.values())
    columns = "equal weights for the columns"
    if len(set(weights)) > 1:
        columns = f"weights for {sum(map(bool, weights)):,} of {counted(len(weights), 'column')}"
    metric, votes = (controls.described(model, field) for field in ("metric", "weights"))
    facts = [f"k = {model.k}", f"{metric} distance", f"{votes.lower()} votes", columns]
    return listed([*facts, *tuned.ranks_and_adjustment(model)], 6)
