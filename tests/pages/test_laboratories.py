"""What the three laboratories have in common: awkward data, and the classic experiment."""

import re

import numpy as np
import pandas as pd
import pytest

from pages.choosing_k import boundary
from pages.dimensions import concentration, neighbours, remedies
from pages.scaling import methods, shares
from tests import peers
from tests.stored import VERSION_2
from tests.visitor import Visitor

pytestmark = pytest.mark.slow

SCORE = r"[-−]?\d+\.\d{3}"
LEADS = {
    "scaling": rf"at k = \d+ (from {SCORE} to|is {SCORE} unscaled, and) {SCORE}"
    "|Scaling changes nothing",
    "choosing_k": rf"k = \d+ has a cross-validated .* of {SCORE}",
    "dimensions": rf"k = \d+, adding 100 noise features .* (at|from {SCORE} to) {SCORE}\.",
}
MAIN_FIGURES = {
    "scaling": {"neighbours-unscaled", "neighbours-scaled"},
    "choosing_k": {"score-by-k"},
    "dimensions": {"score-by-noise"},
}
SECTIONS = {
    "scaling": (shares, methods),
    "choosing_k": (boundary,),
    "dimensions": (neighbours, remedies, concentration),
}


def figures(visitor):
    return {name for name, each in visitor.space.screen.elements.items() if "chart" in each.parts}


def open_sections(visitor):
    for section in SECTIONS[visitor.space.screen.page]:
        visitor.do(section.OPEN.set, True)
    return visitor


def table(labels, **columns):
    random = np.random.default_rng(0)
    numbers = {name: random.normal(size=len(labels)).round(3) for name in ("u", "v")}
    return pd.DataFrame(numbers | columns | {"label": list(labels)})


def twelve(**columns):
    return table("ab" * 6, **columns)


DAYS = pd.date_range("2020-01-01", periods=40)
AWKWARD = {
    "three rows": (table("aab"), "2 folds are used instead of 5"),
    "rare": (table("aaaaabbbbbc"), "only one training row: c"),
    "constant columns": (twelve(v=7.0, w=0.0), "12 training rows"),
    "categories": (twelve(u=list("pqrpqrpqqrrp"), v=list("xxxxyyyyzzzz")), "12 training rows"),
    "gaps": (twelve(v=[1.5, None, 0.3, 4.1] * 3), "have 3 missing values"),
    "in time": (table(np.linspace(0, 9, 40).round(2), date=DAYS), "Another 12 rows are test rows"),
}


@pytest.mark.parametrize("page", LEADS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_gives_a_result(page, kind):
    data, words = AWKWARD[kind]
    visitor = open_sections(Visitor(page, data)).slide("k", 1).slide("k", 100)
    assert re.search(LEADS[page], visitor.words("lead"))
    assert words in visitor.said
    assert not re.search(r"\bnan\b|…", visitor.said.lower())


@pytest.mark.parametrize("page", LEADS)
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        pytest.param(table([0.5, 1.7, 2.2]), "at least 4", id="three values"),
        pytest.param(table("abab", u=1.0, v=2.0), "only one value", id="every column constant"),
    ],
)
def test_data_that_cannot_be_scored_gives_a_plain_reason(page, data, reason):
    visitor = Visitor(page, data)
    refusal = visitor.space.refusal  # which the page that took the file shows
    assert reason in (refusal.message if refusal else visitor.said)


@pytest.mark.parametrize("page", ["scaling", "choosing_k"])
def test_the_classic_experiment_undoes_every_other_setting_and_goes_with_its_data(page):
    visitor = Visitor(page, "iris", metric="cosine", k=2)
    assert "0.722" not in visitor.said
    visitor.use("Classic wine experiment")
    assert re.search(r"0\.722 unscaled, .* 0\.963 .* k = 25\. .* 0\.981", visitor.said, re.S)
    assert "0.944" in visitor.words("lead")
    assert "0.722" not in visitor.use("Data", "iris").said


@pytest.mark.parametrize("page", LEADS)
def test_a_page_opens_with_its_data_and_one_figure_and_the_rest_waits_for_a_click(page):
    visitor = Visitor(page, "diabetes")
    assert figures(visitor) == MAIN_FIGURES[page] and "442 patients" in visitor.said
    jobs = set(visitor.space.jobs)
    assert figures(open_sections(visitor)) > MAIN_FIGURES[page]
    assert set(visitor.space.jobs) > jobs
    assert all(len(visitor.numbers(name)) for name in figures(visitor))


@pytest.mark.parametrize(
    ("page", "shown"),
    [("choosing_k", {"boundary"}), ("dimensions", {"row-neighbours", "remedies"})],
)
def test_a_stored_link_opens_the_figures_that_it_has_settings_for(page, shown):
    assert figures(Visitor(page).open_link(VERSION_2[page].text)) >= shown


def test_a_section_that_a_link_opened_stays_open_when_its_setting_returns_to_the_default():
    visitor = Visitor("choosing_k").open_link(VERSION_2["choosing_k"].text)
    visitor.do(boundary.ONE_FEATURE.set, True)
    assert "boundary" in figures(visitor.use("Use only one feature", False))


def test_without_two_numeric_features_scaling_opens_with_its_scores():
    visitor = Visitor("scaling", AWKWARD["categories"][0])
    assert figures(visitor) == {"score-by-scaling"}
    score = visitor.numbers("score-by-scaling").set_index("k")["Unscaled"][5]
    assert f"{score:.3f}" in visitor.words("lead")


def test_the_laboratories_agree():
    X, y = peers.mixed_table(rows=60)
    visitor = Visitor("choosing_k", X.assign(label=y), k=1)
    score = re.search(f"accuracy of ({SCORE})", visitor.words("lead"))[1]
    scores = open_sections(visitor.go_to("scaling")).words("scores")
    assert f"Standard{score}" in scores.replace(" ", "")
    assert f"accuracy from {score} to" in visitor.go_to("dimensions").words("lead")
