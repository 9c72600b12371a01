"""A tuned model as the setting on every page, and the way back from it."""

from contextlib import suppress

from knn_core.model import Model
from knn_core.scoring.assessment import Tuning
from knn_core.support.checks import InputError
from knn_core.support.wording import listed
from pages.shared.figures import html, live
from pages.shared.session.queue import Job
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import current_model, workspace
from pages.shared.widgets.controls import described

# A search whose model is adopted once it is chosen, on whichever page then has the notice.
AWAITED = Setting[Job[Tuning] | None]("awaited-tuning", None, of_data=True, linked=False)


def adopt(model: Model) -> None:
    space = workspace()
    AWAITED.set(None)
    space.model, space.untuned = model, space.untuned or space.model


def undo() -> None:
    workspace().untune()


def _adopt_if_chosen() -> None:
    with suppress(InputError):  # which the page that began the search gives
        if (job := AWAITED.get()) and (found := job.latest) and found.chosen and not live.hurried():
            adopt(found.model)


def notice() -> None:
    """Says so wherever the model is more than the page's own controls show."""
    space, shown = workspace(), False
    flatters = "data" not in space.screen.path  # Your data alone gives the honest score

    def content() -> html.Content:
        nonlocal shown
        _adopt_if_chosen()
        model, tuned = current_model(), watch(lambda: space.untuned is not None)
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
        return [f"{start} {listed(facts)}.{end} ", html.button("Undo", sends=None, kind="knn-link")]

    html.show("tuned", content, "note", on_click=lambda _: undo())
