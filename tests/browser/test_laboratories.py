import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import driver, peers
from tests.browser.gestures import choose, finish, open_tab
from tests.browser.your_data import download, send

PAGES = ["scaling", "choosing-k", "dimensions"]


@pytest.fixture
def lab(visit):
    def open_lab(path, **options):
        page = visit(path, **options)
        finish(page)
        return page

    return open_lab


def chart(page, name):
    return page.locator(f".st-key-chart-{name} .js-plotly-plot")


def finding(page):
    return page.get_by_role("heading", level=3).first


@pytest.mark.parametrize("path", ["scaling", "choosing-k"])
def test_one_click_shows_the_classic_wine_experiment_and_no_test_score_before(lab, path):
    page = lab(path)
    assert not re.search(r"0\.722|0\.963|0\.981", page.get_by_test_id("stMain").inner_text())
    choose(page, "Data", "Diabetes")
    expect(finding(page)).to_contain_text("diabetes")
    page.get_by_role("button", name="Classic wine experiment").click()
    panel = page.locator(".st-key-classic-wine")
    expect(panel).to_contain_text(re.compile(r"0\.722 on raw .* 0\.963 .* k = 25, .* 0\.981"))
    expect(panel.get_by_role("cell")).to_have_text(
        ["0.920", "0.928", "0.944", "0.944", "0.952", "0.944", "0.976", "0.944"]
    )


def test_a_click_on_one_plot_moves_the_query_on_both(lab):
    page = lab("scaling")
    chart(page, "neighbours-raw").scroll_into_view_if_needed()
    stars = "plot => plot._fullData.at(-1).x[0]"
    before = chart(page, "neighbours-standard").evaluate(stars)
    spot = chart(page, "neighbours-raw").locator(".scatterlayer .point").nth(2).bounding_box()
    page.mouse.move(spot["x"] + 3, spot["y"] + 3, steps=3)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.click(spot["x"] + 3, spot["y"] + 3)
    finish(page)
    raw, scaled = (
        chart(page, f"neighbours-{name}").evaluate(stars) for name in ("raw", "standard")
    )
    assert raw == scaled != before


def test_a_change_of_units_moves_the_raw_map_alone(lab):
    page = lab("scaling")
    open_tab(page, "Change the units")
    for _ in range(8):  # as fast as a held key, and no plot may go missing
        page.get_by_role("slider").press("ArrowRight", delay=30)
    expect(page.get_by_text("multiplied by 100,000")).to_contain_text(
        re.compile(r"[1-9]\d% of the raw map and on 0% of the scaled one")
    )
    finish(page)
    for name in ("raw", "standard"):
        expect(chart(page, f"units-{name}")).to_contain_text("100k")


def test_a_committed_k_is_tested_and_follows_the_visitor(lab):
    page = lab("choosing-k")
    choose(page, "Values of k", "Odd only")
    choose(page, "Compare with", "Manhattan distance")
    page.keyboard.press("Escape")
    expect(chart(page, "score-by-k")).to_contain_text("Manhattan distance: 0.9")
    best = re.search(r"k = (\d+)", finding(page).inner_text())[1]
    assert int(best) % 2
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    page.get_by_role("button", name=f"Use k = {best} and score the test rows").click()
    expect(page.get_by_test_id("stMetric")).to_contain_text(f"Test accuracy at k = {best}")
    open_tab(page, "Why not choose by test score?")
    expect(page.get_by_text("Over 50 splits")).to_contain_text("Peeking flatters by 0.0")
    driver.go_to(page, "Scaling")
    expect(finding(page)).to_contain_text(f"at k = {best} ")


def test_regression_on_one_feature_is_a_step_curve(lab):
    page = lab("choosing-k")
    choose(page, "Data", "Diabetes")
    page.get_by_text("One feature, as a step curve").click()
    expect(chart(page, "steps-2")).to_contain_text("progression")
    assert chart(page, "steps-2").evaluate("plot => plot.data[1].line.shape") == "hv"


def test_the_dimensions_slider_answers_while_it_is_held(lab):
    page = lab("dimensions")
    expect(finding(page)).to_contain_text("500 columns of noise take accuracy from 0.944 to 0.")
    expect(chart(page, "score-by-noise")).to_contain_text("Feature selection")
    figure, slider = page.get_by_test_id("concentration"), page.get_by_role("slider")
    expect(figure).to_contain_text("span 0.63 of every axis; to hold 10%, 0.79")
    slider.scroll_into_view_if_needed()
    box, peaks = slider.bounding_box(), []
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    for x, dimensions in ((box["x"], "1"), (box["x"] + box["width"], "1000")):
        page.mouse.move(x, box["y"] + box["height"] / 2, steps=3)
        expect(figure).to_have_attribute("data-dimensions", dimensions)
        histogram = figure.locator(".js-plotly-plot").first
        peaks.append(histogram.evaluate("plot => Math.max(...plot.data[0].y)"))
    page.mouse.up()
    assert peaks[0] < 0.05 and peaks[1] > 0.5


def test_a_figure_saves_as_an_image_and_as_numbers(lab):
    page = lab("choosing-k")
    image = download(page, chart(page, "score-by-k").locator(".modebar-btn"))
    assert image.startswith(b"\x89PNG")
    saved = download(page, page.locator(".st-key-download-score-by-k button"))
    numbers = pd.read_csv(io.BytesIO(saved), index_col="k")
    assert numbers.loc[25, "Cross-validated"] == pytest.approx(0.976)
    assert numbers.loc[1, "Training"] == 1


def test_an_upload_keeps_its_words_and_its_exported_script_prints_its_scores(lab, tmp_path):
    X, y = peers.mixed_table()
    X = X.rename(columns={"a": "<b>x</b>", "b": "$5 to $10", "c": "*a*", "d": "=1+1"})
    labels = pd.Series(y).map({"low": "<=50K", "mid": ">50K", "high": "%{x}"})
    page = lab("data")
    send(page, "odd.csv", X.assign(label=labels).to_csv(index=False).encode())
    driver.go_to(page, "Scaling")
    finish(page)
    expect(finding(page)).to_contain_text("Unscaled, $5 to $10 makes up")
    for word in ("<b>x</b>", "$5 to $10", "*a*", "=1+1"):
        expect(chart(page, "share-of-distance")).to_contain_text(word)
    for word in ("<=50K", ">50K", "%{x}"):
        expect(chart(page, "neighbours-raw").locator(".legend")).to_contain_text(word)

    page.get_by_text("Export code").click()
    for name, button in (("script.py", "Script"), ("knn_data.csv", "Cleaned data, with folds")):
        saved = download(page, page.get_by_role("button", name=button, exact=True))
        (tmp_path / name).write_bytes(saved)
    printed = subprocess.check_output([sys.executable, "-W", "error", "script.py"], cwd=tmp_path)
    shown = page.get_by_test_id("stMetricValue").all_inner_texts()
    assert re.findall(r"accuracy (\S+)", printed.decode()) == shown


def test_a_long_experiment_fills_in_and_can_be_left(lab):
    page = lab("dimensions")
    choose(page, "Data", "Digits")
    expect(finding(page)).to_contain_text("On digits")
    expect(page.get_by_text("A sample of 1,000 of the 1,257 training rows")).to_be_visible()
    expect(page.get_by_test_id("stProgress")).to_be_visible()
    driver.go_to(page, "Scaling")
    expect(finding(page)).to_contain_text("Scaling does not help on digits")
    finish(page)


@pytest.mark.parametrize("path", PAGES)
def test_nothing_spills_off_a_phone(lab, path):
    page = lab(path, viewport=driver.PHONE, color_scheme="dark")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
    widths = page.locator(".js-plotly-plot").evaluate_all(
        "all => all.map(p => p._fullLayout.width)"
    )
    assert np.all((np.array(widths) > 280) & (np.array(widths) < 390)) and widths
