from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import driver
from tests.browser.gestures import finish
from tests.browser.your_data import download, headline, send
from tests.pages.your_data.test_project import loans


def take(page, button):
    page.get_by_role("button", name="Save or open").click()
    saved = download(page, page.get_by_role("button", name=button))
    page.keyboard.press("Escape")
    return saved


def test_a_tuned_project_opens_on_another_server_and_its_report_works_offline(visit, tmp_path):
    with driver.serve() as first:
        page = visit(first.url + "data")
        send(page, "loans.csv", loans().to_csv(index=False).encode())
        page.get_by_role("button", name="Find the best model").click()
        expect(headline(page)).to_contain_text("With tuning repeated")
        finish(page)
        said, project = headline(page).inner_text(), take(page, "Save the project")
        page.close()

    page = visit("data")
    page.get_by_role("button", name="Save or open").click()
    expect(page.locator("input[type=file]")).to_have_count(2)
    send(page, "loans.knn", project, uploader=1)
    expect(headline(page)).to_have_text(said)
    expect(page.get_by_role("button", name="Save the project")).to_have_count(0)
    (path := tmp_path / "report.html").write_bytes(take(page, "Download the report"))
    page.get_by_role("button", name="Undo").click()
    expect(headline(page)).to_contain_text("cultivar")

    offline = page.context.browser.new_context(offline=True, viewport=driver.PHONE)
    report, asked = offline.new_page(), []
    report.on("request", lambda request: asked.append(request.url))
    report.goto(path.as_uri())
    expect(report.get_by_text(said)).to_be_visible()
    expect(report.get_by_role("img")).to_have_count(5)
    assert asked == [path.as_uri()] and not report.evaluate("document.scripts.length")
    assert report.evaluate("document.documentElement.scrollWidth") <= driver.PHONE["width"]
    faults = Axe().run(report).response["violations"]
    assert not [fault["id"] for fault in faults if fault["impact"] in ("serious", "critical")]
    offline.close()
