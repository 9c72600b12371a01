"""A report says what the screen says, keeps users' text as text, and hides unscored test rows."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core.datasets.builtin import builtin
from knn_core.scoring.significance import clearly_above
from pages.shared import glossary
from pages.shared.figures import charts, marks, svg
from pages.shared.session import data
from pages.shared.session.analysis import DRAWN
from pages.shared.session.study import current_study
from pages.shared.session.workspace import set_model
from pages.your_data.state import OTHER_MODELS, THRESHOLDS
from tests.live_text import plain_text
from tests.pages.test_words import TABLES
from tests.pages.your_data.analyst import Analyst
from tests.pages.your_data.test_defaults import MARKET
from tests.pages.your_data.test_project import corrected_with_new_rows, houses, loans


class Report(HTMLParser):
    """The report of a visitor's screen, as a browser would parse it."""

    def __init__(self, analyst):
        super().__init__()
        self.tags, self.rows, self.figures, self._texts, self._open = [], [], {}, [], []
        self.source = analyst.use("Download the report").saved().decode()
        self.feed(self.source)
        self.said = plain("".join(self._texts))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
        elif tag == "svg" and (label := dict(attributes).get("aria-label")):
            self.figures[label] = self._figure = []
        if tag in ("td", "th", "text", "style"):
            self._open.append(tag)

    def handle_endtag(self, tag):
        if self._open[-1:] == [tag]:
            self._open.pop()

    def handle_data(self, words):
        match self._open[-1:]:
            case ["td" | "th"]:
                self.rows[-1][-1] += words
            case ["text"]:
                self._figure.append(words)
            case []:
                self._texts.append(words)

    def figure(self, name):
        return next(words for label, words in self.figures.items() if name in label)


def plain(words):
    return " ".join(words.split())


def sentences(nodes):
    """Without their buttons."""
    for node in nodes:
        if isinstance(node, str):
            yield plain(node)
        elif node.get("tag") not in ("button", "summary", None):
            yield from sentences(node["holds"])


def daily():
    days = pd.date_range("2020-01-01", periods=120).astype(str)
    return houses().assign(date=days)


def with_role(table, name, role):
    return Analyst(table).do(data.change_plan, lambda plan: plan.with_roles({name: role}))


def rare():
    return loans(300).assign(outcome=lambda t: np.where(t.debt > 40, t.outcome, "paid"))


CASES = {
    "classes": lambda: Analyst("iris", metric="manhattan").slide("k", 9),
    "tuned": lambda: Analyst(loans(), THRESHOLDS).click("search", "start").slide("threshold", 0.3),
    "adjusted": corrected_with_new_rows,
    "doubt": lambda: Analyst(MARKET),
    "text": lambda: Analyst(TABLES["mixed"]),
    "time": lambda: with_role(daily(), "date", "time"),
    "group": lambda: with_role(loans().assign(client=np.arange(150) // 5), "client", "group"),
    "rare": lambda: Analyst(rare()),
    "drawn": lambda: Analyst().do(data.choose, DRAWN),
}
EXPLAINED = {
    "classes": "Manhattan distance",
    "tuned": "share of the vote of at least 0.300",
    "adjusted": "is adjusted for how it differs",
    "doubt": "Without “today”, accuracy is",
    "text": "KNN predicts “label”",
    "time": "each fold was predicted from the rows before it",
    "group": "All the rows of a group stayed in one fold",
    "rare": "ROC AUC is the chance",
    "drawn": "from the drawn points",
}


@pytest.mark.parametrize("case", CASES)
def test_a_report_has_the_screens_sentences_and_numbers(case):
    analyst = CASES[case]().open("Score").click("test", "test")
    report = Report(analyst)  # before the screen has scored the rivals
    assert EXPLAINED[case] in report.said
    done = list(sentences(analyst.nodes("defaults", "li")[:-1]))  # the last is on the model
    shown = [*sentences(analyst.part("lead", "content")), *done]
    for sentence in [*shown, *sentences(analyst.part("cautions", "content"))]:
        assert sentence.removeprefix("The score may be too high. ") in report.said
    score, beside = re.search(
        r"k = \d+ (\S+?)on .*?; (.*?) This is", plain(analyst.words("test"))
    ).groups()
    assert f"is {score}; {beside}." in report.said
    if "confusion-matrix" in analyst.space.screen.elements:
        cells = [
            word for mark in analyst.marks("confusion-matrix", "text") for word in mark["words"]
        ]
        assert report.figure("confusion matrix")[-len(cells) :] == cells
    else:
        error = re.search(r"error is (\S+)\. ", analyst.words("errors-key"))[1]
        assert f"a prediction is {error} away" in report.said
    analyst.open(OTHER_MODELS)
    assert plain_text(analyst.nodes("comparison", "strong")) in report.said
    folds = analyst.numbers("other-models").iloc[:, :3].to_numpy()
    listed = [row[1:4] for row in report.rows if row[0].startswith("Fold ")]
    assert np.char.replace(listed, "−", "-").astype(float) == pytest.approx(folds, abs=5.01e-4)
    assert Report(analyst).source == report.source  # now from the screen's own rivals
    if len(analyst.space.loaded[analyst.space.state.table].dataset.y.unique()) == 2:
        assert plain_text(analyst.open(THRESHOLDS).nodes("threshold", "strong")) in report.said
        assert report.figure("ROC")


def test_the_confusion_matrix_is_scikit_learns():
    wine = builtin("wine")
    X, _, y, _ = train_test_split(wine.X, wine.y, test_size=0.3, random_state=0, stratify=wine.y)
    predicted = cross_val_predict(make_pipeline(StandardScaler(), KNeighborsClassifier(1)), X, y)
    counts = confusion_matrix(y, predicted)
    drawn = Report(Analyst(k=1)).figure("confusion matrix")
    assert drawn[drawn.index("Precision") + 1 : -6] == [str(n) for n in counts.ravel() if n]


def test_a_report_is_the_same_whatever_the_unscored_test_rows_hold():
    table, analyst = houses(), Analyst(houses())
    before = Report(analyst)
    analyst.do(lambda: setattr(analyst, "held", current_study().split.test))
    table.loc[analyst.held, "price"] = table["price"][analyst.held].to_numpy()[::-1] * 1.5
    other = Analyst(table)
    assert Report(other).source == before.source and "have not been scored" in before.said
    assert Report(other.click("test", "test")).said != Report(analyst.click("test", "test")).said


def test_a_test_score_goes_with_its_settings_and_a_second_look_is_declared():
    analyst = Analyst().click("test", "test").slide("k", 1)
    said = Report(analyst).said
    assert "test rows, which" not in said and "scored with other settings" in said
    said = Report(analyst.click("test", "test")).said
    assert "scored with 2 different settings" in said and "the test score is unbiased" not in said


def test_settings_that_were_chosen_on_the_scored_rows_are_declared():
    report = Report(Analyst(loans()).do(lambda: set_model(feature_weights={"income": 0.5})))
    assert "The score may be too high. The settings were chosen on the same rows" in report.said
    assert ["income", "A number", "Numbers.", "0", "0.50"] in report.rows


def test_new_rows_have_the_screens_predictions_and_intervals():
    analyst = corrected_with_new_rows()
    rows = Report(analyst).rows
    assert [row[:5] for row in analyst.table("predictions")] == [r[:5] for r in rows[-5:]]
    assert rows[-6][:2] == ["predicted price", "90% interval"]
    blank = houses().assign(price=lambda table: table.price.where(table.index > 1))
    assert "for the 2 rows with a missing “price”" in Report(Analyst(blank)).said


@pytest.mark.parametrize("has_ids", [True, False])
def test_predicted_rows_name_their_nearest_cases_and_the_columns_that_are_far(has_ids):
    table = houses().drop(columns=["zone"] if has_ids else ["zone", "house id"])
    new = b"area,age\n91.3,20.4\n,\n9000,20.4\n91.3,900\n9000,900\n"
    head, *lines = Report(Analyst(table, k=3).predict(new)).rows[-6:]
    X = table[["area", "age"]]
    nearest = (((X - [91.3, 20.4]) / X.std()) ** 2).sum(axis=1).nsmallest(3).index
    names = table["house id"][nearest] if has_ids else map(str, nearest + 1)
    assert head[-1] == f"Nearest neighbours, by {'house id' if has_ids else 'row'}"
    assert [line[-1] for line in lines[:2]] == [", ".join(names), ""]
    far = [line[0].partition("training data in ")[2] for line in lines]
    assert far == ["", "", "“area”", "“age”", "“area” and “age”"]


def test_a_threshold_is_not_credited_to_the_search_and_is_given_beside_predictions():
    analyst, new = Analyst(loans(), THRESHOLDS).click("search", "start"), b"debt,income\n30,50"
    assert "choose the threshold" not in Report(analyst).said
    assert "threshold" not in analyst.predict(new).words("predictions")
    said = Report(analyst.open(THRESHOLDS).slide("threshold", 0.3)).said
    assert "also did not choose the threshold" in said and "These settings were chosen" not in said
    said = analyst.open("Predict").words("predictions")
    assert "predicts “late” when that class has at least 30% of the vote" in said


@pytest.mark.parametrize("target", ["price", None])
def test_the_treatment_of_blanks_is_among_the_decisions(target):
    table = houses().assign(
        zone=lambda t: t.zone.mask(t.index < 7), age=lambda t: t.age.mask(t.index % 40 == 9)
    )
    analyst = Analyst(table).do(data.choose_target, target)
    for said in (analyst.words("defaults"), Report(analyst).said):
        assert "In “zone”, a missing value counts as the category “(blank)” (7 cells)." in said
        filled = r"3 missing values\.[^.]*median" if target else r"median[^.]*\(3 cells\)"
        assert len(re.findall(filled, said)) == 1


def test_a_lead_in_every_fold_may_not_count_and_the_page_and_report_say_so():
    assert not clearly_above([0.01, 0.2, 0.03, 0.13, 0.02], 0, test_to_train=0.25)
    analyst = Analyst("iris", OTHER_MODELS)
    for said in (analyst.words("other-models-key"), Report(analyst).said):
        assert "better in every fold without a significant" in said and "steady" not in said


def test_a_table_with_no_target_has_the_screens_outliers_and_similar_rows():
    analyst = Analyst(houses()).do(data.choose_target, None).slide("k", 3)
    rows = Report(analyst.click("similar-rows", {"row": 7})).rows
    assert rows[-20:][:8] == analyst.table("outliers")
    assert all(line in rows for line in analyst.table("similar-rows")[1:])


@pytest.mark.parametrize("target", ["class", "number", None])
def test_users_text_stays_text(target):
    odd = """<script>{{7*7}}</script><img src="x">'"""
    table = loans().set_axis([f"number{odd}", f"x{odd}", f"class{odd}"], axis=1)
    table[f"class{odd}"] = "<b>&" + table[f"class{odd}"] + odd
    analyst = Analyst().upload(table, f"{odd}.csv").do(data.choose_target, target and target + odd)
    report = Report(analyst.predict(table.head(2).to_csv().encode(), odd) if target else analyst)
    assert f"{odd}.csv" in report.said and any(row[0] == f"x{odd}" for row in report.rows)
    assert not {tag for tag, _ in report.tags} & {"script", "img", "b", "a", "iframe"}
    addresses = [more.get(key) for _, more in report.tags for key in ("src", "href") if key in more]
    assert addresses == ["data:,"] and not re.search(r"url\(|@import|https?:", report.source)
    if target == "class":
        assert report.figure("confusion matrix")[0].startswith("<b>&late")


def test_a_table_that_cannot_be_scored_has_no_report_but_can_be_saved():
    analyst = Analyst("x,kind / 1,a / 2,b")
    assert "There is no report" in analyst.said
    assert analyst.use("Save the project").replies.pop()["download"] == "table.knn"


def test_svg_puts_a_mark_where_its_axes_say():
    across, up = charts.k_axis() | {"range": [0, 2]}, charts.axis("", range=[-1, 3])
    chart = charts.chart([], across, up, margin={"l": 60, "r": 40, "t": 10, "b": 50})
    picture = svg.draw(chart, [marks.path([(1, -1), (10, 0), (100, 3)])], "", 260, 700)
    (inner,) = (node for node in picture["holds"] if node["tag"] == "svg")
    assert inner["holds"][0]["with"]["points"] == "60.0,210.0 360.0,160.0 660.0,10.0"


def test_a_report_defines_the_terms_that_it_uses_and_no_others():
    meaning = {term.name: plain(term.definition) for term in glossary.TERMS}
    classes = Report(Analyst(loans().rename(columns={"debt": "embedding"}))).said
    values = Report(Analyst("diabetes")).said
    assert meaning["confusion matrix"] in classes and meaning["confusion matrix"] not in values
    assert meaning["R²"] in values and meaning["R²"] not in classes
    assert meaning["embedding"] not in classes
