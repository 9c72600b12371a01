"""What the three laboratories have in common: awkward data, and the classic experiment."""

import re

import numpy as np
import pandas as pd
import pytest

from tests import peers
from tests.visitor import Visitor

pytestmark = pytest.mark.slow

SCORE = r"-?\d+\.\d{3}"
LEADS = {
    "scaling": rf"at k = \d+ (from {SCORE} to|is {SCORE} raw, and) {SCORE}|Scaling changes nothing",
    "choosing_k": rf"k = \d+ has a cross-validated .* of {SCORE}",
    "dimensions": rf"100 columns of noise .* at k = \d+ (at|from {SCORE} to) {SCORE}\. For a s",
}


def table(labels, **columns):
    random = np.random.default_rng(0)
    numbers = {name: random.normal(size=len(labels)).round(3) for name in ("u", "v")}
    return pd.DataFrame(numbers | columns | {"label": list(labels)})


def twelve(**columns):
    return table("ab" * 6, **columns)


DAYS = pd.date_range("2020-01-01", periods=40)
AWKWARD = {
    "three rows": (table("aab"), "2 folds are used instead of 5"),
    "rare": (table("aaaaabbbbbc"), "Too rare to test, with one training row: c"),
    "constant columns": (twelve(v=7.0, w=0.0), "12 training rows"),
    "categories": (twelve(u=list("pqrpqrpqqrrp"), v=list("xxxxyyyyzzzz")), "12 training rows"),
    "gaps": (twelve(v=[1.5, None, 0.3, 4.1] * 3), "Filled 3 missing cells"),
    "in time": (table(np.linspace(0, 9, 40).round(2), date=DAYS), "12 more are held out"),
}


@pytest.mark.parametrize("page", LEADS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_gives_a_result(page, kind):
    data, words = AWKWARD[kind]
    visitor = Visitor(page, data).slide("k", 1).slide("k", 100)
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
    assert re.search(r"0\.722 on raw .* 0\.963 .* k = 25, .* 0\.981", visitor.said)
    assert "0.944" in visitor.words("lead")
    assert "0.722" not in visitor.use("Data", "iris").said


def test_the_laboratories_agree():
    X, y = peers.mixed_table(rows=60)
    visitor = Visitor("choosing_k", X.assign(label=y), k=1)
    score = re.search(f"accuracy of ({SCORE})", visitor.words("lead"))[1]
    assert f"Standard{score}" in visitor.go_to("scaling").words("scores").replace(" ", "")
    assert f"at k = 1 from {score} to" in visitor.go_to("dimensions").words("lead")
