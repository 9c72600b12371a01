"""The lesson's three questions. Each figure must show what its words say."""

import math
import re
from itertools import combinations

import numpy as np
import pytest

from pages.lesson.questions import categories, vector_search
from pages.shared.figures.marks import SHADES
from pages.shared.session.settings import Setting
from tests.visitor import Visitor, pixels


@pytest.fixture
def visitor():
    return Visitor("lesson").do(Setting("lesson-chapter", "").set, "Three questions")


def places(mark):
    return np.c_[mark["x"], mark["y"]]


def test_the_islands_are_drawn_at_the_distances_in_the_table(visitor):
    tables = set()
    for order in range(1, 7):
        table = visitor.slide("categories-order", order).numbers("categories")
        for layer, encoding in [("marks", "numbering"), ("points", "one-hot encoding")]:
            (dots,) = visitor.marks("categories", "dots", layer)
            drawn = [
                math.dist(*pair)
                for pair in combinations(places(dots)[np.argsort(dots["which"])], 2)
            ]
            assert drawn == pytest.approx(table[f"Distance with {encoding}"].tolist(), abs=1e-3)
        assert table["Distance with one-hot encoding"].tolist() == pytest.approx([2**0.5] * 3)
        first, _, last = categories.ORDERS[order - 1]
        assert f"from {first} to {last} is 2." in visitor.words("categories-words")
        tables.add(tuple(table["Distance with numbering"]))
    assert tables == {(1, 2, 1), (2, 1, 1), (1, 1, 2)}


def test_a_large_k_loses_the_rare_class_and_a_lower_threshold_finds_it(visitor):
    def rare_area():
        return (pixels(visitor.part("rare-class", "map")) // SHADES).mean()

    assert rare_area() > 0.1
    majority = visitor.slide("rare-class-k", 49).numbers("rare-class").set_index("k")
    assert rare_area() == 0 and majority["Recall of class B"][49] == 0
    assert majority["Recall of class B"][5] > 0.3
    assert majority["Test accuracy"].between(0.85, 0.95).all()
    assert re.findall(r"\d\.\d+", visitor.words("rare-class-scores")) == ["0.900", "0.000"]

    lower = (
        visitor.click("choice-rare-class-rule", "threshold")
        .numbers("rare-class")
        .set_index("k")
        .loc[49]
    )
    assert rare_area() > 0.1 and lower["Recall of class B"] > 0.7 and lower["Test accuracy"] < 0.9
    assert f"finds {lower['B predicted as B']:.0f} of the 100" in visitor.words("rare-class-words")


def searched(visitor):
    """The points whose distances were computed, the path and the nearest point, as drawn."""
    measured, path, (nearest,) = map(places, visitor.marks("vector-search", "dots"))
    query = visitor.marks("vector-search", "query")[0]["at"]
    assert nearest.tolist() == min(
        vector_search.DOCUMENTS.tolist(), key=lambda p: math.dist(p, query)
    )
    assert re.findall(r"\d+", visitor.words("vector-search-counts")) == [str(len(measured)), "150"]
    found = (path[-1] == nearest).all()
    return path.tolist(), found


def test_the_search_goes_step_by_step_and_admits_a_failure(visitor):
    whole, found = searched(visitor)
    assert found and "found the nearest" in visitor.words("vector-search-words")
    assert searched(visitor.click("vector-search-buttons", "back"))[0] == whole[:-1]
    assert searched(visitor.click("vector-search-examples", "start"))[0] == whole[:1]
    assert f"Step 1 of {len(whole)}" in visitor.words("vector-search-words")
    for count in range(2, len(whole) + 2):  # the last press changes nothing
        assert searched(visitor.click("vector-search-buttons", "next"))[0] == whole[:count]

    assert not searched(visitor.click("vector-search-examples", "fail"))[1]
    assert "failed" in visitor.words("vector-search-words")
    assert searched(visitor.slide("vector-search-links", 9))[1]
    for links in range(vector_search.LINKS.low, vector_search.LINKS.high + 1):
        visitor.slide("vector-search-links", links).point("vector-search", (0, 0))
        assert not searched(visitor.click("vector-search-examples", "fail"))[1]
    searched(visitor.point("vector-search", (5, 5), (99, 2)))
    assert visitor.marks("vector-search", "query")[0]["at"] == [9.7, 2]
