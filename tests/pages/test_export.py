"""Each exported script is run, and must print what the page shows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, Model, plain, read_table
from knn_core.datasets.builtin import builtin
from knn_core.distance import METRICS
from knn_core.experiments.dimensions import add_noise
from knn_core.experiments.scaling import distance_shares
from knn_core.model import SCALINGS, TIES, WEIGHTS
from knn_core.scoring import splits
from knn_core.scoring.curves import training_curves, validation_curves
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from pages.shared.export import bodies, scoring
from pages.shared.export.carried.sharing import SharingClassifier, SharingRegressor
from pages.shared.export.downloads import safe_csv
from pages.shared.export.script import write
from pages.shared.export.ties import Search, is_sure
from pages.shared.session.settings import Setting
from tests import peers
from tests.scripts import check_evaluation, run, tie_heavy
from tests.visitor import Visitor

pytestmark = pytest.mark.slow

NAMES = {"a": "=1+1", "b": 'it\'s "b" \\ {x}', "c": "fold", "d": "Größe\n$5", "colour": "noise 0"}
LABELS = {"low": "-", "mid": "NA", "high": "'+<b>"}  # the guard on the first changes their order


def awkward(task):
    X, y = peers.mixed_table(task)
    X["colour"] = X["colour"].map({"red": "01", "green": "1", "blue": "@home"})
    target = pd.Series(y).map(LABELS) if task == "classification" else y
    table = X.rename(columns=NAMES).assign(**{'"""): print(1': target})
    roles = {"noise 0": "category", "size": "category"}
    return Dataset.from_table(table, table.columns[-1], task=task, roles=roles, name='"); 1/0 #')


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("weights", WEIGHTS)
def test_the_carried_vote_is_the_plain_one(metric, weights):
    random = np.random.default_rng(0)
    points, queries = (random.integers(1, 5, (rows, 2)) / 10 for rows in (40, 12))
    labels, ks = random.integers(0, 3, 40), [1, 2, 4, 9, 40]
    for ties in TIES:
        voter = SharingClassifier(1, metric, weights, ties).fit(points, labels)
        assert voter.for_each(queries, voter.answer, ks).tolist() == [
            [plain.classify(points, labels, query, k, metric, weights, ties) for k in ks]
            for query in queries
        ]
    means = [plain.regress(points, labels, query, 4, metric, weights) for query in queries]
    assert np.allclose(
        SharingRegressor(4, metric, weights).fit(points, labels).predict(queries), means
    )


def test_every_measure_has_a_formula():
    assert scoring.FORMULAS.keys() == MEASURES.keys()


@pytest.mark.parametrize("name", ["wine", "iris", "diabetes"])
def test_a_built_in_dataset_is_plain_and_needs_no_file(name):
    script = check_evaluation(builtin(name), Model())
    assert script.is_plain and not script.source.needs_csv


@pytest.mark.parametrize(
    ("task", "model", "is_plain"),
    [
        ("classification", Model(k=2, feature_weights={"=1+1": 0, "noise 0": 2.5}), True),
        ("classification", Model(k=4, ties="nearest", scaling="none"), False),
        ("regression", Model(weights="distance_squared", scaling="robust"), True),
    ],
)
def test_awkward_names_and_every_setting_survive_the_journey(task, model, is_plain):
    assert check_evaluation(awkward(task), model, folds=3).is_plain == is_plain


def check_tie_heavy(seed):
    random = np.random.default_rng(seed)
    kind = ["two", "rare", "three", "numbers"][seed % 4]
    roles = [{}, {"day": "time"}, {"person": "group"}, {"part": "split"}, {}][seed % 5]
    dataset = tie_heavy(seed, kind, **roles)
    model = Model(
        int(random.choice([1, 2, 4, 7, 30])),
        *(str(random.choice(options)) for options in (list(METRICS), WEIGHTS, TIES, SCALINGS)),
        feature_weights={
            name: random.choice([0, 0.5, 1]) for name in list(dataset.X)[: seed % 3 * 2]
        },
        threshold=[None, 0.25, 0.5][seed % 7 % 3],
    )
    check_evaluation(dataset, model, folds=3)


@pytest.mark.parametrize("seed", range(5))
def test_tie_heavy_tables_agree_under_every_split(seed):
    check_tie_heavy(seed)


# Seed 46 puts a row at the origin, which cosine distance refuses.
@pytest.mark.parametrize("seed", [*range(5, 46), *range(47, 66)])
def test_many_more_tie_heavy_tables_agree(seed):
    check_tie_heavy(seed)


@pytest.mark.parametrize("seed", range(40))
def test_scikit_learn_is_trusted_only_where_no_order_of_the_rows_changes_its_answers(seed):
    random = np.random.default_rng(seed)
    y = np.arange(40) % 2
    X = pd.DataFrame({"x": random.integers(0, 60, 40) + 35 * y, "y": random.integers(0, 3, 40)})
    study, k = Study.from_columns(X, y, "classification", 2), 2 + seed % 4
    model, answers = Model(k, "manhattan", scaling="none"), set()
    learnt, asked = study.split.fold(splits.TEST)
    for rows in (learnt[np.argsort(sign * y[learnt])] for sign in (1, -1)):
        gaps = np.abs(X.to_numpy()[asked, None] - X.to_numpy()[rows]).sum(axis=2)
        votes = y[rows][np.argsort(gaps, kind="stable")[:, :k]].sum(axis=1)
        answers.add(tuple(2 * votes > k))
    sure = is_sure(Search((k,), "test"), study, model, False)
    assert sure == (len(answers) == 1) or (
        not sure and k % 2 == 0
    )  # a tied vote is not followed up


def test_a_threshold_and_its_positive_class_are_obeyed_in_plain_scikit_learn():
    model = Model(threshold=0.2, positive="benign")
    assert check_evaluation(builtin("breast cancer"), model, folds=2).is_plain


def test_a_column_or_a_class_that_starts_late_is_scored_as_the_app_scores_it():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"day": range(120), "x": random.normal(size=120), "z": [0, 1] * 60})
    table["x"] = table["x"].mask(table["day"] < 30)
    table["y"] = 1 * (table["day"] > 45) * (random.random(120) < 0.2)
    for task, z in (("classification", "binary"), ("regression", "ignored")):
        roles = {"day": "time", "x": "numeric", "z": z}
        check_evaluation(
            Dataset.from_table(table, "y", task=task, roles=roles), Model(weights="distance")
        )


@pytest.mark.parametrize("labels", [(-1, 1), (0.5, 2.5), (True, False), ("2", "10")])
def test_labels_keep_their_order_which_settles_tied_votes(labels):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 30, (60, 2)) + 1e9)  # and unnamed columns, far away
    table[2] = [labels[int(draw < 0.3)] for draw in random.random(60)]
    dataset = Dataset.from_table(
        table, 2, task="classification", roles={0: "numeric", 1: "numeric"}
    )
    check_evaluation(dataset, Model(k=2, scaling="minmax" if labels[0] == -1 else "none"), folds=2)


def test_a_script_scores_the_same_sample_of_a_large_table(monkeypatch):
    monkeypatch.setattr(splits, "SAMPLE_ABOVE", 50)
    monkeypatch.setattr(splits, "SAMPLE", 20)
    assert "scored" in check_evaluation(awkward("classification"), Model(), folds=2).source.names
    check_curves(tie_heavy(0), Model(), "accuracy", [1, 3])


def test_the_staff_table_prints_the_pages_score(shared_data):
    dataset = Dataset.from_table(read_table(shared_data / "faults" / "staff.csv"))
    assert not check_evaluation(dataset, Model()).is_plain


def test_a_files_own_split_prints_its_score_in_blocks(shared_data):
    script = check_evaluation(Dataset.from_table(read_table(shared_data / "Vowel.txt")), Model(k=1))
    assert script.is_plain and script.source.blocks


def test_every_real_table_agrees(shared_data):
    endings = (".csv", ".txt", ".data", ".xlsx", ".arff")
    files = [
        one for one in shared_data.rglob("*") if one.suffix in endings and "_new" not in one.name
    ]
    assert len(files) > 30
    for file in sorted(files):
        if file.parent.name != "defaults":  # which has sentences, and a file that is refused
            check_evaluation(Dataset.from_table(read_table(file)), Model())


def check_curves(dataset, model, measure, ks):
    study, text = Study.of(dataset, 3), MEASURES[measure].text
    script = write("A test", dataset, study, model, bodies.choosing_k(study, measure, ks, None))
    curve = validation_curves(study, model, ks)[measure]
    own = training_curves(study, model, ks)[measure]
    lines = [
        f"k = {k}: training {text(training)}, cross-validated {text(mean)} +/- {text(spread)}"
        for k, training, mean, spread in zip(ks, own.mean, curve.mean, curve.spread, strict=True)
    ]
    assert run(script)[0].splitlines()[:-1] == [*lines, f"Best k: {curve.best_k}"]
    return script


@pytest.mark.parametrize(
    ("kind", "measure", "model"),
    [
        ("three", "f1", Model(ties="nearest", metric="chebyshev")),
        ("two", "balanced_accuracy", Model(threshold=1 / 3)),
        ("rare", "average_precision", Model(weights="distance")),
        ("rare", "roc_auc", Model(metric="cosine")),
        ("numbers", "rmse", Model(weights="distance_squared")),
    ],
)
def test_the_curves_agree_at_every_k_of_a_tie_heavy_table(kind, measure, model):
    assert not check_curves(tie_heavy(1, kind), model, measure, range(1, 13)).is_plain


def test_each_scaling_and_each_share_of_the_distance_is_printed():
    dataset = tie_heavy(2)
    study = Study.of(dataset, 3)
    body = bodies.scalings(study, "accuracy", 3, SCALINGS, True)
    out = run(write("A test", dataset, study, Model(), body))[0]
    curves = [validation_curves(study, Model(scaling=name), [3])["accuracy"] for name in SCALINGS]
    assert re.findall(r"accuracy (\S+)", out) == [f"{curve.at(3):.3f}" for curve in curves]
    for name, share in zip(study.features.names, distance_shares(study, "none"), strict=True):
        assert f", {name}: {share:.1%}\n" in out


def check_noise(dataset, model, keep):
    result = add_noise(Study.of(dataset, 2), model, keep, (0, 60), draws=1)
    script = write("A test", dataset, result.study, model, bodies.noise(result))
    means = np.array([scores[0, :, -1] for scores in result.scores.values()])
    texts = [MEASURES[result.measure].text(mean) for mean in means.T.ravel()]
    assert re.findall(r"-?\d+\.\d{3}", run(script)[0]) == texts
    return script


def test_the_noise_script_prints_each_mean():
    assert check_noise(builtin("wine"), Model(), 6).is_plain
    assert not check_noise(tie_heavy(3, day="time"), Model(metric="manhattan"), 3).is_plain
    check_noise(awkward("regression"), Model(weights="distance"), 12)
    check_noise(tie_heavy(0), Model(feature_weights={"flag": 2, "year": 0}, threshold=0.3), 4)


def test_a_tuned_models_script_says_which_score_it_prints():
    study = Study.of(builtin("wine"), 2)
    body = bodies.evaluation(study, "accuracy", 5, None, tuned=True)
    assert "they flatter it" in run(write("A test", builtin("wine"), study, Model(), body))[0]


def test_other_pages_tables_and_folds_have_other_data_files():
    one, other = tie_heavy(0), tie_heavy(1)
    names = []
    for title, dataset, folds in [("A", one, 5), ("B", one, 5), ("A", other, 5), ("A", one, 4)]:
        study = Study.of(dataset, folds)
        body = bodies.choosing_k(study, "accuracy", [1], None)
        names.append(write(title, replace(dataset, name="my ü.csv"), study, Model(), body).name)
    assert len(set(names)) == 4 and re.fullmatch(r"knn_a_my_[0-9a-f]{6}", names[0])


def test_the_data_file_holds_no_formula():
    dataset = awkward("classification")
    study = Study.of(dataset)
    script = write("A", dataset, study, Model(), bodies.choosing_k(study, "f1", [1], None))
    cells = re.split(r'[,\n]"?', safe_csv(script.source.table()).decode("utf-8-sig"))
    assert "'=1+1" in cells and "'@home" in cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell + " ")]


def test_the_classic_scripts_print_the_classic_numbers_in_plain_scikit_learn():
    visitor = Visitor("choosing_k").use("Classic wine experiment")
    for name in ("knn_the_classic_wine_experiment", "knn_choosing_k"):
        visitor.do(Setting(name, False, linked=False).set, True)
    classic, curves = (block.value for block in visitor.app.code)
    assert "Sharing" not in classic + curves and "y_test)" not in curves
    means = [*visitor.app.table[0].value.iloc[0]]
    assert re.findall(r"\d\.\d{3}", run(classic)[0]) == ["0.722", "0.963", *means, "0.981"]
    assert re.findall(r"cross-validated (\S+)", run(curves)[0]) == means


def test_your_data_exports_the_model_and_the_score_of_its_headline():
    visitor = Visitor("your_data", "iris", k=4, feature_weights={"petal width (cm)": 0})
    visitor.do(Setting("knn_your_data", False, linked=False).set, True)
    score = re.search(r"Cross-validated accuracy: (\S+)", run(visitor.app.code[0].value)[0])[1]
    assert f"accuracy of {score}" in visitor.said
    assert "python knn_your_data_iris.py new.csv" in visitor.said
