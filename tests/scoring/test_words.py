"""Columns of sentences, and of several answers in a cell."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from knn_core import Dataset, Model, assess, fit, k_curve, tune
from knn_core.distance import METRICS
from knn_core.experiments import dimensions, inspection, scaling
from knn_core.scoring import words
from knn_core.scoring.features import Features
from knn_core.scoring.other_models import score_other_models
from knn_core.scoring.preparation import Encoder, encoded_width
from knn_core.scoring.quick import QuickScore
from knn_core.scoring.study import Study


def dataset_of(X, y, text=(), multiple=()):
    X = pd.DataFrame(X).astype(dict.fromkeys([*text, *multiple], "str"))
    numeric = [name for name in X if name not in (*text, *multiple)]
    made = Dataset(X, pd.Series(y), "y", "classification", numeric, [], [], np.arange(len(X)))
    return replace(made, text=list(text), multiple=list(multiple))


def messages(rows, fillers=40, seed=0):
    """Each has four words of its own topic, among six that any message may have."""
    random = np.random.default_rng(seed)
    topics = random.integers(3, size=rows)
    own = [[f"topic{topic}word{n}" for n in random.integers(8, size=4)] for topic in topics]
    return [
        " ".join(some + [f"filler{n}" for n in random.integers(fillers, size=6)]) for some in own
    ], topics


def ticks(rows, seed=0):
    chosen = np.random.default_rng(seed).random((rows, 6)) < 0.4
    names = np.array(["Chess", "Choir", "Drama", "Judo", "Table tennis", "Yoga"])
    return [";".join(names[row]) for row in chosen], chosen[:, 0] ^ chosen[:, 3]


def encoded(cells, learnt, kind="text"):
    features = Features.of(pd.DataFrame({"cell": cells}), **{kind: ["cell"]})
    encoder = Encoder(features, np.arange(learnt), "standard")
    assert encoder.points.shape[1] <= encoded_width(features)
    queries = encoder.transform(features.take(np.arange(learnt, len(cells))))
    length = 2 if features.worded[0].is_text else 1  # so that sentences come back at length 1
    return encoder.points / length, queries / length


def test_few_words_are_scikit_learns_tf_idf_of_the_training_rows_alone():
    cells = messages(60)[0] + [
        f"Filler1, unheard of: {one.upper()}!" for one in messages(9, seed=1)[0]
    ]
    points, queries = encoded(cells, 60)
    peer = TfidfVectorizer().fit(cells[:60])
    expected = cosine_similarity(peer.transform(cells[60:]), peer.transform(cells[:60]))
    np.testing.assert_allclose(queries @ points.T, expected, atol=1e-12)


def test_many_words_come_close_to_an_exact_svd():
    cells = messages(330, fillers=200)[0]
    points, queries = encoded(cells, 300)
    peer = TfidfVectorizer().fit(cells[:300])
    weighted = peer.transform(cells).toarray()
    reduced = weighted @ np.linalg.svd(weighted[:300])[2][:100].T
    assert points.shape == (300, 101)
    np.testing.assert_allclose(np.linalg.norm(queries, axis=1), 1)
    gaps = queries @ points.T - cosine_similarity(reduced[300:], reduced[:300])
    assert np.abs(gaps).mean() < 0.015


def test_a_blank_is_near_other_blanks_and_no_nearer_to_a_sentence_than_a_stranger_is():
    points, queries = encoded(["red fox", "blue whale", "", "", "unheard words", "red fox"], 3)
    far = np.sqrt(2)
    np.testing.assert_allclose(
        cdist(queries, points), [[far, far, 0], [far, far, 0], [0, far, far]]
    )


def test_several_answers_are_a_column_for_each_answer_of_the_training_rows():
    cells = [*ticks(40)[0], "Chess;Polo", "", "Judo; Judo"]
    points, queries = encoded(cells, 40, "multiple")
    peer = MultiLabelBinarizer()
    known = peer.fit_transform([{*cell.split(";")} - {""} for cell in cells[:40]])
    asked = peer.transform([["Chess"], [], ["Judo"]])
    np.testing.assert_array_equal(cdist(queries, points), cdist(asked, known))


@pytest.mark.parametrize(
    "cells",
    [
        ["我的包裹还没有送到", "信用卡被重复扣款了", "请问包裹什么时候送到"],
        ["พัสดุยังมาไม่ถึง", "บัตรเครดิตถูกตัดเงิน", "พัสดุจะมาถึงเมื่อไร"],
        ["मेरी किताब खो गई", "पैसे वापस चाहिए", "किताब कहाँ है"],
    ],
)
def test_words_match_in_scripts_that_the_usual_pattern_cannot_cut(cells):
    points, queries = encoded(cells, 2)
    related, unrelated = (queries @ points.T)[0]
    assert related > 0.4 > unrelated


def test_the_vocabulary_and_the_width_are_bounded(monkeypatch):
    monkeypatch.setattr(words, "MOST_WORDS", 150)
    cells = [f"common word{n} " + "long " * 3000 + "beyond" for n in range(400)]
    features = Features.of(
        pd.DataFrame({"a": cells, "b": [f"x;{n}" for n in range(400)]}), "a", "b"
    )
    encoder = Encoder(features, np.arange(400), "standard")
    assert [len(one.hashes) for one in encoder.vocabularies] == [150, words.MOST_ANSWERS]
    assert encoder.vocabularies[0].known_terms(features.worded[0], 0)[-2:] == ["common", "long"]


def test_a_k_curve_of_sentences_is_scikit_learns():
    cells, topics = messages(120)
    peer = make_pipeline(TfidfVectorizer(), KNeighborsClassifier(1))
    curve = k_curve(
        pd.DataFrame({"m": cells}), topics, [1], task="classification", cv=3, text=["m"]
    )
    np.testing.assert_allclose(curve.scores[:, 0], cross_val_score(peer, cells, topics, cv=3))


def test_a_repeated_sentence_is_a_copy_but_a_stock_phrase_is_not():
    cells, topics = messages(200)
    copied = dataset_of({"m": cells + cells[:40]}, [*topics, *topics[:40]], ["m"])
    assert Study.of(copied).copies == 40
    random = np.random.default_rng(0)
    first, second = random.integers(12, size=(2, 200)) + 10
    stock = [f"food was {a} service {b}" for a, b in zip(first, second, strict=True)]
    assert Study.of(dataset_of({"m": stock}, first > 15, ["m"])).copies == 0


@pytest.mark.parametrize("kind", ["text", "multiple"])
def test_tuning_gives_the_column_one_weight_and_finds_whether_it_matters(kind):
    cells, answers = messages(400, fillers=300) if kind == "text" else ticks(400)
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 5))).add_prefix("x")
    X = noise.assign(cell=cells)
    weights = tune(dataset_of(X, answers, **{kind: ["cell"]})).feature_weights
    assert set(weights) == set(X) and weights["cell"] == 1
    assert max(weights[name] for name in noise) < 0.4
    weights = tune(dataset_of(X, noise.x0 > 0, **{kind: ["cell"]})).feature_weights
    assert weights["x0"] == 1 and weights["cell"] < 0.4


def test_an_explanation_names_the_shared_words_with_the_rarest_first():
    cells = ["my parcel is late", "my card is lost", "my bill is wrong", "late again"] * 2
    X = {"m": [f"{cell} n{n}" for n, cell in enumerate(cells)], "c": ["Judo;Yoga", "Chess"] * 4}
    dataset = dataset_of(X, list("abbaabba"), ["m"], ["c"])
    features, rows = Study.of(dataset).features, dataset.rows
    new = pd.DataFrame({"m": ["Is the PARCEL late?"], "c": ["Polo;Yoga"]})
    found = fit(dataset, Model(2)).surroundings(new, rows)
    assert set(found.at(2).rows) == {0, 4}
    assert found.shared_words(features, 0) == {"m": ["parcel", "late", "is"], "c": ["Yoga"]}
    assert len(found.at(2).column_shares) == 2
    without = fit(dataset, Model(2, feature_weights={"c": 0})).surroundings(new, rows)
    assert list(without.shared_words(features, 0)) == ["m"]


ODD = {
    "sentences": (messages(80, fillers=200)[0], "text"),
    "answers": (ticks(80)[0], "multiple"),
    "no words": ([f"{'!' * n} ?" for n in range(80)], "text"),
    "one sentence": (["just this one"] + [""] * 79, "text"),
    "one answer": (["Judo"] + [""] * 79, "multiple"),
}


@pytest.mark.parametrize("name", ODD)
def test_such_a_column_alone_goes_everywhere_that_a_study_goes(name):
    cells, kind = ODD[name]
    dataset = dataset_of({"cell": cells}, messages(80, fillers=200)[1], **{kind: ["cell"]})
    study = pickle.loads(pickle.dumps(Study.of(dataset)))
    score = assess(dataset).score
    assert QuickScore(study).score(Model()) == pytest.approx(score)
    curves = scaling.compare_scalings(study, Model(), [5]).curves
    assert [curve.at(5) for curve in curves.values()] == pytest.approx([score] * 4)
    for metric in METRICS:
        assert len(scaling.compare_shares(study, "standard", metric)["none"]) == 1
    assert list(tune(dataset).feature_weights) == ["cell"]
    assert len(score_other_models(study).scores) == 2
    noisy = dimensions.add_noise(study, Model(), 2, (0, 5), 1)
    assert noisy.scores["none"][0, 0, -1] == pytest.approx(score)
    view = inspection.flat_view(study, Model(), None)
    around = inspection.around_row(study, 0, Model())
    assert np.isfinite(view.place(around.query)).all() and "cell" in around.shared_words(
        study.features, 1
    )


@pytest.mark.parametrize(
    ("file", "column", "kind", "least"),
    [("tickets", "message", "text", 0.97), ("clubs", "clubs", "multiple", 0.86)],
)
def test_the_words_of_a_file_predict_its_answer(shared_data, file, column, kind, least):
    table = pd.read_csv(shared_data / f"defaults/{file}.csv", keep_default_na=False)
    X = table.iloc[:, :-1].drop(columns="ticket", errors="ignore")
    score = assess(dataset_of(X, table.iloc[:, -1], **{kind: [column]})).score
    assert score > least
