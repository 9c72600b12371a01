"""The score of the model on screen: at any k, under any threshold, and honest if it was tuned."""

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
from pages.your_data import parts, search, weights
from pages.your_data.state import QUICK_CELLS, TAB, size_of

FURTHEST_K = 1000
CHECKING = "Scoring another way to read the table"
# The time of a search grows with k, so the slider goes further only when it must.
LARGEST_K = Setting("largest-k", 50, lambda k: min(max(int(k), 5), FURTHEST_K), of_data=True)


@dataclass(frozen=True, eq=False)
class Verdict:
    """Call it, in a live function, for the assessment on screen."""

    dataset: Dataset
    study: Study
    rules: Model  # as the script last saw them, with k = 1 and no threshold
    every: Assessments
    k: Slider[int]
    tuned: Tuned | None  # as the script last saw it
    honest: Assessments | None  # of that way of tuning, if it was scored on these very folds

    @classmethod
    def of(cls, dataset: Dataset, study: Study, place: DeltaGenerator) -> "Verdict":
        """Score every k, and put their slider in this place."""
        with place:
            k = fold_k_slider(_reach(), study.split)
            search.show_button(dataset, study)
        rules = replace(current_model(k=1), threshold=None)
        # A progress bar must not move the weights from under a hand.
        with st.container(key="knn-aside" if TAB.get() == "Columns" else "knn-waiting"):
            ks = range(1, k.high + 1)
            every = jobs.result("Cross-validating", assess_ks, study, rules, ks, keep=3)
            chosen, honest = analysed(lambda analysis: analysis.tuned), None
            # A search that was stopped leaves no folds' models, and a record may have too few.
            is_whole = chosen and len(chosen.fold_models) >= study.split.n_folds
            if chosen and is_whole and chosen.fingerprint == fingerprint(dataset, study):
                given = study, chosen.model.k, chosen.fold_models
                honest = jobs.result("Scoring the tuned model", assess_fold_models, *given)
            verdict = cls(dataset, study, rules, every, k, chosen, honest)
            # A small table's doubts are in its first headline. Any other's follow.
            if dataset.doubts and size_of(study) <= QUICK_CELLS and not honest:
                jobs.result(CHECKING, assess_doubts, dataset, every, rules, keep=3)
        return verdict

    def __call__(self) -> Assessment:
        own, k = self._scored()
        return own.at(k, current_model(k=1).threshold)

    def _scored(self) -> tuple[Assessments, int]:
        """The assessments of the model on the screen, and the k under which they hold it."""
        k, tuning = self.k(), self.tuning()
        return (self.honest, tuning.model.k) if tuning and self.honest else (self.every, k)

    def _other_readings(self) -> Job[Readings] | None:
        if not self.dataset.doubts:
            return None
        own, model = self.way_of_scoring()
        label = CHECKING if own is self.every else f"{CHECKING}, tuned in the same way"
        return jobs.start(label, assess_doubts, self.dataset, own, model, keep=3)

    def way_of_scoring(self) -> tuple[Assessments, Model]:
        """The assessments on the screen, and the model with which to score other readings alike."""
        if (tuning := self.tuning()) and self.honest:
            return self.honest, Model(ties=tuning.model.ties, scaling=tuning.model.scaling)
        return self.every, self.rules

    def is_up_to_date(self) -> bool:
        """Whether the script has scored the model on the screen."""
        return bool(self.tuning()) or replace(self.model(), k=1, threshold=None) == self.rules

    def tuning(self) -> Tuned | None:
        """How the model was tuned, if that was scored and the model has not been changed since."""
        if not (self.tuned and self.honest and tuned.in_use()):
            return None
        return self.tuned if self.tuned.model == replace(current_model(), threshold=None) else None

    def _honest_assessment(self) -> Assessment | None:
        if not (self.tuned and self.honest):
            return None
        return self.honest.at(self.tuned.model.k, current_model(k=1).threshold)

    def model(self) -> Model:
        k = self.k()
        return current_model() if self.tuning() else replace(current_model(k=1), k=k)

    def fold_models(self) -> tuple[Model, ...]:
        """The model that predicted each fold's rows."""
        model, tuning = self.model(), self.tuning()
        folds = self.study.split.n_folds
        models = tuning.fold_models[:folds] if tuning else [model] * folds
        return tuple(replace(each, threshold=model.threshold) for each in models)

    def is_flattered(self) -> bool:
        """Whether the score is of the very rows on which the model was chosen."""
        chosen = tuned.in_use() or weights.are_changed() or self._k_is_best()
        return chosen and not self.tuning()

    def _k_is_best(self) -> bool:
        """Whether it beats the default k, and every other k or, if it is odd, every odd one."""
        found, k = self.every.in_folds, self.k()
        scores = MEASURES[found.measure].sign * found.scores.mean(axis=0)  # from k = 1
        own, default = scores[k - 1], scores[min(Model().k, len(scores)) - 1]
        return bool(default + 1e-12 < own >= scores[:: 1 + k % 2].max() - 1e-12)

    def quick(self, model: Model) -> QuickScore:
        return jobs.cached(QuickScore, self.study, model.scaling, tuple(model.ranked), keep=1)

    @property
    def has_threshold(self) -> bool:
        return len(self.study.target.labels) == 2

    def show(self) -> None:
        """The headline, with a button for each other reading that it names."""
        html.show("lead", self._headline, "lead", lambda at: overrule(self.dataset.doubts[at]))

    def _headline(self) -> html.Content:
        model, asides, doubts = self.model(), list[str](), list[html.Content]()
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
        else:  # as while a weight is held: the script has yet to score this model at every k
            quick = self.quick(model)
            said, asides = quick.headline(model), [quick.note]
        if self.is_flattered():
            said = f"A score that may flatter: w{said[1:]}"
            asides.insert(0, self._honest())
        note = html.tag("small", " ".join(asides), kind="knn-note") if any(asides) else None
        return [said, doubts, note]

    def why_flattered(self) -> str:
        said = "The settings were chosen on these same rows."
        if not (tuned.in_use() or weights.are_changed()):
            said = "This k scores best on these rows, which is partly luck."
        if honest := self._honest_assessment():
            score = MEASURES[honest.evaluation.measure].text(honest.score)
            return f"{said} Tuned afresh in each fold, KNN scores {score}."
        return said

    def _honest(self) -> str:
        said = self.why_flattered()
        if self._honest_assessment():
            return said
        if search.is_running() or analysed(lambda analysis: analysis.tuned) != self.tuned:
            return f"{said} The honest score is on its way."
        return f"{said} For an honest score, find the best model or score the test rows."


def _reach() -> int:
    """The largest k to score, which grows to take in one that was chosen elsewhere."""
    space = workspace()
    if (reach := LARGEST_K.get()) < space.model.k and reach < FURTHEST_K:
        LARGEST_K.set(reach := min(-(-space.model.k // 50) * 50, FURTHEST_K))
    watch(lambda: space.model.k > reach)
    return reach


def overrule(decision: Decision) -> None:
    """A model that was tuned on a doubtful reading goes with it: its weights may rest on a leak."""
    change_plan(decision.change)
    analysis = workspace().state.analysis
    if analysis.tuned and isinstance(decision, Doubt):
        plain = replace(analysis.plain_model, threshold=analysis.model.threshold)
        workspace().change(lambda state: state.with_analysis(analysis.with_model(plain)))
