"""The line that says when the model is more than a page's own controls show."""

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


def ranks_and_adjustment(model: Model) -> list[str]:
    """Each that the model has, as an item for a list."""
    names, found = [quoted(name) for name in model.ranked], []
    if names:
        found.append(f"ranks for {names[0] if len(names) == 1 else counted(len(names), 'column')}")
    return [*found, "adjusted neighbours"] if model.adjusted else found


def left_out(model: Model, where: str) -> str:
    """A sentence for a figure that neither ranks nor adjusts, if the model does."""
    found = ranks_and_adjustment(model)
    return f"Your model has {listed(found)}, which {where} does not use." if found else ""


def notice() -> None:
    space, shown = workspace(), False
    flatters = space.screen.page != "your_data"  # which alone gives the honest score

    def content() -> html.Content:
        nonlocal shown
        if not live.hurried():
            tuning.follow()
        model, chosen = current_model(), analysed(lambda analysis: analysis.tuned)
        tuned = chosen is not None
        weights = list(model.feature_weights.values())
        facts = [f"k = {model.k}", f"{described(model, 'metric')} distance"] * tuned
        facts += [f"{described(model, 'weights').lower()} votes"] * tuned
        if any(weight != 1 for weight in weights):
            dropped = f" ({weights.count(0):,} left out)" * (0 in weights)
            facts.append(f"a weight for each column{dropped}")
        facts += ranks_and_adjustment(model)
        if model.threshold is not None:
            facts.append(f"a threshold of {model.threshold:.3f}")
        # A line that came during a drag could move the figure under the hand.
        if not (shown := bool(facts) and (shown or not live.hurried())):
            return None
        changed = bool(chosen and chosen.model != replace(model, threshold=None))
        start = "The tuned model is in use, with" if tuned else "The model has"
        start = "The tuned model was changed, and now has" if changed else start
        end = (
            " It was chosen on these rows, so scores here flatter it." if tuned and flatters else ""
        )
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
