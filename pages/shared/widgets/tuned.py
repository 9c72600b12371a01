"""The line that lists the model's settings that a page's own controls do not show."""

from dataclasses import replace

from knn_core.model import Model
from knn_core.support.wording import counted, listed, quoted
from pages.shared.figures import html, live
from pages.shared.session import tuning
from pages.shared.session.workspace import analysed, current_model, workspace
from pages.shared.widgets.controls import described


def in_use() -> bool:
    """Whether the model was tuned, though it may have been changed since."""
    return analysed(lambda analysis: analysis.tuned is not None)


def vote_weights(model: Model) -> str:
    """How the neighbours' votes are weighted, as an item for a list."""
    if model.weights == "uniform":
        return "equal vote weights"
    return f"votes weighted by {described(model, 'weights')}"


def ranks_and_adjustment(model: Model) -> list[str]:
    """The model's ranked features and its adjustment, if it has them, as items for a list."""
    names, found = [quoted(name) for name in model.ranked], []
    if names:
        found.append(f"ranks for {names[0] if len(names) == 1 else counted(len(names), 'feature')}")
    return [*found, "adjusted neighbours"] if model.adjusted else found


def left_out(model: Model, where: str) -> str:
    """A sentence for a figure that neither ranks nor adjusts, if the model does."""
    found = ranks_and_adjustment(model)
    return f"Your model has {listed(found)}, which {where} does not use." if found else ""


def notice() -> None:
    space, shown = workspace(), False
    is_optimistic = space.screen.page != "your_data"  # only that page gives the nested score

    def content() -> html.Content:
        nonlocal shown
        if not live.hurried():
            tuning.follow()
        model, chosen = current_model(), analysed(lambda analysis: analysis.tuned)
        tuned = chosen is not None
        weights = list(model.feature_weights.values())
        facts = []
        if tuned:
            metric = described(model, "metric")
            facts += [f"k = {model.k}", f"{metric} distance", vote_weights(model)]
        if 0 in weights:
            facts.append(f"feature weights ({weights.count(0):,} set to 0)")
        elif any(weight != 1 for weight in weights):
            facts.append("feature weights")
        facts += ranks_and_adjustment(model)
        if model.threshold is not None:
            facts.append(f"a threshold of {model.threshold:.3f}")
        # If the line appeared during a drag, it could move the figure that is being dragged.
        if not (shown := bool(facts) and (shown or not live.hurried())):
            return None
        changed = bool(chosen and chosen.model != replace(model, threshold=None))
        start = "The tuned model has" if tuned else "The model has"
        start = "You changed the tuned model. It now has" if changed else start
        end = ""
        if tuned and is_optimistic:
            end = " It was tuned on these rows, so its scores here may be too high."
        ways = {"Use the tuned model": "tuned"} if changed else {}
        buttons = [
            [" ", html.button(label, sends=way, kind="knn-link")]
            for label, way in (ways | {"Use the plain model": "plain"}).items()
        ]
        return [f"{start} {listed(facts)}.{end}", buttons]

    html.show("tuned", content, "note", on_click=_use)


def _use(way: str) -> None:
    analysis = workspace().state.analysis
    model, tuned = analysis.plain_model, None
    if way == "tuned" and (tuned := analysis.tuned):
        model = replace(tuned.model, threshold=analysis.model.threshold)
    workspace().history.name_gesture(f"the return to the {way} model")
    workspace().change(lambda state: state.with_analysis(analysis.with_model(model, tuned)))
