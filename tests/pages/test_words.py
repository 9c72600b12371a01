"""Sentences, several answers and odd new rows, on the pages."""

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, Model, assess
from tests.pages.your_data.analyst import Analyst
from tests.scoring.test_words import messages, ticks
from tests.visitor import Visitor

SENTENCES, TOPICS = messages(90)
ANSWERS, _ = ticks(90)
SIZES = np.random.default_rng(0).uniform(10, 20, 90).round(2)
LABELS = np.array(["billing", "shipping", "access"])[TOPICS]
TABLES = {
    "sentences": pd.DataFrame({"message": SENTENCES, "label": LABELS}),
    "answers": pd.DataFrame({"clubs": ANSWERS, "label": LABELS}),
    "mixed": pd.DataFrame({"size": SIZES, "message": SENTENCES, "clubs": ANSWERS, "label": LABELS}),
}


def csv(name):
    return TABLES[name].to_csv(index=False).encode()


@pytest.mark.parametrize("page", ["scaling", "choosing_k", "dimensions"])
@pytest.mark.parametrize("name", TABLES)
def test_the_laboratories_take_such_columns(name, page):
    visitor = Visitor(page, csv(name)).slide("k", 3)
    score = assess(Dataset.from_table(TABLES[name]), Model(3)).score
    assert f"{score:.3f}" in visitor.said


@pytest.mark.parametrize("name", TABLES)
def test_every_tab_takes_such_columns(name):
    analyst = Analyst(csv(name))
    for tab in ("Columns", "Is KNN the right tool?", "Neighbours"):
        assert "KNN predicts “label”" in analyst.open(tab).words("lead")
    heads = str(analyst.nodes("neighbours", "tr")[0])
    assert heads.count("Shared words in ") == len({"message", "clubs"} & set(TABLES[name]))
    assert len(analyst.predict(csv(name)).table("predictions")) == 40


def test_a_typed_sentence_shows_the_words_that_each_neighbour_shares():
    analyst = Analyst(csv("sentences"), "Neighbours").press("choose-row", "A new row")
    analyst.fill("choose-row", "message", "<b>Topic1word3</b> and filler7, please")
    lines = analyst.table("neighbours")[1:]
    assert len(lines) == 5
    for row, _, _, _, shared, _ in lines:
        expected = {"topic1word3", "filler7"} & set(SENTENCES[int(row) - 1].split())
        assert set(shared.split(", ")) == expected


def test_a_typed_row_far_out_of_range_is_marked_and_an_empty_new_row_is_blank():
    analyst = Analyst(csv("mixed"), "Neighbours").press("choose-row", "A new row")
    assert "far outside" not in analyst.words("answer")
    assert "“size” is far outside" in analyst.fill("choose-row", "size", "900").words("answer")
    lines = analyst.predict(b"size,message,clubs\n12,hello,Judo\n,,\n15,,\n").table("predictions")
    assert [any(line) for line in lines] == [True, False, True]
