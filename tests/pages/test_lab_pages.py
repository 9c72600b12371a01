import numpy as np
import pandas as pd
import pytest
from tests.lab_pages import finish, open_page, said, turn_to

from tests import peers

TABS = {
    "scaling": {"scaling-tab": "Change the units"},
    "choosing_k": {"choosing-tab": "Why not choose by test score?"},
    "dimensions": {},
}
LEADS = {"scaling": "caling", "choosing_k": "chooses k = ", "dimensions": "columns of noise"}


def table(labels, **columns):
    random = np.random.default_rng(0)
    numbers = {name: random.normal(size=len(labels)).round(3) for name in ("u", "v")}
    return pd.DataFrame(numbers | columns | {"label": list(labels)})


def control(app, label):
    return next(each for each in (*app.selectbox, *app.number_input) if each.label == label)


@pytest.mark.parametrize("page", TABS)
@pytest.mark.parametrize(
    ("data", "words"),
    [
        pytest.param(table("aab"), "2 folds are used instead of 5", id="three rows"),
        pytest.param(table("aaaaabbbbbc"), "Too rare to test, with one training row: c", id="rare"),
        pytest.param(table("ab" * 6, v=7.0, w=0.0), "12 training rows", id="constant columns"),
        pytest.param(
            table("ab" * 6, u=list("pqrpqrpqqrrp"), v=list("xxxxyyyyzzzz")),
            "folds",
            id="categories",
        ),
    ],
)
def test_awkward_data_gives_a_result(page, data, words):
    app = open_page(page, data)
    assert LEADS[page] in app.subheader[0].value
    assert words in said(app)
    assert "nan" not in said(finish(app, **TABS[page])).lower().split()
    assert not app.warning


@pytest.mark.parametrize("page", TABS)
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        pytest.param(table("aaaaaa"), "only one class", id="one class"),
        pytest.param(table([0.5, 1.7, 2.2]), "at least 4", id="three values"),
        pytest.param(table("abab", u=1.0, v=2.0), "same features", id="every column constant"),
    ],
)
def test_data_that_cannot_be_scored_gives_a_plain_reason(page, data, reason):
    assert reason in said(open_page(page, data))


def test_the_scaling_page_names_the_feature_that_swamps_wine_and_admits_digits_gain_nothing():
    assert "from 0.734 to 0.944. Unscaled, proline makes up 99.8%" in said(open_page("scaling"))
    assert "Scaling does not help on digits" in said(open_page("scaling", "digits"))


def test_the_test_score_waits_for_a_commitment_which_then_holds_on_every_page():
    app = open_page("choosing_k", "diabetes", **{"which-ks": "Classic"})
    assert "chooses k = 9, with R² 0.487" in said(app)
    assert "0.276" not in said(app) and not app.metric
    app.button(key="commit").click()
    assert "Test R² at k = 9 0.276" in said(finish(app))
    assert control(turn_to(app, "scaling"), "k").value == 9


@pytest.mark.parametrize("change", [{"settings": {"metric": "manhattan"}}, {"builtin": "iris"}])
def test_other_settings_or_data_hide_the_test_score_again(change):
    app = open_page("choosing_k")
    app.button(key="commit").click()
    assert finish(app).metric
    assert not finish(app, **change).metric


def test_a_second_look_at_the_test_rows_brings_a_caution():
    app = open_page("choosing_k")
    for k, cautioned in ((3, False), (7, True)):
        control(app, "Your k").set_value(k)
        finish(app).button(key="commit").click()
        assert ("choosing by test score, which flatters" in said(finish(app))) == cautioned


def test_the_preset_undoes_every_other_setting():
    state = {"settings": {"metric": "cosine", "k": 2}, "folds": 3, "which-ks": "Odd only"}
    app = open_page("choosing_k", "iris", **state)
    next(button for button in app.button if "Classic" in button.label).click()
    assert "chooses k = 25, with accuracy 0.976" in said(finish(app))
    assert "0.722 on raw features and 0.963 standardised" in said(app)
    assert "0.722" not in said(finish(app, builtin="iris"))
    assert "0.722" not in said(finish(app, builtin="wine"))


def test_the_curve_stops_at_eight_for_ten_rows_and_says_why():
    assert "stops at k = 8, because" in said(open_page("choosing_k", table("aaaaabbbbb")))


def test_the_data_page_and_the_laboratories_agree():
    X, y = peers.mixed_table(rows=60)
    app = open_page("your_data", X.assign(label=y), settings={"k": 1})
    score = app.metric[0].value
    assert f"Standard {score}" in said(turn_to(app, "scaling"))
    assert f"accuracy {score}" in said(turn_to(app, "choosing_k"))
    assert f"accuracy from {score} to" in said(turn_to(app, "dimensions"))
