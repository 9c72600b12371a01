"""The line that says when the model is more than a page's own controls show."""

from knn_core.support.wording import listed
from pages.shared.figures import html, live
from pages.shared.session import tuning
from pages.shared.session.state import State
from pages.shared.session.workspace import analysed, current_model, workspace
from pages.shared.widgets.controls import described


def in_use() -> bool:
    """Whether the model was tuned, though it may have been changed since."""
    return analysed(lambda analysis: analysis.tuned is not None)


def notice() -> None:
    space, shown = workspace(), False
    flatters = space.screen.page != "your_data"  # which alone gives the honest score

    def content() -> html.Content:
        nonlocal shown
        if not live.hurried():
            tuning.follow()
        model, tuned = current_model(), in_use()
        weights = list(model.feature_weights.values())
        facts = [f"k = {model.k}", f"{described(model, 'metric')} distance"] * tuned
        facts += [f"{described(model, 'weights').lower()} votes"] * tuned
        if any(weight != 1 for weight in weights):
            dropped = f" ({weights.count(0):,} left out)" * (0 in weights)
            facts.append(f"a weight for each column{dropped}")
        if model.threshold is not None:
            facts.append(f"a threshold of {model.threshold:.3f}")
        # A line that came during a drag could move the figure under the hand.
        if not (shown := bool(facts) and (shown or not live.hurried())):
            return None
        start = "The tuned model is in use, and now has" if tuned else "The model has"
        end = " It was chosen on these rows, so scores here flatter it." * (tuned and flatters)
        reset = html.button("Use the plain model", sends=None, kind="knn-link")
        return [f"{start} {listed(facts)}.{end} ", reset]

    html.show("tuned", content, "note", on_click=lambda _: space.change(_with_plain_model))


def _with_plain_model(state: State) -> State:
    return state.with_analysis(state.analysis.with_model(state.analysis.plain_model))
