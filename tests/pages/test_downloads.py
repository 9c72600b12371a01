"""A download is safe to open in a spreadsheet, and reads back as it was written."""

import asyncio
import gc
import gzip
import threading
import weakref

import numpy as np
import pandas as pd
import pytest
from starlette.requests import Request

from knn_core import Dataset, Model, predict_table, read_table
from knn_core.table import read_file
from pages.shared.server import downloads
from pages.shared.session import visitors
from pages.shared.session.state import State
from pages.shared.session.workspace import Workspace
from tests.csv_files import safe_csv
from tests.pages.test_jobs import eventually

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
    assert [line.rpartition(";")[0] for line in saved.decode().split("\r\n")] == [
        "\ufeffref;x;predicted y;neighbour 1 row;neighbour 1 y",
        "1.10;-3,50;1,5;1;1,5",
        "'=1+1;'+5;2,25;2;2,25",
        "",
    ]
    assert read_file(saved).cells["x"].tolist() == ["-3,50", "+5"]


def test_a_download_that_guarded_its_negative_numbers_reads_the_same():
    table = read_table("\ufeffx,label\r\n'-3.5,'-1\r\n2.5,'=a\r\n".encode())
    assert table.to_dict("list") == {"x": [-3.5, 2.5], "label": ["-1", "=a"]}


def test_a_table_of_many_blocks_is_written_as_pandas_writes_it_whole():
    rows = np.arange(9000)
    table = pd.DataFrame({"n": rows / 8, "word": np.where(rows % 7, "a;b", None), "yes": rows > 5})
    table["when"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rows // 8999, "h")
    table["kind"] = pd.Categorical(table["word"])
    for some in (table, table.head(0)):
        whole = some.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
        assert safe_csv(some, ";", ",") == whole.encode("utf-8-sig")


def fetch(token, number):
    """The file, or the status with which it is refused."""

    async def ask():
        scope = {"type": "http", "query_string": f"number={number}".encode()}
        request = Request(scope | {"headers": [(b"x-knn-token", token.encode())]})
        if (response := await downloads.serve(visitors.find, request)).status_code != 200:
            return response.status_code
        return gzip.decompress(b"".join([block async for block in response.body_iterator]))

    return asyncio.run(ask())


def test_only_its_visitor_can_fetch_a_download_and_then_it_is_gone(monkeypatch):
    space, other, table = Workspace(), Workspace(), pd.DataFrame({"x": [1, 2]})
    monkeypatch.setattr(visitors, "find", {each.token: each for each in (space, other)}.get)
    with space.commanded():
        downloads.save_csv("own.csv", table)
    reporter, table = downloads.Reporter(space), weakref.ref(table)
    assert eventually(lambda: all(job.done for job in space.jobs.values()))
    (reply,) = reporter.update()
    assert reply["download"] == "own.csv" and reporter.update() == []
    assert fetch(other.token, reply["number"]) == fetch("", reply["number"]) == 404
    assert fetch(space.token, reply["number"]).decode("utf-8-sig") == "x\r\n1\r\n2\r\n"
    assert fetch(space.token, reply["number"]) == 404
    assert eventually(lambda: gc.collect() >= 0 and table() is None)


def test_each_announced_file_can_be_fetched_after_another_click_but_few_are_kept(monkeypatch):
    space, replies = Workspace(), []
    monkeypatch.setattr(visitors, "find", {space.token: space}.get)
    reporter = downloads.Reporter(space)
    for click in "abcde":
        with space.commanded():
            downloads.save_csv("own.csv", pd.DataFrame(columns=[click]))
        assert eventually(lambda: all(job.done for job in space.jobs.values()))
        replies += reporter.update()
    oldest, *files = (fetch(space.token, reply["number"]) for reply in replies)
    assert [file.decode("utf-8-sig").strip() for file in files] == [*"bcde"]
    assert oldest == 404 and not space.jobs


def test_a_download_goes_with_a_forgotten_file_and_she_is_told(monkeypatch):
    space, may_go_on = Workspace(), threading.Event()
    monkeypatch.setattr(downloads, "csv_blocks", lambda *_: [(b"x", float(may_go_on.wait(30)))])
    with space.commanded():
        downloads.save_csv("own.csv", pd.DataFrame())
    reporter = downloads.Reporter(space)
    assert reporter.update() == [] and reporter.preparing == {"own.csv": 0}
    space.start_again(State())
    may_go_on.set()
    assert "own.csv was stopped" in reporter.update()[0]["notice"]
    assert not reporter.preparing and not space.jobs
