"""Each exported script and notebook is run, and must print what the page shows or says it will."""

import ast
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, InputError, Model, fit, load_dataset, read_table
from knn_core.datasets.builtin import readable_builtin
from knn_core.distance import METRICS
from knn_core.model import SCALINGS, WEIGHTS
from knn_core.scoring import splits
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.progress import Progress
from knn_core.table import Format
from pages.choosing_k.exported import ChoosingK
from pages.dimensions import remedies
from pages.dimensions.curves import PLACE
from pages.dimensions.exported import Dimensions
from pages.scaling import methods
from pages.scaling.exported import Scaling
from pages.shared.export import forms, running, section
from pages.shared.export.cleaned import Cleaned
from pages.shared.export.layout import literal, wrapped
from pages.shared.session import data, uploads
from pages.shared.session.analysis import DRAWN, File
from pages.shared.session.drawing import Drawing
from pages.shared.session.study import FOLDS
from pages.shared.session.workspace import set_model
from pages.your_data.exported import YourData
from tests import scripts
from tests.csv_files import safe_csv
from tests.pages.your_data.analyst import Analyst
from tests.scripts import library, numbers_in, plain
from tests.visitor import Visitor

pytestmark = pytest.mark.slow

HOSTILE = [
    '"""); raise SystemExit("ran") #',
    'it\'s "b" \\ {x} $target ${csv}',
    "=1+1",
    "fold",
    "remainder",
    "a__b, [c] (for d",
    "Größe\u2028\u202e\nimport os",
    "noise 0",
    "PCA(" + "long " * 40,
]


def mixed(task="classification", rows=150, seed=0):
    """Every kind of column. Two measurements keep rows from tying."""
    random = np.random.default_rng(seed)
    x, income = random.normal(size=rows), random.lognormal(8, 1, rows).round(2)
    colour = random.choice(["red", "green", "blue", ""], rows)
    signal = x + (colour == "red") + np.log(income) - 8 + random.normal(0, 0.5, rows)
    words, clubs = [f"word{n}" for n in range(30)], ["chess", "art", "golf", "-choir", "NA"]
    table = pd.DataFrame(
        {
            "x": np.where(random.random(rows) < 0.1, np.nan, x.round(4)),
            "income": income,
            "colour": colour,
            "level": random.choice(["low", "medium", "high"], rows),
            "member": random.choice(["x", None], rows),
            "time taken": [f"{random.integers(1, 50)}:{random.integers(10, 60)}" for _ in x],
            "comment": [" ".join(random.choice(words, 8)) for _ in x],
            "clubs": [";".join(random.choice(clubs, random.integers(0, 4), False)) for _ in x],
        }
    )
    is_classes = task == "classification"
    return table.assign(
        target=np.where(signal > 0.6, "yes", "no") if is_classes else signal.round(3)
    )


ROLES = {"member": "binary", "time taken": "numeric", "comment": "text", "clubs": "multiple"}
NO_WORDS = ROLES | {"comment": "ignored", "clubs": "ignored"}


def dataset_of(task="classification", roles=NO_WORDS, split=None, seed=0):
    table, roles = mixed(task, seed=seed), dict(roles)
    if split:
        table["part"] = ["test", "train", "train"] * 50 if split == "split" else np.arange(150) // 3
        roles["part"] = split
    return Dataset.from_table(table, "target", task=task, roles=roles)


def checked(kind, dataset, model, *rest, most=40):
    """The outcome that the page would state, once the saved files are seen to print it."""
    study = Study.of(dataset, 3)
    study = study.training_sample(1000) if kind is Dimensions else study
    experiment, cleaned = kind(dataset, study, 3, model, *rest), Cleaned.of(study)
    program, outcome = forms.plain_form(experiment, cleaned), forms.outcome(experiment, cleaned)
    scripts.check_length(program, most)
    printed = scripts.run_both(program, {program.values["csv"]: safe_csv(cleaned.table())})
    assert scripts.scores_in(printed) == outcome.printed and outcome.printed
    return outcome


def score_in(words):
    return re.search(r"at k = \d+ (\S+?\.\d{3})", words)[1]


def uploaded(page, table, roles, **model):
    visitor = Analyst(table) if page == "your_data" else Visitor(page, table)
    visitor.do(data.change_plan, lambda plan: plan.with_roles(roles))
    return visitor.do(partial(set_model, **model))


@pytest.mark.parametrize("seed", range(16))
def test_without_ties_the_plain_form_gives_the_apps_scores_under_every_setting(seed):
    random = np.random.default_rng(seed)
    task, split = ("classification", "regression")[seed % 2], (None, "time", "group", "split")
    roles = ROLES if seed % 3 == 0 else NO_WORDS
    dataset = dataset_of(task, roles, split[seed // 2 % 4], seed)
    model = Model(
        int(random.choice([1, 4, 7])),
        str(random.choice([name for name in METRICS if name != "chebyshev"])),
        str(random.choice(WEIGHTS)),
        scaling=SCALINGS[seed // 4],
        feature_weights={"colour": 2.5, "level": 0, "member": 0.5} if seed % 5 < 2 else {},
        threshold=0.3 if seed % 6 == 2 else None,
    )
    outcome = checked(YourData, dataset, model, True)
    assert not outcome.differing


@pytest.mark.parametrize("split", [None, "time"])
def test_a_tuned_regression_with_ranks_and_adjustment_fits_and_comes_close(split):
    weights = {"x": 1, "income": 0.8, "colour": 0.45, "level": 0, "member": 0.1}
    model = Model(
        7, "manhattan", "distance", feature_weights=weights, adjusted=True, ranked=["income"]
    )
    dataset = dataset_of("regression", split=split)
    outcome = checked(YourData, dataset, model)
    assert len(checked(YourData, dataset, model, True).printed) == 2
    (printed,), (shown,) = (
        map(float, one.values()) for one in (outcome.printed, outcome.on_screen)
    )
    (without,) = checked(YourData, dataset, replace(model, adjusted=False)).printed.values()
    assert abs(printed - shown) < 0.03 < abs(printed - float(without))


@pytest.mark.parametrize("measure", MEASURES)
def test_the_curve_agrees_in_every_measure(measure):
    task = "regression" if measure in ("r2", "rmse") else "classification"
    model = Model(4, threshold=0.3, positive="no") if task == "classification" else Model(4)
    assert not checked(ChoosingK, dataset_of(task), model, measure, (1, 2, 3, 4), 2, True).differing


def test_each_scaling_agrees_on_a_mixed_table_in_new_units():
    assert not checked(Scaling, dataset_of(roles=ROLES), Model(), ("income", 0.001)).differing


@pytest.mark.parametrize(
    ("task", "model", "keep"),
    [
        ("classification", Model(), 3),
        ("regression", Model(scaling="minmax", ranked=["income"]), 12),
        ("classification", Model(feature_weights={"x": 2, "level": 0}), 3),
    ],
)
def test_noise_agrees_on_a_mixed_table(task, model, keep):
    dataset = dataset_of(task, NO_WORDS | {"member": "ignored"})
    outcome = checked(Dimensions, dataset, model, 20, keep, 8)
    assert "Linear model, 20 noise features" in outcome.printed
    close = ("Feature selection", "KNN", "PCA") if model.ranked else "Feature selection"
    assert not [label for label in outcome.differing if not label.startswith(close)]


def test_the_same_sample_of_a_large_table_is_scored_and_in_blocks(monkeypatch):
    monkeypatch.setattr(splits, "SAMPLE_ABOVE", 50)
    monkeypatch.setattr(splits, "SAMPLE", 30)
    monkeypatch.setattr(running, "BLOCK_WORK", 2000)
    assert not checked(ChoosingK, dataset_of(), Model(), "accuracy", (1, 3), 3, True).differing


def test_a_running_script_can_be_stopped():
    def stop(_):
        raise KeyboardInterrupt

    study = Study.of(wine := readable_builtin("wine"))
    experiment, cleaned = YourData(wine, study, 5, Model()), Cleaned.of(study)
    program = forms.plain_form(experiment, cleaned)
    assert "csv" not in program.placeholders  # or writing it would stop before the script ran
    with pytest.raises(KeyboardInterrupt):
        running.printed_by(program, cleaned, Progress(stop))


def test_columns_named_noise_stay_apart_from_the_noise_that_is_added():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 4)))
    table.columns = ["noise", "=noise", "@noise", "noise 2"]
    dataset = Dataset.from_table(table.assign(y=random.choice(["a", "b"], 60)), "y")
    assert not checked(Dimensions, dataset, Model(), 5, 2, 4).differing


def test_a_fold_of_one_class_and_a_column_that_starts_late_are_scored():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"day": range(200), "x": random.normal(size=200)})
    table["late"] = pd.Series(random.normal(size=200)).mask(table["day"] < 40)
    table["y"] = 1 * (table["day"] > 75) * (random.random(200) < 0.2)
    dataset = Dataset.from_table(table, "y", roles={"day": "time", "late": "numeric"})
    assert list(checked(YourData, dataset, Model()).printed) == ["Cross-validated ROC AUC"]
    outcome = checked(YourData, dataset, Model(feature_weights={"x": 2}))
    assert "nan" not in outcome.printed.values() and "one class" in " ".join(outcome.differences)


@pytest.mark.parametrize(
    "labels", [(-1, 1), (0.5, 2.5), (True, False), ("2", "10"), ("NA", "None"), ("-", "'+<b>")]
)
def test_labels_keep_their_meaning_and_their_order_which_settles_tied_votes(labels):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 2)))  # with unnamed columns
    table[2] = random.choice(["01", "1", "@home", "null", "TRUE"], 60)
    table[3] = [labels[int(draw < 0.4)] for draw in random.random(60)]
    dataset = Dataset.from_table(table, 3, task="classification", roles={2: "category"})
    for model in (Model(2), Model(threshold=0.2)):
        assert not checked(YourData, dataset, model).differing


@pytest.mark.parametrize("text", [*HOSTILE, "'", '"', "\\", "\\'", "  # , ", "\x00\r\x85"])
def test_any_text_stays_one_string_however_the_line_is_broken(text):
    value = {text: [text] * 30, "other": (1.5, None)}
    code = "\n".join(wrapped(f"x = {literal(value)}"))
    assert "\n" in code
    assert ast.literal_eval(ast.parse(code).body[0].value) == value | {"other": [1.5, None]}


@pytest.mark.parametrize("shift", [0, 4, 6])
def test_hostile_names_stay_text_in_both_forms(shift):
    table = mixed()
    table.columns = names = [*np.roll(HOSTILE, shift).tolist()]
    table[names[-1]] = table[names[-1]].map({"yes": "'); 1/0 #", "no": "=cmd"})
    analyst = Analyst().upload(table, '"); 1 $file #.csv')
    assert not analyst.space.refusal, analyst.space.refusal
    names = list(analyst.space.loaded["upload"].table)
    roles = {name: ROLES[own] for name, own in zip(names, mixed(), strict=True) if own in ROLES}
    analyst.do(data.change_plan, lambda plan: plan.with_target(names[-1]).with_roles(roles))
    analyst.do(partial(set_model, feature_weights={names[0]: 2, names[2]: 0.5}, threshold=0.4))
    assert list(plain(analyst, "your_data").values()) == [f"{analyst.score:.3f}"]
    saved = analyst.click("data-your_data", "save").saved().decode("utf-8-sig")
    assert not [c for c in re.split(r'[,\n]"?', saved) if re.match(r"[=+@]|-\D", c + " ")]
    assert library(analyst, "your_data").strip()[1:] in analyst.words("lead")


@pytest.mark.parametrize("name", ["wine", "breast cancer", "diabetes"])
def test_a_built_in_dataset_needs_no_file_and_prints_its_headline(name):
    analyst = Analyst(name).press("test", "Show")
    scores = [f"{analyst.score:.3f}", score_in(analyst.words("test"))]
    assert list(plain(analyst, "your_data").values()) == scores
    assert "data-your_data" not in analyst.space.screen.elements
    headline, tested = library(analyst, "your_data").splitlines()
    assert headline in analyst.words("lead") and tested.endswith(scores[1])


def test_the_penguins_come_with_a_file_because_scikit_learn_lacks_them():
    analyst = Analyst("penguins")
    assert list(plain(analyst, "your_data").values()) == [f"{analyst.score:.3f}"]
    assert library(analyst, "your_data").strip() in analyst.words("lead")


def test_both_forms_find_the_features_whose_names_were_made_readable():
    weights = {"blood pressure": 2, "log triglycerides": 3, "sex": 0.5}
    analyst = Analyst("diabetes", feature_weights=weights)
    assert list(plain(analyst, "your_data").values()) == [f"{analyst.score:.3f}"]
    assert "data-your_data" not in analyst.space.screen.elements
    assert library(analyst, "your_data").strip()[1:] in analyst.words("lead")
    assert not checked(Scaling, readable_builtin("wine"), Model(), ("malic acid", 1000)).differing


def test_where_ties_make_it_differ_the_page_says_what_it_will_print():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(1, 4, (300, 3)) / 2, columns=[*"abc"])
    table["target"] = np.where(table["a"] + random.normal(0, 0.7, 300) > 1, "yes", "no")
    analyst = Analyst(table)
    (printed,) = plain(analyst, "your_data").values()
    shown = f"{analyst.score:.3f}"
    assert analyst.table("prints-your_data") == [["Cross-validated accuracy", printed, shown]]
    assert printed != shown and "tie for the k-th place" in analyst.words("prints-your_data")
    assert library(analyst, "your_data").strip() in analyst.words("lead")


@pytest.mark.parametrize("name", ["survey_sorted", "ratings"])
def test_shared_ties_are_all_that_the_plain_form_lacks_on_tables_of_categories(shared_data, name):
    dataset = load_dataset(shared_data / "faults" / f"{name}.csv")
    study = Study.of(dataset)
    experiment, cleaned = YourData(dataset, study, 5, Model()), Cleaned.of(study)
    program, outcome = forms.plain_form(experiment, cleaned), forms.outcome(experiment, cleaned)
    sharing = re.sub(r"= KNeighbors(\w+)\(5.*", r"= knn_core.KNN\1(5)", program.script)
    files = {program.values["csv"]: safe_csv(cleaned.table())}
    printed = scripts.scores_in(scripts.run(f"import knn_core\n{sharing}", files))
    assert printed == outcome.on_screen != outcome.printed


def test_where_scikit_learn_fails_the_page_says_why():
    table = mixed()[["x", "comment", "target"]].assign(comment=["a", "b", "c"] * 50)
    analyst = uploaded("your_data", table, {"comment": "text"})
    scripts.opened(analyst, "your_data", section.PLAIN)
    assert "cannot score" in analyst.said and "empty vocabulary" in analyst.said


def test_the_library_form_follows_every_choice_and_predicts_a_new_file():
    table = mixed("regression").assign(day=np.arange(150) // 2)
    table.loc[::9, "income"] = 77
    write = partial(pd.DataFrame.to_csv, index=False, sep="|", decimal=",")
    saved = f"A|B\n{write(table)}".encode("cp1252")
    analyst = Analyst().do(uploads.offer, File("my.txt", saved, Format("|", ",", header=2)))

    def choose(plan):
        plan = plan.with_target("target").with_roles(ROLES | {"day": "time"})
        plan = plan.with_order("level", ["medium", "low", "high"]).with_cells_as_written("x")
        return plan.with_choices(type(plan.choices).from_record({"missing": {"income": [77]}}))

    model = {"k": 3, "adjusted": True, "ranked": ["income"], "feature_weights": {"comment": 0.2}}
    analyst.do(data.change_plan, choose).do(partial(set_model, **model)).do(FOLDS.set, 4)
    new = write(mixed("regression", 6, seed=1).iloc[:, :-1]).encode()
    headline, _, *predicted = library(analyst.press("test", "Show"), "your_data", new).splitlines()
    assert headline[1:] in analyst.words("lead") and "earlier rows only" in headline
    own = fit(analyst.space.loaded["upload"].dataset, Model(**model)).predict(new)
    assert list(map(float, predicted)) == own.tolist() and len(own) == 6
    plain(analyst, "your_data", most=50)
    assert ("more than 40 lines" in analyst.said) == (analyst.app.code[0].value.count("\n") >= 40)


@pytest.mark.parametrize(("name", "threshold"), [("breast cancer", 0.2), ("diabetes", None)])
def test_a_tuned_model_is_tuned_again_or_says_which_score_it_prints(name, threshold):
    analyst = Analyst(name, scaling="minmax").do(FOLDS.set, 3).press("search", "Find")
    analyst.do(partial(set_model, threshold=threshold)).press("test", "Show")
    headline, tested = library(analyst, "your_data").splitlines()
    assert headline in analyst.words("lead") and headline.startswith("With tuning repeated")
    assert tested.split()[-1] in analyst.words("test")
    assert "another release may choose" in analyst.said and "exactly the same" not in analyst.said
    printed, *_ = plain(analyst, "your_data").values()
    assert analyst.table("prints-your_data")[0][1:] == [printed, f"{analyst.score:.3f}"]
    assert "cannot repeat the tuning" in analyst.said
    assert library(analyst.slide("k", 2), "your_data").splitlines()[0][1:] in analyst.words("lead")


def test_settings_too_long_for_the_code_go_in_a_file():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(80, 400)).round(3)).add_prefix("gene ")
    weights = dict(zip(table, random.random(400).round(2).tolist(), strict=True))
    analyst = uploaded(
        "your_data", table.assign(target=["a", "b"] * 40), {}, feature_weights=weights
    )
    assert list(plain(analyst, "your_data").values()) == [f"{analyst.score:.3f}"]
    assert "are in the Settings file" in analyst.said
    assert library(analyst, "your_data").strip()[1:] in analyst.words("lead")


def test_drawn_points_come_with_their_own_file():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 2)), columns=["x", "y"])
    drawing = Drawing(table.to_numpy(), (random.normal(size=60) > table["x"]).to_numpy(float))
    analyst = Analyst().draw(drawing).do(data.choose, DRAWN)
    assert library(analyst, "your_data").strip() in analyst.words("lead")
    assert list(plain(analyst, "your_data").values()) == [f"{analyst.score:.3f}"]


def test_drawn_classes_named_by_numbers_settle_tied_votes_as_their_file_does():
    random = np.random.default_rng(0)
    points, classes = random.normal(size=(60, 2)), random.integers(0, 2, 60).astype(float)
    analyst = Analyst().draw(Drawing(points, classes, ("2", "10"))).do(data.choose, DRAWN)
    assert library(analyst.slide("k", 4), "your_data").strip()[1:] in analyst.words("lead")
    assert "exactly the same numbers" in analyst.said


def test_scaling_follows_a_changed_unit():
    visitor = Visitor("scaling", mixed()[["x", "income", "colour", "target"]])
    before = numbers_in(visitor.do(methods.OPEN.set, True).words("scores"))
    shown = numbers_in(visitor.slide("units", -3).words("scores"))
    assert shown[0] != before[0] and "“income” ÷ 1,000" in visitor.words("lead")
    assert list(plain(visitor, "scaling").values()) == shown[::2]
    printed = library(visitor, "scaling")
    assert numbers_in(printed) == shown
    assert re.search(r"\S+%", printed)[0] in visitor.words("neighbours-key")


def test_dimensions_includes_the_linear_model():
    visitor = Visitor("dimensions", "iris").do(FOLDS.set, 2).do(PLACE.set, 5)
    scores = list(plain(visitor, "noise_columns").values())
    assert [scores[at] for at in (0, 4)] == numbers_in(visitor.words("lead"))
    assert [scores[at] for at in (1, 5)] == numbers_in(visitor.words("score-key"))
    assert scores[6:] == numbers_in(visitor.do(remedies.OPEN.set, True).words("remedies-key"))
    table = visitor.numbers("score-by-noise").join(visitor.numbers("remedies"), rsuffix=" again")
    table = table[["KNN", "Logistic regression", "Feature selection", "PCA"]].to_numpy()
    assert numbers_in(library(visitor, "noise_columns")) == [f"{s:.3f}" for s in table.ravel()]


def test_choosing_k_prints_the_curve():
    visitor = Visitor("choosing_k", "diabetes", k=8).click("commit", "test")
    curve, tested = visitor.numbers("score-by-k"), score_in(visitor.words("commit"))
    curve.columns = curve.columns.str.removesuffix(" R²")
    table = curve.set_index("k")[["Training", "Cross-validated", "Standard deviation"]]
    printed = library(visitor, "choosing_k")
    assert numbers_in(printed) == [*(f"{s:z.3f}" for s in table.to_numpy().ravel()), tested]
    best = table["Cross-validated"].idxmax()
    assert f"Best k: {best}\n" in printed
    scores = plain(visitor, "choosing_k")
    assert scores["k = 8, test"] == tested
    for k in (1, 8, best):
        for rows in ("Training", "Cross-validated"):
            assert scores[f"k = {k}, {rows.lower()}"] == f"{table.loc[k, rows]:.3f}"


def test_the_classic_experiment_prints_the_classic_numbers():
    visitor = Visitor("choosing_k").use("Classic wine experiment")
    shown = ["0.722", "0.963", *visitor.app.table[0].value.iloc[0], "0.981"]
    assert list(plain(visitor, "classic").values()) == shown
    assert "each the same" in visitor.words("prints-classic")
    assert numbers_in(library(visitor, "classic")) == shown


def test_other_tables_and_folds_have_other_data_files():
    one, other, names = dataset_of(), dataset_of(seed=1), set()
    for dataset, folds in [(one, 5), (other, 5), (one, 4)]:
        study, dataset = Study.of(dataset, folds), replace(dataset, name="my ü.csv")
        names.add(
            forms.plain_form(YourData(dataset, study, folds, Model()), Cleaned.of(study)).name
        )
    assert len(names) == 3 and re.fullmatch(r"knn_your_data_my_[0-9a-f]{6}", names.pop())


def test_a_misspelt_column_is_refused_by_name():
    with pytest.raises(InputError, match="not in the table: “hew”"):
        load_dataset("wine", missing={"hew": [0]})


def test_every_real_table_has_a_plain_form_that_fits_and_runs(shared_data):
    files = [one for one in shared_data.glob("*.*") if one.suffix in (".csv", ".txt", ".data")]
    files += [shared_data / f"{name}.csv" for name in ("defaults/tickets", "defaults/clubs")]
    assert len(files) > 5
    for file in sorted(one for one in files if "_new" not in one.name):
        outcome = checked(YourData, Dataset.from_table(read_table(file)), Model(), True)
        for label, text in outcome.printed.items():
            assert abs(float(text) - float(outcome.on_screen[label])) < 0.1, file
