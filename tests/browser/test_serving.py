"""The ways in which the app is installed, served and interrupted."""

import os
import socket
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import version

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests import driver
from tests.browser.gestures import element, finish
from tests.browser.your_data import send
from tests.playground_driver import Playground

PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index")


def works(page):
    playground = Playground(page)
    before = playground.points
    playground.page.mouse.click(*playground.plot.evaluate(CORNER))
    playground.shows(points=before + 1)
    playground.set_k(2)
    return playground


CORNER = "plot => [plot.getBoundingClientRect().x + 90, plot.getBoundingClientRect().y + 30]"


def installed(source, folder):
    """The command, in an environment of its own that borrows our dependencies but not our code."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths(vars={"base": folder, "platbase": folder})
    with open(os.path.join(paths["purelib"], "borrowed.pth"), "w") as file:
        file.write(sysconfig.get_path("purelib"))
    python = os.path.join(paths["scripts"], "python")
    subprocess.run([*PIP, "--python", python, "install", "-I", *OFFLINE, source], check=True)
    return os.path.join(paths["scripts"], "knn-explorer")


def test_the_wheel_serves_a_file_from_any_folder_with_progress_at_first(visit, tmp_path):
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, driver.ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    tops = {name.split("/")[0] for name in names if ".dist-info" not in name}
    assert tops == {"knn_core", "knn_explorer"} and "knn_core/py.typed" in names

    command = installed(wheel, tmp_path / "env")
    (tmp_path / "own.csv").write_text("mass,length,kind\n1.5,2.5,a\n2.5,9.5,b\n3.5,4.5,a\n")
    words = [command, "own.csv", "--no-browser", "--port", "{port}"]
    with driver.serve(words, cwd=tmp_path) as server:
        page = visit(server.url, wait=False)
        expect(page.get_by_text("Only the first start needs this")).to_be_visible()
        works(page).shows(points=4)
        expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)
        assert refused(server, host="elsewhere.test")


def test_an_install_from_a_git_url_serves_the_playground(visit, tmp_path):
    if not (driver.ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    command = installed(f"git+{driver.ROOT.as_uri()}", tmp_path / "env")
    with driver.serve([command, "--no-browser", "--port", "{port}"], cwd=tmp_path) as server:
        works(visit(server.url))


def test_under_a_path_prefix(visit):
    with driver.serve([*driver.APP, "--prefix", "school/knn"], prefix="school/knn/") as server:
        page = visit(server.url + "lesson")
        driver.go_to(page, "Playground")
        works(page).press("Share as a link")
        link = page.get_by_label("Link to this picture").input_value()
        assert link.startswith(server.url + "#")
        Playground(visit(link.replace("/#", "#"))).shows(points=101)


def test_with_streamlit_run(visit):
    with driver.serve(driver.streamlit_run("app.py")) as server:
        works(visit(server.url))


def test_a_restarted_server_loses_no_point_not_even_one_placed_meanwhile(visit):
    with driver.serve() as server:
        playground = works(visit(server.url))
    expect(playground.page.locator(".knn-notice[role=alert]")).to_contain_text("Reconnecting")
    playground.plot.press("Enter")
    playground.shows(dots=102, points=101)
    with driver.serve(port=server.port):
        playground.shows(points=102, k=2)


def test_after_a_restart_your_data_takes_the_next_upload(visit):
    rows = "".join(f"{n % 7}.5,{n % 5}.25,{'ab'[n % 2]}\n" for n in range(40))
    with driver.serve() as server:
        send(page := visit(server.url + "data"), "own.csv", f"x,y,kind\n{rows}".encode())
        expect(element(page, "lead")).to_contain_text("“kind”")
    with driver.serve(port=server.port):
        expect(page.get_by_text("Your file is gone")).to_be_visible()
        finish(page)
        send(page, "own.csv", f"x,y,label\n{rows}".encode())
        expect(element(page, "lead")).to_contain_text("“label”")


@pytest.mark.parametrize("closes", [True, False], ids=["closed", "gone silent"])
def test_edits_lost_with_a_connection_are_sent_again_and_count_once(visit, closes):
    page, lines, deaf = visit("lesson"), [], set()

    def relay(line):
        server = line.connect_to_server()
        line.on_message(lambda message: "up" in deaf or server.send(message))
        server.on_message(lambda message: "down" in deaf or line.send(message))
        lines.append(line)

    page.route_web_socket("**/knn/live/**", relay)
    page.goto(page.url.removesuffix("lesson"))
    playground = works(page)
    page.wait_for_timeout(2000)  # for the other maps, which would count as a sign of life
    for way in ("down", "up"):  # one edit arrives unacknowledged; the other never arrives
        deaf.add(way)
        playground.plot.press("Enter")
        page.wait_for_timeout(200)
    deaf.clear()
    if closes:
        lines[-1].close()
    playground.shows(points=103, dots=103)


def refused(server, host=None, origin=None):
    """Whether the server turns away a socket that reaches it under these names."""
    address = f"ws://{host or '127.0.0.1'}:{server.port}/_stcore/stream"
    with socket.create_connection(("127.0.0.1", server.port)) as line:
        try:
            with connect(address, sock=line, origin=origin, proxy=None):
                return False
        except InvalidStatus:
            return True


def test_only_the_apps_own_pages_may_connect(server):
    assert not refused(server, origin=server.url.rstrip("/"))
    assert refused(server, origin="http://localhost:1")
    assert refused(server, host="elsewhere.test")


def test_an_allowed_host_name_is_answered():
    with driver.serve([*driver.APP, "--allow-host", "knn.school.test"]) as server:
        assert not refused(server, host="knn.school.test")
        assert refused(server, host="elsewhere.test")


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["--help"], 0, "--host"),
        (["--version"], 0, f"knn-explorer {version('knn-explorer')}"),
        (["--port", "http"], 2, "not a port"),
        (["--allow-host", "school.example:8443"], 2, "no scheme or port"),
        (["absent.csv"], 2, "cannot use absent.csv"),
    ],
)
def test_the_command_line(words, status, said):
    command = [sys.executable, "-m", "knn_explorer", *words]
    result = subprocess.run(command, capture_output=True, text=True, cwd=driver.ROOT)
    assert result.returncode == status and said in result.stdout + result.stderr
    assert "Traceback" not in result.stderr
