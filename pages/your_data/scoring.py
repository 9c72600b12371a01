"""The score of the model on screen, at any k and threshold. A tuned model's score is nested."""

import math
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.assessing import Readings, assess_doubts
from knn_core.datasets import Dataset
from knn_core.datasets.decisions import Decision, Doubt
from knn_core.model import Model
from knn_core.scoring.assessment import Assessment, Assessments, assess_fold_models, assess_ks
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.quick import QuickScore
from knn_core.scoring.study import Study
from pages.shared.figures import html
from pages.shared.figures.slider import Slider, fold_k_slider
from pages.shared.session import jobs
from pages.shared.session.analysis import Tuned
from pages.shared.session.data import change_plan
from pages.shared.session.job import Job
from pages.shared.session.settings import Setting
from pages.shared.session.study import fingerprint
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import analysed, current_model, workspace
from pages.shared.widgets import tuned
from pages.your_data import parts, tuning_controls, weights
from pages.your_data.state import QUICK_CELLS, TAB, size_of

FURTHEST_K = 1000
BESIDE_SCORE = "lead", "slider-k"  # the elements that go with a figure of the score
CHECKING = "Scoring the table with a different preparation"
# The time of a search grows with k, so the slider goes further only when it must.
LARGEST_K = Setting("largest-k", 50, lambda k: min(max(int(k), 5), FURTHEST_K), of_data=True)


@dataclass(frozen=True, eq=False)
class Scoring:
    """Call it, in a live function, for the assessment on screen."""

    dataset: Dataset
    study: Study
    rules: Model  # as the script last saw them, with k = 1 and no threshold
    every: Assessments
    k: Slider[int]
    tuned: Tuned | None  # as the script last saw it
    nested: Assessments | None  # nested cross-validation of that tuning, if it used these folds

    @classmethod
    def of(cls, dataset: Dataset, study: Study, place: DeltaGenerator) -> "Scoring":
        """Score every k, and put the slider for k in `place`."""
        with place:
            k = fold_k_slider(_largest_k(), study.split)
            summary = st.container(width="content", key="knn-summary")
            tuning_controls.show_button(dataset, study)
        rules = replace(current_model(k=1), threshold=None)
        # A progress bar must not move the weights while one is dragged.
        with st.container(key="knn-aside" if TAB.get() == "Columns" else "knn-waiting"):
            ks = range(1, k.high + 1)
            every = jobs.result("Cross-validating", assess_ks, study, rules, ks, keep=3)
            chosen, nested = analysed(lambda analysis: analysis.tuned), None
            # Stopped tuning leaves no models for the folds, and a saved record may have too few.
            is_whole = chosen and len(chosen.fold_models) >= study.split.n_folds
            if chosen and is_whole and chosen.fingerprint == fingerprint(dataset, study):
                given = study, chosen.model.k, chosen.fold_models
                nested = jobs.result("Scoring the tuned model", assess_fold_models, *given)
            scoring = cls(dataset, study, rules, every, k, chosen, nested)
            # A small table's first headline includes its doubts. A large table's come later.
            if dataset.doubts and size_of(study) <= QUICK_CELLS and not nested:
                jobs.result(CHECKING, assess_doubts, dataset, every, rules, keep=3)
        with summary:
            html.show("score-summary", scoring._summary, width="content")
        return scoring

    def __call__(self) -> Assessment:
        own, k = self._scored()
        return own.at(k, current_model(k=1).threshold)

    def _scored(self) -> tuple[Assessments, int]:
        """The assessments of the model on the screen, and the k under which they hold it."""
        k, tuning = self.k(), self.tuning()
        return (self.nested, tuning.model.k) if tuning and self.nested else (self.every, k)

    def _other_readings(self) -> Job[Readings] | None:
        if not self.dataset.doubts:
            return None
        own, model = self.way_of_scoring()
        label = CHECKING if own is self.every else f"{CHECKING}, tuned in the same way"
        return jobs.start(label, assess_doubts, self.dataset, own, model, keep=3)

    def way_of_scoring(self) -> tuple[Assessments, Model]:
        """The assessments on the screen, and the model with which to score other readings alike."""
        if (tuning := self.tuning()) and self.nested:
            return self.nested, Model(ties=tuning.model.ties, scaling=tuning.model.scaling)
        return self.every, self.rules

    def is_up_to_date(self) -> bool:
        """Whether the script has scored the model on the screen."""
        return bool(self.tuning()) or replace(self.model(), k=1, threshold=None) == self.rules

    def tuning(self) -> Tuned | None:
        """How the model was tuned, if that was scored and the model has not been changed since."""
        if not (self.tuned and self.nested and tuned.in_use()):
            return None
        return self.tuned if self.tuned.model == replace(current_model(), threshold=None) else None

    def _nested_assessment(self) -> Assessment | None:
        if not (self.tuned and self.nested):
            return None
        return self.nested.at(self.tuned.model.k, current_model(k=1).threshold)

    def model(self) -> Model:
        k = self.k()
        return current_model() if self.tuning() else replace(current_model(k=1), k=k)

    def fold_models(self) -> tuple[Model, ...]:
        """The model that predicted each fold's rows."""
        model, tuning = self.model(), self.tuning()
        folds = self.study.split.n_folds
        models = tuning.fold_models[:folds] if tuning else [model] * folds
        return tuple(replace(each, threshold=model.threshold) for each in models)

    def is_optimistic(self) -> bool:
        """Whether the model was chosen on the same rows that give its score."""
        chosen = tuned.in_use() or weights.are_changed() or self._k_is_best()
        return chosen and not self.tuning()

    def _k_is_best(self) -> bool:
        """Whether k beats the default k and is the best k. An odd k need only be the best odd k."""
        found, k = self.every.in_folds, self.k()
        scores = MEASURES[found.measure].sign * found.scores.mean(axis=0)  # from k = 1
        own, default = scores[k - 1], scores[min(Model().k, len(scores)) - 1]
        candidates = scores[::2] if k % 2 else scores
        return bool(own > default + 1e-12 and own >= candidates.max() - 1e-12)

    def quick(self, model: Model) -> QuickScore:
        return jobs.cached(QuickScore, self.study, model.scaling, tuple(model.ranked), keep=1)

    @property
    def has_threshold(self) -> bool:
        return len(self.study.target.labels) == 2

    def show(self) -> None:
        """The headline, with a button for each other reading that it names."""

        def clicked(at: int) -> None:
            overrule(self.dataset.doubts[at])

        html.show("lead", self._headline, "lead", clicked, announced=True)

    def _summary(self) -> html.Content:
        """The score alone. It stays beside the slider where a small screen hides the headline."""
        if not self.is_up_to_date():
            return "…"
        result = self().evaluation
        measure = MEASURES[result.measure]
        score = html.bold(measure.text(result.score))
        return html.literal(f"{measure.title} ", score)

    def _headline(self) -> html.Content:
        model, notes, doubts = self.model(), list[str](), list[html.Content]()
        if self.is_up_to_date():
            (own, k), job = self._scored(), self._other_readings()
            readings = (job and job.final) or Readings(own, ())
            assessment = readings.at(k, model.threshold)
            said = assessment.headline
            for scored in assessment.doubts:
                said = said.replace(f" {scored.sentence}", "")
                button = parts.action(scored.doubt.label, self.dataset.doubts.index(scored.doubt))
                doubts.append(html.tag("span", " ", scored.sentence, button, kind="knn-doubt"))
            if job and not job.done:
                doubts.append(parts.waiting(job.label))
        else:  # While a weight is dragged, the script has not yet scored this model at every k.
            quick = self.quick(model)
            said, notes = quick.headline(model), [quick.note]
        if self.is_optimistic():
            said = f"The score may be too high. {said}"
            notes.insert(0, self._note_on_optimism())
        note = html.tag("small", " ".join(notes), kind="knn-note") if any(notes) else None
        return [said, doubts, note]

    def why_optimistic(self) -> str:
        said = "The settings were chosen on the same rows that give the score."
        if not (tuned.in_use() or weights.are_changed()):
            said = "This k has the best score on these rows, partly by chance."
        if nested := self._nested_assessment():
            score = MEASURES[nested.evaluation.measure].text(nested.score)
            return f"{said} With nested cross-validation, the tuned model scores {score}."
        return said

    def _note_on_optimism(self) -> str:
        said = self.why_optimistic()
        if self._nested_assessment():
            return said
        if tuning_controls.is_running() or analysed(lambda analysis: analysis.tuned) != self.tuned:
            return f"{said} An unbiased score is being computed."
        return f"{said} For an unbiased score, press “Find the best model” or score the test rows."


def _largest_k() -> int:
    """The largest k to score. It grows to include a k that was chosen on another page."""
    space = workspace()
    if (reach := LARGEST_K.get()) < space.model.k and reach < FURTHEST_K:
        reach = min(math.ceil(space.model.k / 50) * 50, FURTHEST_K)
        LARGEST_K.set(reach)
    watch(lambda: space.model.k > reach)
    return reach


def overrule(decision: Decision) -> None:
    """Reverse a default. Reversing a doubt also drops the tuning, which may have used a leak."""
    change_plan(decision.change)
    analysis = workspace().state.analysis
    if analysis.tuned and isinstance(decision, Doubt):
        plain = replace(analysis.plain_model, threshold=analysis.model.threshold)
        workspace().change(lambda state: state.with_analysis(analysis.with_model(plain)))
