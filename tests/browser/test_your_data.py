"""The "Your data" page in a real browser."""

import csv
import io
import json
import re
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from knn_core.table import read_table
from tests import driver
from tests.browser.gestures import choose, finish, open_tab, set_number
from tests.browser.your_data import download, headline, send

AWKWARD = ["<b>x</b>", "*a*", "$5 to $10", "=1+1", "Größe", ">50K", "<=50K", "![](x)", "%{x}"]


def awkward_table(classes=AWKWARD, rows=270):
    random, kind = np.random.default_rng(0), np.arange(rows) % len(classes)
    table = pd.DataFrame(
        {
            "<b>x</b>": kind % 3 + random.normal(size=rows) / 3,
            "*a*": kind // 3 + random.normal(size=rows) / 3,
            "$5 to $10": random.choice(AWKWARD[:3], rows),
            'it\'s "Größe"': random.normal(size=rows),
            "=1+1": np.array(classes)[kind],
        }
    )
    table.iloc[5::40, 0] = None
    return table


def as_csv(table):
    return table.to_csv(index=False).encode()


def tab(page, name):
    open_tab(page, name)
    finish(page)


def chart(page, name):
    return page.locator(f".st-key-chart-{name} .js-plotly-plot")


def test_every_real_file_goes_by_upload_to_a_score(visit, shared_data):
    page = visit("data")
    for name, expected in json.loads((shared_data / "expected.json").read_bytes()).items():
        send(page, name, (shared_data / name).read_bytes())
        target = expected["target"]
        target = f"column {target + 1}" if isinstance(target, int) else target
        if not expected["target_is_guessed"] and f"“{target}”" not in headline(page).inner_text():
            choose(page, "Target", target)
        expect(headline(page)).to_contain_text(f"predicts “{target}”")
        expect(headline(page)).to_contain_text(re.compile(r"(accuracy|R²) of -?\d\.\d{3}"))
        expect(page.get_by_role("combobox", name="Data")).to_have_value(name)
        expect(page.get_by_text(f"{expected['rows']:,} rows of")).to_contain_text(
            f"{expected['missing_cells']} missing cells"
        )


def test_the_upload_and_the_settings_follow_one_visitor_and_no_other(visit):
    page = visit("data")
    send(page, "mine.csv", as_csv(awkward_table()))
    set_number(page, "k", 9)
    expect(headline(page)).to_contain_text("With k = 9,")
    before = headline(page).inner_text()
    driver.go_to(page, "Scaling")
    expect(page.get_by_role("combobox", name="Data")).to_have_value("mine.csv")
    driver.go_to(page, "Your data")
    expect(headline(page)).to_have_text(before)

    other = visit("data")
    expect(headline(other)).to_contain_text("With k = 5, KNN predicts “cultivar”")
    other.get_by_role("combobox", name="Data").click()
    expect(other.get_by_role("option")).to_have_count(6)

    send(page, "mine.csv", as_csv(awkward_table(rows=90)))
    expect(page.get_by_text("90 rows of 5 columns")).to_be_visible()
    send(page, "photo.csv", b"\x89PNG" + bytes(500))
    expect(page.get_by_text("Could not use photo.csv")).to_be_visible()
    expect(page.get_by_text("90 rows of 5 columns")).to_be_visible()


def test_labels_and_names_appear_as_typed(visit):
    page, table = visit("data"), awkward_table()
    send(page, "*odd* [name](x).csv", as_csv(table))
    expect(headline(page)).to_contain_text("predicts “=1+1”")
    expect(chart(page, "confusion-matrix").locator("g.ytick")).to_have_text(sorted(AWKWARD))

    tab(page, "Neighbours")
    view = chart(page, "view")
    expect(view.locator(".legendtext")).to_have_text(sorted(AWKWARD))
    assert {view.locator(f".{axis}title").text_content() for axis in "xy"} == {"<b>x</b>", "*a*"}
    assert set(chart(page, "share-of-distance").locator("g.ytick").all_text_contents()) == set(
        table.columns[:4]
    )
    view.scroll_into_view_if_needed()
    for trace, label in enumerate(sorted(AWKWARD)):
        hover = "(plot, n) => Plotly.Fx.hover(plot, [{curveNumber: n, pointNumber: 0}])"
        view.evaluate(hover, trace)
        expect(view.locator(".hovertext")).to_have_text(
            re.compile(rf"^Row \d+: {re.escape(label)}$")
        )

    page.get_by_text("A new row").click()
    for name in table.columns[:4]:
        expect(page.get_by_test_id("stWidgetLabel").get_by_text(name, exact=True)).to_be_visible()
    tab(page, "Columns")
    for name in table.columns[:4]:
        expect(page.get_by_test_id("stWidgetLabel").get_by_text(name, exact=True)).to_be_visible()


def test_thirty_classes_differ_by_colour_and_shape(visit):
    page = visit("data")
    send(page, "many.csv", as_csv(awkward_table([f"kind {n}" for n in range(30)], 600)))
    tab(page, "Neighbours")
    keys = chart(page, "view").locator(".legendpoints path")
    expect(keys).to_have_count(30)
    looks = keys.evaluate_all("keys => keys.map(key => key.getAttribute('d') + key.style.fill)")
    assert len(set(looks)) == 30


def test_a_row_is_chosen_by_a_click_or_typed(visit):
    page = visit("data")
    choose(page, "Data", "Iris")
    tab(page, "Neighbours")
    view = chart(page, "view")
    view.scroll_into_view_if_needed()
    number, place = view.evaluate(
        """plot => { const {x, customdata} = plot._fullData[2], place = x.indexOf(Math.max(...x));
                     return [customdata[place], place]; }"""
    )
    dot = view.locator(".scatterlayer .trace").nth(2).locator(".point").nth(place).bounding_box()
    page.mouse.click(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2, delay=100)
    expect(page.get_by_text(f"The prediction for row {number} is virginica")).to_be_visible()

    page.get_by_text("Choose a row from the table").click()
    finish(page)
    page.get_by_test_id("stDataFrame").last.click(position={"x": 200, "y": 50})
    expect(page.get_by_text(re.compile(r"The prediction for row \d is setosa"))).to_be_visible()

    page.get_by_text("A new row").click()
    for name, value in (
        ("petal length (cm)", 4.2),
        ("petal width (cm)", 1.3),
        ("sepal width (cm)", 2.7),
    ):
        field = page.get_by_test_id("stNumberInput").filter(has_text=name).locator("input")
        field.fill(str(value))
        field.press("Enter")
        finish(page)
    expect(page.get_by_text("The prediction for the new row is versicolor")).to_be_visible()
    expect(page.get_by_text("The model uses all 4 features")).to_be_visible()


def test_digits_have_pictures_and_figures_save(visit):
    page = visit("data")
    choose(page, "Data", "Digits")
    tab(page, "Neighbours")
    pictures = chart(page, "pictures")
    expect(pictures.locator(".textpoint")).to_have_count(6)
    assert download(page, pictures.locator(".modebar-btn")).startswith(b"\x89PNG")
    numbers = download(page, page.locator(".st-key-download-pictures button"))
    assert read_table(numbers).shape == (6, 65)


def test_predictions_download_as_text_that_reads_back(visit):
    page, table = visit("data"), awkward_table()
    send(page, "first.csv", as_csv(table))
    set_number(page, "k", 1)
    tab(page, "Predict")
    send(page, "second.csv", as_csv(table.iloc[:30, 3::-1]), uploader=1)
    saved = download(page, page.get_by_role("button", name="Download the predictions"))
    cells = [cell for row in csv.reader(io.StringIO(saved.decode("utf-8-sig"))) for cell in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "+", "@")) for cell in cells)
    back = read_table(saved)
    assert list(back["predicted =1+1"]) == list(table["=1+1"][:30])
    assert list(back["share of =1+1"]) == list(table["=1+1"][:30] == "=1+1")


def test_the_drawn_points_are_data_and_their_download_reads_back(visit):
    page = visit("data")
    choose(page, "Data", "Drawn points")
    expect(headline(page)).to_contain_text("predicts “class”")
    score = headline(page).inner_text()
    tab(page, "Table")
    send(page, "points.csv", download(page, page.get_by_role("button", name="Download the table")))
    expect(page.get_by_role("combobox", name="Data")).to_have_value("points.csv")
    expect(headline(page)).to_have_text(score)


def test_a_sheet_can_be_chosen(visit):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, count in (("small", 10), ("large", 40)):
        sheet = book.create_sheet(name)
        for row in [("x", f"{name} kind"), *((n * 1.5, "ab"[n % 3 > 0]) for n in range(count))]:
            sheet.append(row)
    book.save(file)
    page = visit("data")
    send(page, "book.xlsx", file.getvalue())
    expect(headline(page)).to_contain_text("“large kind”")
    tab(page, "Table")
    choose(page, "Sheet", "small")
    expect(headline(page)).to_contain_text("“small kind”")


@pytest.mark.parametrize("target", ["=1+1", "*a*"])
def test_the_exported_script_prints_the_pages_numbers(visit, tmp_path, target):
    page = visit("data")
    send(page, "odd.csv", as_csv(awkward_table()))
    if target != "=1+1":
        choose(page, "Target", target)
    expect(headline(page)).to_contain_text(f"“{target}”")
    page.get_by_role("button", name="Score the test rows").click()
    expect(page.get_by_test_id("stMetricValue")).to_have_count(4)
    finish(page)
    page.get_by_text("Export code").click()
    script = download(page, page.get_by_role("button", name="Script", exact=True))
    (tmp_path / "script.py").write_bytes(script)
    name = re.search(rb'read_csv\(\s*"(.+?)"', script)[1].decode()
    (tmp_path / name).write_bytes(download(page, page.get_by_role("button", name="Cleaned data")))
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path).decode()
    validated, baseline, tested, _ = page.get_by_test_id("stMetricValue").all_inner_texts()
    assert {validated, baseline, tested} <= set(re.findall(r"-?\d\.\d{3}", printed))


def test_nothing_spills_off_a_phone(visit):
    page = visit("data", viewport=driver.PHONE, color_scheme="dark")
    send(page, "odd.csv", as_csv(awkward_table()))
    for name in ("Score", "Neighbours", "Columns", "Table", "Predict"):
        tab(page, name)
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390, name
