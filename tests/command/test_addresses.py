"""What the server says under each host name, and where it redirects. All go to 127.0.0.1."""

import http.client
import os
import re
import socket

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from knn_explorer.cli import parser
from pages.shared.server import addresses
from tests import driver


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "stderr"


@pytest.fixture(scope="module")
def server(log):
    command = [*driver.APP, "--prefix", "a/knn", "--allow-host", "school.test"]
    env = os.environ | {"STREAMLIT_SERVER_CORS_ALLOWED_ORIGINS": "https://public.test:8443"}
    with (
        log.open("w") as errors,
        driver.serve(command, prefix="a/knn/", stderr=errors, env=env) as running,
    ):
        yield running


def get(server, path, **headers):
    line = http.client.HTTPConnection("127.0.0.1", server.port)
    line.request("GET", path, headers=headers)
    response = line.getresponse()
    text = response.read().decode()
    line.close()
    return response, text


def opens_socket(server, origin):
    with socket.create_connection(("127.0.0.1", server.port)) as line:
        try:
            with connect(
                "ws://school.test/a/knn/_stcore/stream", sock=line, origin=origin, proxy=None
            ):
                return True
        except InvalidStatus:
            return False


@pytest.mark.parametrize("headers", [{}, {"Host": "school.test"}, {"X-Forwarded-Proto": "http"}])
@pytest.mark.parametrize(
    ("path", "target"),
    [("/a/knn", "/a/knn/"), ("/a/knn?b=%2F", "/a/knn/?b=%2F"), ("/a/knn/lesson/", "/a/knn/lesson")],
)
def test_a_redirect_names_only_a_path(server, headers, path, target):
    assert get(server, path, **headers)[0].headers["Location"] == target


def test_a_refused_name_is_explained_on_the_page_and_once_in_the_log(server, log):
    for port in range(8000, 8020):
        response, text = get(server, "/a/knn/", Host=f"other.test:{port}")
        assert response.status == 400 and "--allow-host other.test\n" in text
    assert log.read_text().count("--allow-host other.test ") == 1
    assert get(server, "/a/knn/_stcore/health", Host="other.test")[0].status == 200


@pytest.mark.parametrize("name", ["<b>x</b>", "a`b`$(c);'d'", "\x9b31m", "[", "x" * 5000], ids=len)
def test_a_refused_name_stays_short_plain_text(server, log, name):
    response, text = get(server, "/a/knn/", Host=name)
    assert response.status == 400 and response.headers.get_content_type() == "text/plain"
    assert re.fullmatch(r"[\w%/]{0,253}", text.rpartition("=")[2], re.ASCII)
    assert "Traceback" not in log.read_text()


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("https://school.test", True),
        ("https://public.test:8443", True),
        ("https://school.test:8443", False),
        ("http://[", False),
    ],
)
def test_a_page_is_told_beforehand_exactly_if_its_socket_would_be_refused(
    server, log, origin, allowed
):
    assert opens_socket(server, origin) == allowed
    assert (f"CORS_ALLOWED_ORIGINS={origin}\n" not in log.read_text()) == allowed
    headers = {"Host": "school.test", "Referer": origin + "/a/knn/lesson"}
    response, text = get(server, "/a/knn/_stcore/host-config", **headers)
    assert (response.status == 200) == allowed == ("Host $http_host;" not in text)


def test_a_link_from_another_site_opens(server):
    assert get(server, "/a/knn/", Referer="https://course.test/week1")[0].status == 200


def test_streamlit_run_says_what_to_set_and_that_works(tmp_path):
    command = driver.streamlit_run("app.py")
    with (tmp_path / "log").open("w") as errors, driver.serve(command, stderr=errors) as server:
        setting = get(server, "/", Host="laptop.test:8501")[1].splitlines()[-1]
    assert setting in (tmp_path / "log").read_text()
    with driver.serve(command, env=os.environ | dict([setting.split("=")])) as server:
        assert get(server, "/", Host="laptop.test:8501")[0].status == 200
        assert get(server, "/", Host="other.test")[0].status == 400


def test_many_names_cannot_flood_the_log_nor_silence_it_for_good(caplog, monkeypatch):
    monkeypatch.setattr(addresses.time, "monotonic", lambda: 0)
    log = addresses.RefusalLog()
    for number in range(1000):
        log.add(f"name {number}")
    assert len(caplog.messages) == 11 and "will not be logged" in caplog.messages[-1]
    monkeypatch.setattr(addresses.time, "monotonic", lambda: 3600)
    log.add("name 999")
    assert caplog.messages[11:] == ["name 999"]


@pytest.mark.parametrize("name", ["school.test", "*.school.test", "*", "192.0.2.1", "2001:db8::1"])
def test_the_command_takes_every_kind_of_host_name(name):
    assert parser().parse_args(["--allow-host", name]).allow_host == [name]
