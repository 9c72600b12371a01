"""A download is safe to open in a spreadsheet, and reads back as it was written."""

import pandas as pd
import pytest

from knn_core import Dataset, Model, predict_table, read_table
from knn_core.table import read_file
from pages.shared.export.downloads import safe_csv

FORMULAS = ["+5", "=1+1", "@home", "-", "-1+1", "-3.5*A1", "-e", "'=1", "'-3.5"]
NUMBERS = ["-3.5", "-3,5", "-7", "-.5", "-1.204,5", "-1e-3"]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_only_what_a_spreadsheet_would_run_is_guarded_and_all_reads_back(separator):
    table = pd.DataFrame({"=name": FORMULAS + NUMBERS, "kind": "word"})
    saved = safe_csv(table, separator)
    lines = saved.decode("utf-8-sig").replace('"', "").splitlines()
    written = [line.rsplit(separator, 1)[0] for line in lines]
    assert written == ["'=name", *(f"'{cell}" for cell in FORMULAS), *NUMBERS]
    assert read_table(saved).to_dict("list") == table.to_dict("list")


def test_predictions_follow_her_separator_and_decimal_mark_beside_her_own_cells():
    dataset = Dataset.from_table(read_table(b"x;y\n-3,5;1,5\n5,5;2,25\n9,5;7,75\n"), "y")
    found = predict_table(dataset, b"ref;x\n1.10;-3,50\n=1+1;+5\n", Model(k=1))
    saved = safe_csv(found.with_cells(), found.separator, found.decimal)
    assert saved.decode() == "\ufeffref;x;predicted y\r\n1.10;-3,50;1,5\r\n'=1+1;'+5;2,25\r\n"
    assert read_file(saved).cells["x"].tolist() == ["-3,50", "+5"]


def test_a_download_that_guarded_its_negative_numbers_reads_the_same():
    table = read_table("\ufeffx,label\r\n'-3.5,'-1\r\n2.5,'=a\r\n".encode())
    assert table.to_dict("list") == {"x": [-3.5, 2.5], "label": ["-1", "=a"]}
