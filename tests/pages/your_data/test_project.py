"""A project opens as it was saved, and anything else is refused and loses nothing."""

import gc
import io
import json
import tracemalloc
import weakref
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from knn_core import InputError, Model
from knn_core.table import Format
from pages.shared.project import archive, contents, opening
from pages.shared.session import data, tuning, uploads
from pages.shared.session.analysis import DRAWN, File
from pages.shared.session.study import FOLDS
from pages.shared.session.workspace import set_model
from pages.your_data.state import THRESHOLDS
from tests.driver import ROOT
from tests.pages.your_data.analyst import Analyst

STORED = ROOT / "tests" / "projects"


def houses(rows=120):
    random = np.random.default_rng(3)
    area, zone = random.lognormal(4.5, 0.5, rows).round(), random.choice(["north", "south"], rows)
    price = 2 * area + 40 * (zone == "north") + random.normal(0, 12, rows)
    columns = {"house id": [f"H{n:03}" for n in random.permutation(rows)], "area": area}
    columns |= {"age": random.integers(0, 60, rows), "zone": zone, "price": price.round(1)}
    return pd.DataFrame(columns)


def loans(rows=150):
    random = np.random.default_rng(4)
    debt, income = random.normal(30, 8, rows).round(1), random.normal(50, 9, rows).round(1)
    late = np.where(debt - income / 2 + random.normal(0, 5, rows) > 9, "late", "paid")
    return pd.DataFrame({"debt": debt, "income": income, "outcome": late})


def saved(analyst):
    return analyst.use("Save the project").saved()


def screen(analyst):
    """All the words, and everything that each figure draws."""
    elements = analyst.space.screen.elements
    figures = {
        name: {part: each.text for part, each in element.parts.items()}
        for name, element in elements.items()
        if name != "undo"
    }
    return [each.value for each in analyst.app.markdown], figures


def members(project):
    with zipfile.ZipFile(io.BytesIO(project)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as writer:
        for name, content in parts.items():
            writer.writestr(name, content)
    return packed.getvalue()


def edited(project, change):
    parts = members(project)
    change(record := json.loads(parts[archive.CONTENTS]))
    return zipped(parts | {archive.CONTENTS: json.dumps(record)})


def tuned_with_threshold():
    analyst = Analyst(loans(), THRESHOLDS).do(FOLDS.set, 3).click("search", "start")
    return analyst.slide("threshold", 0.3)


def corrected_with_new_rows():
    text = b"exported today\n" + houses().to_csv(index=False, sep=";", decimal=",").encode()
    analyst = Analyst().do(uploads.offer, File("Häuser.csv", text, Format(";", ",", header=2)))
    analyst.do(data.change_plan, lambda plan: plan.with_target("zone")).do(
        lambda: set_model(feature_weights={"age": 0.25})
    )
    analyst.do(data.change_plan, lambda plan: plan.with_target("price"))
    analyst.do(lambda: set_model(k=7, adjusted=True, ranked=["area"]))
    return analyst.predict(houses(5).drop(columns="price").to_csv(index=False).encode())


CASES = {
    "built-in": lambda: Analyst("iris", metric="manhattan").slide("k", 9).click("test", "test"),
    "drawn": lambda: Analyst().do(data.choose, DRAWN).slide("k", 3),
    "tuned": tuned_with_threshold,
    "corrected": corrected_with_new_rows,
    "no target": lambda: Analyst(houses()).do(data.choose_target, None).slide("k", 3),
}


@pytest.mark.parametrize("case", CASES)
def test_a_project_opens_on_the_same_screen_as_one_step(case):
    author, reader = CASES[case](), Analyst("diabetes", "Table")
    before, shown = reader.space.state, screen(reader)
    reader.upload(saved(author), "renamed.bin")  # by the ordinary upload box
    assert reader.space.state.analysis == author.space.state.analysis
    assert screen(reader) == screen(author) != shown
    assert reader.space.own.to_undo.name == "the opening of the project"
    assert reader.undo().space.state == before and not reader.space.own.to_undo
    assert screen(reader.undo("redo")) == screen(author)


@pytest.fixture(scope="module")
def project():
    return saved(corrected_with_new_rows())


def test_a_project_is_json_and_the_original_files(project):
    parts = members(project)
    assert list(parts) == ["knn-project.json", "table.csv", "rows-to-predict.csv"]
    assert parts["table.csv"].startswith(b"exported today\nhouse id;area")
    assert json.loads(parts["knn-project.json"])["files"]["table"]["name"] == "Häuser.csv"
    assert contents.read(zipped(dict(reversed(parts.items())))) == contents.read(project)


def test_a_project_holds_nothing_of_a_table_that_is_not_on_the_screen():
    analyst = Analyst(houses()).do(lambda: set_model(feature_weights={"zone": 2}))
    parts = members(saved(analyst.do(data.choose, "iris")))
    assert list(parts) == [archive.CONTENTS] and b"zone" not in parts[archive.CONTENTS]


def flipped(project, at):
    return project[:at] + bytes([project[at] ^ 0x10]) + project[at + 1 :]


def analysis_of(record):
    return record["scene"]["state"]["analyses"]["upload"]


def with_setting(value):
    def add(record):
        record["scene"]["state"]["settings"].append(["upload", "unknown", value])

    return lambda good: edited(good, add)


FAULTS = {
    "a large setting": (with_setting([[]] * 50_000), "settings are not valid"),
    "half a character in a name": (
        lambda good: edited(good, lambda r: r["files"]["table"].update(name="a\ud800.csv")),
        "not valid JSON text",
    ),
    "half a character in a key": (with_setting({"\udfff": 1}), "not valid JSON text"),
    "empty": (lambda _: b"", "The file is empty"),
    "a table": (lambda _: b"a,b\n1,2\n3,4\n", "not a KNN Explorer project"),
    "another zip": (lambda _: zipped({"a.txt": "a"}), "not a KNN Explorer project"),
    "truncated": (lambda good: good[: len(good) // 2], "is incomplete"),
    "one bit": (
        lambda good: flipped(good, good.index(b"table.csv") + 200),
        "table.csv is not as it was saved",
    ),
    "no table": (
        lambda good: zipped({archive.CONTENTS: members(good)[archive.CONTENTS]}),
        "table.csv is missing",
    ),
    "no JSON": (lambda _: zipped({archive.CONTENTS: "[" * 10**5}), "not valid JSON"),
    "newer": (lambda good: edited(good, lambda r: r.update(version=2)), "newer KNN Explorer"),
    "newer scene": (lambda good: edited(good, lambda r: r.update(scene_version=99)), "newer KNN"),
    "k of 0": (
        lambda good: edited(good, lambda r: analysis_of(r)["model"].update(k=0)),
        "settings are not valid",
    ),
    "oversized": (
        lambda good: zipped(members(good) | {"table.csv": bytes(101 * 2**20)}),
        "larger than the limit of 100 MB",
    ),
    "bzip2": (lambda good: zipped(members(good), zipfile.ZIP_BZIP2), "compressed in an unknown"),
    "no rows": (
        lambda good: zipped(members(good) | {"table.csv": b""}),
        "The table in the project cannot be used",
    ),
}


@pytest.fixture(scope="module")
def at_work():
    return Analyst(loans()).slide("k", 3).slide("k", 9).undo()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_project_is_refused_with_the_cause_and_loses_nothing(fault, project, at_work):
    spoil, cause = FAULTS[fault]
    history = at_work.space.own
    before = history.now, history.to_undo, history.to_redo, at_work.words("lead")
    at_work.do(opening.offer, File("work.zip", spoil(project)))
    assert cause in at_work.said and "Correct how that file is read" not in at_work.said
    assert (history.now, history.to_undo, history.to_redo, at_work.words("lead")) == before


def test_a_small_project_of_very_many_values_is_refused_before_they_are_made(project):
    swollen = with_setting([[]] * 1_500_000)(project)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit of 500,000 values"):
            contents.read(swollen)
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20  # the lists would take 100 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", ["project", "unreadable", "unscorable"])
def test_nothing_of_a_refused_file_is_kept_once_it_is_dismissed(kind, project):
    secret = b"secret,y\n1.5,a\n2.5,b\n" if kind == "unscorable" else b"secret\n"
    given = zipped(members(project) | {"table.csv": secret}) if kind == "project" else secret
    analyst = Analyst(loans()).upload(given, "refused.csv")
    assert "refused.csv could not be used" in analyst.said
    analyst.use("Dismiss").load("your_data")
    gc.collect()
    for one in gc.get_objects():
        assert not (type(one) in (File, opening.ProjectFile) and one.data in (secret, given))
        assert not (type(one) is pd.DataFrame and "secret" in one)


def test_too_few_models_for_the_folds_give_no_nested_score_and_still_a_report():
    short = edited(
        (STORED / "version-1-houses.knn").read_bytes(),
        lambda record: analysis_of(record)["tuned"]["fold_models"].pop(),
    )
    analyst = Analyst().upload(short, "short.knn")
    assert analyst.words("lead").startswith("The score may be too high")
    assert b"chosen on the same rows" in analyst.use("Download the report").saved()


def test_no_damage_to_a_byte_is_taken_for_another_project(project):
    whole = contents.read(project)
    for at in range(len(project)):
        with pytest.raises(InputError):
            contents.read(project[:at])
        try:
            assert contents.read(flipped(project, at)) == whole  # such as in a member's date
        except InputError as error:
            assert "project" in str(error)


def test_a_project_that_could_not_be_opened_is_not_saved(monkeypatch):
    monkeypatch.setattr(archive, "MAX_CONTENTS", 100)
    analyst = Analyst().use("Save the project")
    assert "wine.knn could not be prepared" in analyst.replies.pop()["notice"]


def test_forget_my_file_forgets_an_opened_project(project):
    analyst = Analyst().upload(project, "work.knn")
    held = [weakref.ref(file) for file in analyst.space.state.files]
    analyst.use("Save the project").use("Forget my file").load("your_data")
    gc.collect()
    assert len(held) == 2 and [file() for file in held] == [None, None]
    assert not analyst.space.own.to_undo and "cultivar" in analyst.words("lead")
    assert not [label for label, _ in analyst.space.jobs if ".knn" in label]


def test_a_look_at_the_test_rows_is_neither_taken_back_nor_passed_to_another_file(project):
    analyst = Analyst(loans())
    unseen = saved(analyst)
    analyst.slide("k", 9).click("test", "test").upload(unseen, "work.knn")
    assert "already scored the test rows once" in analyst.words("test")
    assert "Use them once, at the end" in analyst.upload(project, "work.knn").open("Score").words(
        "test"
    )


def test_a_search_under_way_does_not_replace_the_model_of_a_project():
    analyst = Analyst("iris", k=3)
    own = saved(analyst)
    with analyst.space.commanded():
        analyst.space.screen.elements["search"].command({"sent": "start"})
        assert tuning.current()
    analyst.upload(own, "iris.knn")
    assert analyst.space.model == replace(analyst.space.model.plain(), k=3)
    assert not analyst.space.state.analysis.tuned and not analyst.words("searching")


def test_a_stored_project_of_version_1_keeps_its_files_its_tuning_and_its_other_model():
    analyst = Analyst().upload((STORED / "version-1-houses.knn").read_bytes())
    analysis = analyst.space.state.analysis
    assert (analysis.source.name, analysis.source.format) == (
        "Häuser.csv",
        Format(";", ",", header=2),
    )
    weights = {"area": 1, "age": 1, "zone": 1}
    assert analysis.model == Model(31, weights="distance", feature_weights=weights, adjusted=True)
    assert analyst.words("lead").startswith(
        "With tuning repeated in each fold, KNN predicts “price”"
    )
    assert (analysis.folds, analyst.score) == (3, 0.979)
    assert analyst.table("predictions")[0][0] == "548.062"
    assert analyst.do(data.choose_target, "zone").space.model.feature_weights == {"age": 0.25}


def test_a_stored_project_of_version_1_keeps_its_drawn_points_and_its_threshold():
    analyst = Analyst().upload((STORED / "version-1-drawn.knn").read_bytes())
    assert (len(analyst.space.canvas.drawing), analyst.score) == (100, 0.943)
    assert analyst.space.model == Model(7, threshold=0.3)
    assert "at least 30% of the vote" in analyst.words("threshold")
