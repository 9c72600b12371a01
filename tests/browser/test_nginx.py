"""The command and the nginx configuration of docs/classroom.md, as they are written there."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import driver
from tests.browser.gestures import element
from tests.browser.test_serving import works
from tests.browser.your_data import send
from tests.playground_driver import Playground

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = pytest.mark.skipif(
    not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl"
)

DOC = (driver.ROOT / "docs" / "classroom.md").read_text(encoding="utf-8")
COMMAND, SITE = re.search(
    r"## Behind a proxy.*?```sh\nknn-explorer (.*?)```.*?```nginx\n(.*?)```", DOC, re.DOTALL
).groups()

# In place of the system's nginx.conf, which includes conf.d. It only keeps nginx in one process
# and one folder.
MAIN = """
daemon off;
master_process off;
pid nginx.pid;
error_log nginx.log warn;
events {}
http {
    access_log access.log;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    include knn.conf;
}
"""

# The command, but saying so whenever Python makes a temporary file.
WATCHED = """
import sys, tempfile
from knn_explorer.cli import main
sys.addaudithook(
    lambda event, words: event == "open" and "uploads-on-disk" in str(words[0])
    and print("temporary file", file=sys.stderr, flush=True)
)
tempfile.tempdir = sys.argv.pop(1)
main()
"""


@pytest.fixture(scope="module")
def browser():
    """A Chromium for which the docs' host name, and a wrong one, are this machine."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    options = ["--host-resolver-rules=MAP *.example 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=next(found, None), args=options)
        yield running
        running.close()


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("app") / "stderr"


@pytest.fixture(scope="module")
def app(log, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("uploads-on-disk")
    command = [sys.executable, "-c", WATCHED, temporary, *shlex.split(COMMAND), "--port", "{port}"]
    with (
        log.open("w") as errors,
        driver.serve(command, prefix="tools/knn/", stderr=errors) as running,
    ):
        yield running


@contextmanager
def nginx(site, app, folder):
    """Serve `site` on a free port, and give its public address, without the last slash."""
    port = driver.free_port()
    for documented, local in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8501": f"127.0.0.1:{app.port}",
        "/etc/ssl/certs/school.example.pem": "certificate.pem",
        "/etc/ssl/private/school.example.key": "key.pem",
    }.items():
        assert site.count(documented) == 1
        site = site.replace(documented, local)
    (folder / "knn.conf").write_text(site)
    (folder / "nginx.conf").write_text(MAIN)
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=school.example"
    files = "-keyout key.pem -out certificate.pem"
    subprocess.run(["openssl", *request.split(), *files.split()], cwd=folder, check=True)
    process = subprocess.Popen([NGINX, "-p", folder, "-c", folder / "nginx.conf"])
    try:
        while True:
            assert process.poll() is None, "nginx did not start"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield f"https://school.example:{port}/tools/knn"
    finally:
        process.kill()
        process.wait()


def test_the_page_its_sockets_and_a_link_work_without_the_last_slash(visit, app, tmp_path):
    with nginx(SITE, app, tmp_path) as address:
        page = visit(address, ignore_https_errors=True)  # drawn through Streamlit's socket
        assert page.url == address + "/"
        works(page).press("Share as a link")  # edited through ours
        link = page.get_by_label("Link to this picture").input_value()
        assert link.startswith(address + "/#")
        Playground(visit(link.replace("/#", "#"), ignore_https_errors=True)).shows(points=101)
        page.close()
    assert "knn/live" not in (tmp_path / "access.log").read_text()


def test_an_upload_reaches_no_disk_in_nginx_or_in_the_app(visit, app, log, tmp_path):
    # By default nginx refuses more than 1 MB, and Starlette puts more than that in a file.
    rows = "".join(f"{n % 7}.5,{n % 5}.25,{'ab'[n % 2]},{'z' * 10_000}\n" for n in range(300))
    with nginx(SITE, app, tmp_path) as address:
        page = visit(address + "/data", ignore_https_errors=True)
        os.utime(tmp_path / "body", (0, 0))  # nginx unlinks a file at once, which leaves only this
        send(page, "own.csv", f"x,y,label,note\n{rows}".encode())
        expect(element(page, "lead")).to_contain_text("“label”")
    assert (tmp_path / "body").stat().st_mtime == 0
    assert "temporary file" not in (tmp_path / "nginx.log").read_text() + log.read_text()


def test_a_dropped_port_and_a_wrong_name_are_explained(visit, app, log, tmp_path):
    with nginx(SITE.replace("Host $http_host", "Host $host"), app, tmp_path) as address:
        for url, advice in (
            (address, "proxy_set_header Host $http_host;"),
            (address.replace("school", "other"), "--allow-host other.example"),
        ):
            page = visit(url, wait=False, ignore_https_errors=True)
            expect(page.get_by_text(advice)).to_be_visible()
            assert log.read_text().count(advice) == 1
