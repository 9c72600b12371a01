"""The script of Your data gives the Predict tab's answers, or says why it cannot."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from knn_core import Dataset, Model, predict_table, read_table
from knn_core.datasets.builtin import builtin
from knn_core.scoring.study import Study
from knn_core.table import Format
from pages.shared.export import bodies
from pages.shared.export.script import write
from tests.scripts import run

HEADER = "Größe;price;rate;level;region;shop;kind"
TITLES = f"Stock list\n{HEADER}\ncm;euros;of sales;text;text;text;text\n"


def first_file():
    random, lines = np.random.default_rng(0), []
    for row in range(80):
        size = "-9999" if row % 20 == 0 else f"{random.uniform(1, 9):.1f}".replace(".", ",")
        price = f"{random.integers(1, 4)}.{random.integers(100, 999)},50 €"
        words = (random.choice(one.split()) for one in ("low medium high", "EU NA AS", "Köln +x"))
        cells = [size, price, f"{random.integers(5, 95)}%", *words, random.choice([*"abc"])]
        lines.append(";".join(cells))
    return (TITLES + "\n".join(lines)).encode("cp1252")


def script_for(dataset, model):
    study = Study.of(dataset, 2)
    measure = "accuracy" if study.target.is_classes else "r2"
    return write("A test", dataset, study, model, bodies.evaluation(study, measure, model.k, None))


def predictor(dataset, model):
    """A check that the script's `predict_file` agrees with `predict_table` on a file."""
    predict_file = run(script_for(dataset, model))[1]["predict_file"]

    def check(path):
        found = predict_file(path)
        expected = predict_table(dataset, path, model).answers
        expected = expected.drop(columns="tied vote", errors="ignore")
        assert found.shape == expected.shape
        answered = expected.iloc[:, 0].notna().to_numpy()
        assert found.iloc[:, 0].notna().tolist() == answered.tolist()
        found, expected = found[answered], expected[answered]
        for (_, ours), (_, theirs) in zip(found.items(), expected.items(), strict=True):
            if theirs.dtype.kind == "f":
                assert np.allclose(ours, theirs, rtol=1e-9, atol=1e-12)
            else:
                assert list(map(str, ours)) == list(map(str, theirs))

    return check


def test_a_blank_category_is_predicted_as_itself_and_ticks_are_refused(tmp_path):
    roofs = ["tin", "tile", ""] * 20
    lines = [
        f"{row * 7 % 23 + 0.5},{roof},{roof or 'open'}{row % 2}" for row, roof in enumerate(roofs)
    ]
    (path := tmp_path / "new.csv").write_text("size,roof\n3,\n,\n4,tin\n")
    table = read_table("\n".join(["size,roof,kind", *lines]).encode())
    predictor(Dataset.from_table(table), Model())(path)
    ticked = Dataset.from_table(table.assign(lock=["x", None, None, "x"] * 15), "kind")
    with pytest.raises(ValueError, match=r"ticks, dates or durations in \['lock'\]"):
        predictor(ticked, Model())(path)


@pytest.fixture(scope="module")
def check_stock():
    dataset = Dataset.from_table(read_table(first_file()), "kind")
    assert list(dataset.X) == HEADER.split(";")[:-1] and dataset.missing_codes
    return predictor(dataset, Model(weights="distance", feature_weights={"shop": 2, "rate": 0.5}))


@pytest.mark.parametrize(
    "data",
    [
        first_file(),
        f"{HEADER}\r\n2,5;2.400 €;85%;HIGH;NA;köln;a\r\n\r\n-9999;(900);7 %;;SA;'+x;b".encode(
            "cp1252"
        ),
        "SHOP;größe;Price;rate;level;region\nKöln;<1;?;50;odd;EU\n;;;;;\n+x;900;1\n;;;;;\n".encode(),
        f"sep=;\n{HEADER}\n1;1.100;5%;low;AS;Köln\n{HEADER}\n2;1.200;6%;low;AS;Köln".encode(
            "utf-8-sig"
        ),
    ],
    ids=["the first", "spellings and codes", "gaps and another order", "two files joined"],
)
def test_a_file_saved_as_the_first_gets_the_same_answers(check_stock, tmp_path, data):
    (tmp_path / "new.csv").write_bytes(data)
    check_stock(tmp_path / "new.csv")


def workbook(*rows, merge=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (HEADER.split(";"), *rows):
        book.active.append(row)
    if merge:
        book.active.merge_cells(merge)
    book.save(file)
    return file.getvalue()


def test_a_workbook_has_fractions_for_percentages_and_merged_labels(check_stock, tmp_path):
    rows = [0, 2400.5, 0.85, "low", "NA", "Köln"], [2.5, 1200, 0.1, None, "EU", "+x"]
    (tmp_path / "new.xlsx").write_bytes(workbook(*rows, merge="D2:D3"))
    check_stock(tmp_path / "new.xlsx")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f"{HEADER}\n2.5;1200;5%;low;EU;+x", "'2.5' is not clearly a number"),
        (f"{HEADER}\n2;$1200;5%;low;EU;+x", r"In 'price', '\$1200'"),
        (f"{HEADER}\n2;1200;0,85;low;EU;+x", "50% or 0.5%"),
        (f"{HEADER}\nbig;1200;5%;low;EU;+x", "no numbers, only text like 'big'"),
        (f"{HEADER}\n2;1;200;5%;low;EU;+x;a", "more cells"),
        (f"{HEADER}\n2;1200;5%;low;EU;+x".replace(";", ","), "not saved as the first"),
        ("price;rate;level;region;shop\n1200;5%;low;EU;+x", r"lacks the columns \['Größe'\]"),
        (HEADER, "no rows"),
        ("", "no rows"),
        (HEADER.encode("utf-16"), "encoding, cp1252"),
        (b"PAR1", "Save it as CSV"),
        (workbook([2, "=1+1", 0.5, "low", "EU", "+x"]), "no stored value"),
        ("@relation stock\n@data\n1,2", "Save it as CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) and ";" not in value else "",
)
def test_a_file_that_would_take_a_guess_is_refused(check_stock, tmp_path, data, message):
    (tmp_path / "new").write_bytes(data if isinstance(data, bytes) else data.encode())
    with pytest.raises(ValueError, match=message):
        check_stock(tmp_path / "new")


@pytest.mark.parametrize("typical", [0.5, 400])
def test_percentages_of_any_size_are_refused_as_bare_fractions(tmp_path, typical):
    rates = np.linspace(0.5, 1.5, 40) * typical
    lines = [f"{rate:.2f}%,{'ab'[row // 20]}" for row, rate in enumerate(rates)]
    dataset = Dataset.from_table(read_table("\n".join(["rate,class", *lines]).encode()))
    check, path = predictor(dataset, Model()), tmp_path / "new.csv"
    pd.DataFrame({"rate": rates}).to_csv(path, index=False)
    check(path)
    pd.DataFrame({"rate": rates / 100}).to_csv(path, index=False)
    with pytest.raises(ValueError, match="it had % signs"):
        check(path)


def test_the_command_line_names_the_file(tmp_path):
    wine, path = builtin("wine"), tmp_path / "new.csv"
    script = script_for(wine, Model(k=1))
    wine.X.iloc[[0, 177]].to_csv(path, index=False)
    assert [line.split()[1] for line in run(script, path)[0].splitlines()[-2:]] == [
        *wine.y[[0, 177]]
    ]
    with pytest.raises(SystemExit, match=r"Cannot predict absent\.csv.*No such file"):
        run(script, "absent.csv")


def test_new_rows_share_ties_and_obey_the_threshold_where_the_scores_were_plain(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": [-1, 1, *random.uniform(2, 99, 58)], "y": [*"ba", *"aab" * 19, "a"]})
    dataset, model = Dataset.from_table(table, "y"), Model(k=1, threshold=0.5)
    (tmp_path / "new.csv").write_text("x\n0\n\n1\n")
    assert script_for(dataset, model).is_plain
    assert predict_table(dataset, tmp_path / "new.csv", model).answers["share of b"][0] == 0.5
    predictor(dataset, model)(tmp_path / "new.csv")


def test_with_no_header_the_columns_are_taken_in_order(tmp_path):
    rows = np.random.default_rng(0).normal(size=(40, 3)).round(2)
    dataset = Dataset.from_table(
        read_table("\n".join("  ".join(map(str, r)) for r in rows).encode())
    )
    check = predictor(dataset, Model(k=3))
    for text in (" 0.5\t-1\n1 1\n", "0.5 -1 7\n"):
        (tmp_path / "new.txt").write_text(text)
        check(tmp_path / "new.txt")


@pytest.mark.parametrize(
    "new",
    [
        *("birds_kg_new.csv", "cities_cp1250_new.csv", "houses_new.csv", "pay_new.csv"),
        *("percent_new.xlsx", "regions_new.csv", "survey_sorted_new.csv", "vehicles_new.csv"),
    ],
)
def test_the_awkward_pairs_of_files_get_the_same_answers(shared_data, new):
    first = Path(new.replace("_new", "").replace("_kg", "_grams")).with_suffix(".csv")
    format = Format(encoding="cp1250") if "cp1250" in new else None
    dataset = Dataset.from_table(read_table(shared_data / "faults" / first, format))
    predictor(dataset, Model())(shared_data / "faults" / new)


@pytest.mark.slow
def test_each_real_file_is_predicted_from_itself(shared_data):
    endings = (".csv", ".txt", ".data", ".xlsx")
    files = [
        one for one in shared_data.rglob("*") if one.suffix in endings and "_new" not in one.name
    ]
    assert len(files) > 30
    for file in sorted(files):
        if file.name not in ("zero_formulas.xlsx", "backslashes.xlsx"):  # a script reads neither
            dataset = Dataset.from_table(read_table(file))
            if not dataset.conversions:  # which a script refuses
                predictor(dataset, Model())(file)
