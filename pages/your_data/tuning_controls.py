"""The button that tunes the model, its progress, and what the tuning chose."""

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.scoring.assessment import Tuning
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.study import Study
from knn_core.scoring.tuning import LIGHTEST
from knn_core.support.wording import counted, listed, quoted
from pages.shared.figures import html
from pages.shared.session import jobs, tuning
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
        why = "Tuning chooses k, the distance metric, the vote weights and the feature weights."
        why += " It also decides which features to replace by ranks."
        if not study.target.is_classes:
            why += " For a regression, it decides whether to adjust the neighbours' values."
        return html.button(
            "Find the best model", sends="start", kind="knn-button knn-search", title=why
        )

    def clicked(sent: str) -> None:
        if sent == "stop":
            tuning.stop()
        else:
            tuning.start(dataset, study)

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
                f"You stopped the tuning. The best model so far has {described(so_far.model)}.",
                parts.action("Use this model", "use"),
            ]
        return None

    html.show("searching", content, "note", lambda _: tuning.use_best_so_far())


def _so_far(study: Study, so_far: Tuning | None) -> str:
    if not so_far:
        return f"{LABEL}…"
    if not so_far.chosen:
        return f"The best model so far has {described(so_far.model)}…"
    done = f"{len(so_far.fold_models)} of {study.split.n_folds} folds are done"
    if scores := [MEASURES[so_far.measure].text(score) for score in so_far.scores]:
        done += f" ({', '.join(scores)})"
    return f"Nested cross-validation repeats the tuning in each fold. {done}…"


def describe_weights(study: Study) -> html.Content:
    """The feature weights that tuning chose. The button sends the key of their tab."""
    if not (chosen := analysed(lambda analysis: analysis.tuned)) or not tuned_weights():
        return None
    if len(set(tuned_weights().values())) < 2:
        return "Tuning gave every feature the same weight."
    weights = jobs.cached(standard_weights, study, chosen.model, keep=1)
    used = sorted(filter(weights.get, weights), key=lambda name: -weights[name])
    said = f"Tuning kept these features, largest weight first: {listed(map(quoted, used), 4)}."
    if chosen.model.adjusted:
        # The search's next weight is twice the lightest, and both have since been rounded.
        important = [quoted(name) for name in used if weights[name] > 1.5 * LIGHTEST]
        said = (
            "A feature with a small weight can still change the prediction, through the "
            f"adjustment. The neighbours are chosen mainly by {listed(important, 4)}."
        )
    return [said, parts.action("See the weights", "Columns")]


def standard_weights(study: Study, model: Model) -> dict[str, float]:
    """The weights that would do the same under standard scaling, as fractions of the largest.

    Under any other scaling, a weight also compensates for its feature's spread.
    """
    weights, features = dict(model.feature_weights.items()), study.features
    if model.scaling != "standard" and features.numeric:
        numeric = features.only(list(range(len(features.numeric))))
        ranked = [name for name in model.ranked if name in features.numeric]
        own, standard = (
            Encoder(numeric, study.split.train, scaling, ranked=ranked).scaler.spread
            for scaling in (model.scaling, "standard")
        )
        factors = dict(zip(features.numeric, standard / own, strict=True))
        weights = {name: weight * factors.get(name, 1) for name, weight in weights.items()}
    most = max(weights.values())
    return {name: weight / most for name, weight in weights.items()}


def described(model: Model) -> str:
    weights = list(model.feature_weights.values())
    columns = "equal feature weights"
    if len(set(weights)) > 1:
        columns = f"weights for {sum(map(bool, weights)):,} of {counted(len(weights), 'feature')}"
    metric = controls.described(model, "metric")
    facts = [f"k = {model.k}", f"{metric} distance", tuned.vote_weights(model), columns]
    return listed([*facts, *tuned.ranks_and_adjustment(model)], 6)
