"""The search for the best model, which goes on while the visitor looks at other pages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.model import Model
from knn_core.scoring.assessment import Tuning, tune_and_assess
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.checks import InputError
from knn_core.support.wording import counted, listed, quoted
from pages.shared.figures import html
from pages.shared.session import jobs
from pages.shared.session.queue import Job
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls, tuned
from pages.your_data import parts

LABEL = "Finding the best model"
MOST_KEPT = 4


@dataclass(frozen=True, eq=False)
class Search:
    study: Study
    job: Job[Tuning] | None  # None once it has been stopped
    kept: Tuning | None = None  # how far it had got by then

    @property
    def found(self) -> Tuning | None:
        return self.job.latest if self.job else self.kept

    @property
    def running(self) -> bool:
        return bool(self.job and not self.job.done)


# The latest first. The others wait for their target or their roles to be chosen again.
SEARCHES = Setting[tuple[Search, ...]]("searches", (), of_data=True, linked=False)


def _of(study: Study) -> Search | None:
    return next((search for search in SEARCHES.get() if search.study is study), None)


def _keep(search: Search | None, in_place_of: Study) -> None:
    others = [other for other in SEARCHES.get() if other.study is not in_place_of]
    SEARCHES.set((*filter(None, [search]), *others)[:MOST_KEPT])


def found(study: Study) -> Tuning | None:
    """What the search of this very study has found so far."""
    try:
        return search.found if (search := _of(study)) else None
    except InputError:  # which the line of progress gives, while the page goes on without it
        return None


def is_running(study: Study) -> bool:
    return bool((search := _of(study)) and search.running)


def show_button(study: Study) -> None:
    if not _of(study):
        if any(search.running for search in SEARCHES.get()):
            stop()
        if alike := next((one for one in SEARCHES.get() if _are_alike(one.study, study)), None):
            _keep(replace(alike, study=study), alike.study)

    def content() -> html.Content:
        if is_running(study):
            return html.button("Stop", sends="stop", kind="knn-button knn-search")
        why = "Chooses k, the distance, the vote's weights and a weight for each column."
        return html.button(
            "Find the best model", sends="start", kind="knn-button knn-search", title=why
        )

    def clicked(sent: str) -> None:
        if sent == "stop":
            stop()
        else:
            job = jobs.start(LABEL, tune_and_assess, study, keep=2, lasting=True)
            _keep(Search(study, job), study)
            tuned.AWAITED.set(job)

    html.show("search", content, on_click=clicked, width="content")


def show_progress(study: Study) -> None:
    def content() -> html.Content:
        if not (search := _of(study)):
            return None
        so_far = search.found
        if search.job and search.running:
            meter = html.tag("progress", value=search.job.fraction, aria_label=LABEL)
            return html.tag("div", _so_far(study, so_far), meter, kind="knn-progress")
        if so_far and not so_far.chosen:
            return [
                f"Stopped. The best so far had {described(so_far.model)}.",
                parts.action("Use it", "use"),
            ]
        return None

    def use(_: object) -> None:
        if so_far := found(study):
            _keep(None, study)
            tuned.adopt(so_far.model)

    html.show("searching", content, "note", use)


def tuned_in_use() -> bool:
    space = workspace()
    return watch(lambda: space.untuned is not None)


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


def heaviest(study: Study) -> html.Content:
    """What the search made of the columns. Its button sends the name of their tab."""
    if not ((tuning := found(study)) and tuned_in_use()):
        return None
    weights = tuning.model.feature_weights
    if len(set(weights.values())) < 2:
        return "The search found no clear reason to weigh one column above another."
    used = sorted(filter(weights.get, weights), key=lambda name: -weights[name])
    said = f"From the heaviest, the search kept {listed(map(quoted, used), 4)}."
    return [said, parts.action("See the weights", "Columns")]


def described(model: Model) -> str:
    weights = list(model.feature_weights.values())
    columns = "equal weights for the columns"
    if len(set(weights)) > 1:
        columns = f"weights for {sum(map(bool, weights)):,} of {counted(len(weights), 'column')}"
    metric, votes = (controls.described(model, field) for field in ("metric", "weights"))
    return listed([f"k = {model.k}", f"{metric} distance", f"{votes.lower()} votes", columns])


def _are_alike(one: Study, other: Study) -> bool:
    """Whether a search would find the same in both."""

    def facts(study: Study) -> Iterator[Any]:
        features, split = study.features, study.split
        yield from (features.names, features.binary, study.target.labels, split.forward)
        yield from (split.fold_of, study.units, study.times, study.target.values, features.codes)
        yield [column.is_text for column in features.worded]
        yield features.numbers.view(np.int64)  # so that gaps are equal

    return all(map(np.array_equal, facts(one), facts(other)))


def stop() -> None:
    tuned.AWAITED.set(None)
    space = workspace()
    for search in SEARCHES.get():
        if search.running:
            _keep(replace(search, job=None, kept=search.found), search.study)
    if job := space.jobs.pop((LABEL, True), None):
        job.release(space)
