"""Each exported script is run, and must print what the page shows."""

import re

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, Model
from knn_core.datasets.builtin import BUILTINS, builtin
from knn_core.experiments.dimensions import add_noise
from knn_core.scoring import splits
from knn_core.scoring.cross_validation import cross_validate, score_test_rows
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from pages.shared.export import bodies
from pages.shared.export.downloads import safe_csv
from pages.shared.export.script import CSV_NAME, ScriptData, assemble
from tests import peers
from tests.lab_pages import finish, open_page, said

NAMES = {"a": "=1+1", "b": 'it\'s "b" \\ {x}', "c": "fold", "d": "Größe\n$5", "colour": "noise 0"}
LABELS = {"low": "-", "mid": "NA", "high": "'+<b>"}  # the guard on the first changes their order


def awkward(task):
    X, y = peers.mixed_table(task)
    X["colour"] = X["colour"].map({"red": "01", "green": "1", "blue": "@home"})
    target = pd.Series(y).map(LABELS) if task == "classification" else y
    table = X.rename(columns=NAMES).assign(**{'"""): print(1': target})
    roles = {"noise 0": "category", "size": "category"}
    return Dataset.from_table(table, table.columns[-1], task=task, roles=roles)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a script in a folder that holds its data, if it needs any, and return what it prints."""

    def printed(script, source=None):
        monkeypatch.chdir(tmp_path)
        if CSV_NAME in script:
            (tmp_path / CSV_NAME).write_bytes(safe_csv(source.table()))
        capsys.readouterr()
        exec(compile(script, "exported", "exec"), {})
        return capsys.readouterr().out

    return printed


def check_scores(run, dataset, model, measure=None):
    study = Study.of(dataset)
    scored, tested = cross_validate(study, model, measure), score_test_rows(study, model, measure)
    source, text = ScriptData(dataset, study), MEASURES[scored.measure].text
    body = bodies.evaluation(study, scored.measure, model.k, model.k)
    out = run(assemble("A test", source, model, body), source)
    assert f": {text(scored.score)} +/- {text(scored.spread)}\n" in out
    assert f"Baseline: {text(scored.baseline)}\n" in out
    assert out.endswith(f"at k = {model.k}: {text(tested.score)}\n")
    return source


@pytest.mark.parametrize("name", BUILTINS)
def test_a_built_in_dataset_needs_no_file_unless_it_has_copies(run, name):
    assert check_scores(run, builtin(name), Model()).needs_csv == (name == "iris")


@pytest.mark.parametrize(
    ("task", "model", "measure"),
    [
        ("classification", Model(k=2), "accuracy"),
        ("classification", Model(k=4, ties="nearest", scaling="none"), "f1"),
        ("classification", Model(metric="manhattan", weights="distance"), "balanced_accuracy"),
        ("regression", Model(weights="distance_squared", scaling="robust"), "rmse"),
        ("regression", Model(metric="cosine", scaling="minmax"), "r2"),
    ],
)
def test_awkward_names_and_every_setting_survive_the_journey(run, task, model, measure):
    check_scores(run, awkward(task), model, measure)


@pytest.mark.parametrize("labels", [(-1, 1), (0.5, 2.5), (True, False), (2, 10), ("2", "10")])
def test_labels_keep_their_order_which_settles_tied_votes(run, labels):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 2)) + 1e9)  # and unnamed columns, far away
    table[2] = [labels[int(draw < 0.3)] for draw in random.random(60)]
    dataset = Dataset.from_table(table, 2, task="classification")
    check_scores(run, dataset, Model(k=2, scaling="none"))


def test_a_script_scores_the_same_sample_of_a_large_table(run, monkeypatch):
    monkeypatch.setattr(splits, "SAMPLE_ABOVE", 50)
    monkeypatch.setattr(splits, "SAMPLE", 20)
    assert "scored" in check_scores(run, awkward("regression"), Model()).names


def test_the_csv_holds_no_formula():
    dataset = awkward("classification")
    cells = re.split(
        r'[,\n]"?', safe_csv(ScriptData(dataset, Study.of(dataset)).table()).decode("utf-8-sig")
    )
    assert "'=1+1" in cells and "'@home" in cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell + " ")]


@pytest.mark.parametrize(("data", "keep"), [("wine", 6), ("regression", 5), ("classification", 12)])
def test_the_noise_script_prints_each_mean(run, data, keep):
    dataset = builtin(data) if data in BUILTINS else awkward(data)
    result = add_noise(Study.of(dataset, 3), Model(), keep, (0, 60), draws=2)
    source = ScriptData(dataset, result.study)
    out = run(assemble("A test", source, Model(), bodies.noise(result)), source)
    means = np.array([scores.mean(axis=0) for scores in result.scores.values()])
    assert re.findall(r"-?\d\.\d{3}", out) == [f"{mean:.3f}" for mean in means.T.ravel()]


def test_the_scaling_pages_script_prints_its_scores_and_the_largest_share(run):
    app = open_page("scaling", settings={"k": 7}, knn_scaling=True)
    out = run(app.code[0].value)
    for metric in app.metric:
        assert f"{metric.label}: accuracy {metric.value} +/- {metric.delta.split()[1]}" in out
    name, share = re.search(r"Unscaled, (\w+) makes up (\S+)", said(app)).groups()
    assert f"{name}: {share}" in out


def test_the_script_for_choosing_k_has_a_test_score_only_once_the_page_has(run):
    state = {"which-ks": "Classic", "measure-regression": "rmse", "knn_choosing_k": True}
    app = open_page("choosing_k", "diabetes", **state)
    assert "y_test)" not in app.code[0].value
    app.button(key="commit").click()
    out = run(finish(app, knn_choosing_k=True).code[0].value)
    best, score = re.search(r"chooses k = (\d+), with RMSE ([\d.]+),", said(app)).groups()
    assert re.search(rf"k = {best}: training [\d.]+, cross-validated {score} ", out)
    assert f"Best k: {best}\n" in out
    assert out.endswith(f"{app.metric[0].label}: {app.metric[0].value}\n")


def test_the_classic_script_prints_the_classic_numbers(run):
    app = open_page("scaling", classic=True, knn_the_classic_wine_experiment=True)
    printed = re.findall(r"\d\.\d{3}", run(app.code[0].value))
    assert printed == ["0.722", "0.963", *app.table[0].value.iloc[0], "0.981"]


def test_the_page_says_whether_a_tie_could_make_the_numbers_differ():
    assert "will be the same" in said(open_page("scaling", knn_scaling=True))
    assert "could differ" in said(open_page("scaling", "iris", knn_scaling=True))
