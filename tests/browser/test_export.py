import json
import re
import subprocess
import sys

from playwright.sync_api import expect

from tests import driver
from tests.browser.gestures import element, finish
from tests.browser.your_data import send


def test_the_saved_files_print_the_raw_score_in_the_sliders_units(visit, shared_data, tmp_path):
    page = visit("data")
    send(page, "penguins.csv", (shared_data / "penguins.csv").read_bytes())
    driver.go_to(page, "Scaling")
    page.get_by_role("button", name="÷ 1,000").click()
    page.get_by_text("Which scaling method is best?").click()
    finish(page)
    expect(element(page, "scores")).to_contain_text(re.compile(r"(\d\.\d{3}±.*){4}", re.S))
    shown = re.findall(r"(?<!± )\b\d\.\d{3}", element(page, "scores").inner_text())
    page.get_by_text("Export code").click()
    expect(element(page, "prints-scaling")).to_contain_text("4 scores, each the same")
    for label in ("Script", "Notebook", "Cleaned data"):
        with page.expect_download() as saving:
            page.get_by_role("button", name=label).click()
        saving.value.save_as(tmp_path / saving.value.suggested_filename)
    (script,), (notebook,) = tmp_path.glob("*.py"), tmp_path.glob("*.ipynb")
    printed = subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True)
    assert re.findall(r"\d\.\d{3}", printed) == shown and len(shown) == 4
    assert json.loads(notebook.read_text())["nbformat"] == 4
