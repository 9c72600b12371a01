"""The model's cross-validated score at whichever k the slider shows."""

from dataclasses import dataclass, replace

from streamlit.delta_generator import DeltaGenerator

from knn_core.model import Model
from knn_core.scoring.assessment import Assessment, Assessments, assess_ks
from knn_core.scoring.study import Study
from pages.shared.figures import html
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import current_model, workspace

FURTHEST_K = 1000
# The time of a search grows with k, so the slider goes further only when it must.
LARGEST_K = Setting("largest-k", 50, lambda k: min(max(int(k), 5), FURTHEST_K), of_data=True)


@dataclass(frozen=True, eq=False)
class Verdict:
    """Call it, in a live function, for the assessment on screen."""

    study: Study
    rules: Model  # as the script last saw them, with k = 1
    every: Assessments
    k: Slider[int]

    @classmethod
    def of(cls, study: Study, place: DeltaGenerator) -> "Verdict":
        """Score every k, and put their slider in this place."""
        rules, most = current_model(k=1), min(_reach(), study.split.largest_k)
        why = "this page goes no further"
        if most == study.split.largest_k:
            why = "there are no more training rows to ask"
        with place:
            k = k_slider(most, why)
        every = jobs.result("Cross-validating", assess_ks, study, rules, range(1, most + 1), keep=3)
        return cls(study, rules, every, k)

    def __call__(self) -> Assessment:
        return self.every.at(self.k())

    def model(self) -> Model:
        return replace(current_model(k=1), k=self.k())

    def show_headline(self) -> None:
        html.lead(lambda: self().headline)


def _reach() -> int:
    """The largest k to score, which grows to take in one that was chosen elsewhere."""
    space = workspace()
    if (reach := LARGEST_K.get()) < space.model.k and reach < FURTHEST_K:
        LARGEST_K.set(reach := min(-(-space.model.k // 50) * 50, FURTHEST_K))
    watch(lambda: space.model.k > reach)
    return reach
