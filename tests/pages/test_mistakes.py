import re

import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from pages.shared.session.settings import Setting
from tests.visitor import Visitor


@pytest.fixture
def visitor():
    return Visitor("lesson").do(Setting("lesson-chapter", "").set, "Three mistakes")


def test_the_unscaled_model_is_scikit_learns_and_is_worse_at_every_k(visitor):
    assert re.findall(r"0\.\d+", visitor.words("not-scaling-answer")) == ["0.722", "0.963"]
    X, y = load_wine(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, random_state=0, stratify=y)
    scores = [
        visitor.slide("lesson-unscaled-k", k).numbers("not-scaling").iloc[:, 1]
        for k in range(1, 26)
    ]
    unscaled, scaled = zip(*scores, strict=True)
    assert unscaled[0] == pytest.approx(KNeighborsClassifier(1).fit(X, y).score(X_test, y_test))
    assert max(unscaled) < min(scaled)


def test_the_sentences_give_the_overestimate_and_the_count_of_distances(visitor):
    on_test_rows, by_cross_validation = visitor.numbers("choosing-on-test-rows").iloc[:, 1]
    overestimate = on_test_rows - by_cross_validation
    assert overestimate > 0 and f"by {overestimate:.3f}" in visitor.words(
        "choosing-on-test-rows-answer"
    )
    assert "computes 1,000,000 distances" in visitor.slide("lesson-rows", 3).words(
        "search-times-answer"
    )
