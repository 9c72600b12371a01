"""A search for the best model. It goes on while the visitor is on other pages."""

from contextlib import suppress
from dataclasses import dataclass, replace

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.scoring.assessment import Tuning, tune_and_assess
from knn_core.scoring.study import Study
from knn_core.support.checks import InputError
from pages.shared.session import data, jobs
from pages.shared.session.analysis import Analysis, Tuned
from pages.shared.session.job import Job
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.session.study import fingerprint
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace

LABEL = "Finding the best model"


@dataclass(frozen=True, eq=False)
class TuningRun:
    study: Study
    subject: object  # what the study was made from
    fingerprint: str
    job: Job[Tuning] | None  # None once it has been stopped
    kept: Tuning | None = None  # how far it had got by then
    adopted: Tuned | None = (
        None  # once its model is in use, before nested cross-validation has ended
    )

    @property
    def found(self) -> Tuning | None:
        return self.job.latest if self.job else self.kept

    @property
    def running(self) -> bool:
        return bool(self.job and not self.job.done)


_SEARCH = Setting[TuningRun | None]("search", None, of_data=True, linked=False)


def current() -> TuningRun | None:
    """The search that is under way or was stopped, if it is of the dataset on the screen."""
    space, search = workspace(), _SEARCH.get()
    return search if search and search.subject == watch(lambda: _subject(space.state)) else None


def start(dataset: Dataset, study: Study) -> None:
    space = workspace()
    kept = Model(ties=space.model.ties, scaling=space.model.scaling)
    job = jobs.start(LABEL, tune_and_assess, study, kept, keep=2, lasting=True)
    _SEARCH.set(TuningRun(study, _subject(space.state), fingerprint(dataset, study), job))


def stop() -> None:
    space = workspace()
    if (search := _SEARCH.get()) and search.running:
        _SEARCH.set(replace(search, job=None, kept=search.found))
    if job := space.jobs.pop((LABEL, True), None):
        job.release(space)


def use_best_so_far() -> None:
    if (search := current()) and (found := search.found):
        _adopt(search, found)
        _SEARCH.set(None)


def follow() -> None:
    """Put the model to use as soon as it is chosen, and add its folds' models when they are."""
    space = workspace()
    if space.in_scene:  # her search waits until she is back with her own work
        return
    with suppress(InputError), space.lock:  # the page that began the search gives the cause
        if not (search := current()):
            stop()
        if not (search and search.job and (found := search.found) and found.chosen):
            return
        adopted = search.adopted or _adopt(search, found)
        if found.assessments:
            _complete(adopted, replace(adopted, fold_models=found.assessments.tuned))
            _SEARCH.set(None)
        elif not search.adopted:
            _SEARCH.set(replace(search, adopted=adopted))


def _subject(state: State) -> object:
    return *data.recipe(state), state.analysis.folds


def _adopt(search: TuningRun, found: Tuning) -> Tuned:
    """Use the tuned model, as one step of Undo. The visitor's threshold is kept."""
    space = workspace()
    analysis = space.state.analysis
    tuned = Tuned(found.model, analysis.plain_model, search.fingerprint)
    model = replace(found.model, threshold=analysis.model.threshold)
    space.begin_gesture()
    space.change(lambda state: state.with_analysis(analysis.with_model(model, tuned)))
    return tuned


def _complete(adopted: Tuned, whole: Tuned) -> None:
    """Add the folds' models to every state that has this model, so Undo and Redo keep them."""

    def completed(analysis: Analysis) -> Analysis:
        return replace(analysis, tuned=whole) if analysis.tuned == adopted else analysis

    workspace().history.rewrite(lambda state: state.with_each_analysis(completed))
