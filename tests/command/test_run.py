"""`run.py`, on a copy of it in a folder of its own, with pip's work left out."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
posix = pytest.mark.skipif(os.name == "nt", reason="needs links or process groups")


def load(folder):
    """The folder's `run.py`, which notes its commands in `calls` instead of running them."""
    spec = importlib.util.spec_from_file_location("run", folder / "run.py")
    run = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(run)
    run.calls = []
    run.really_call = run.call
    run.call = lambda *command, quiet=False: run.calls.append(command[1:])
    return run


def pip_of(home):
    return next(home.rglob("site-packages")) / "pip.py"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`run.py` after its first install."""

    def create(home, with_pip, symlinks):  # a real environment, but the real pip takes seconds
        venv.EnvBuilder(symlinks=symlinks).create(home)
        pip_of(home).touch()

    monkeypatch.setattr(venv, "create", create)
    folder = tmp_path / "Größe 1"
    folder.mkdir()
    for name in ("run.py", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, folder)
    run = load(folder)
    run.install("test")
    run.calls.clear()
    (run.HOME / "leftover").touch()
    return run


def test_a_sound_venv_is_left_alone_in_silence(run, capfd):
    run.install("test")
    assert (run.HOME / "leftover").exists() and not run.calls
    assert capfd.readouterr() == ("", "")


def test_a_quiet_command_is_heard_only_if_it_fails(run, capfd):
    warn = "import sys; print('no network', file=sys.stderr); sys.exit(int(sys.argv[1]))"
    run.really_call(sys.executable, "-c", warn, "0", quiet=True)
    assert capfd.readouterr() == ("", "")
    with pytest.raises(SystemExit, match="3"):
        run.really_call(sys.executable, "-c", warn, "3", quiet=True)
    assert "no network" in capfd.readouterr().err


def test_new_requirements_are_installed_without_a_rebuild(run):
    (run.ROOT / "requirements.txt").write_text("numpy")
    run.install("test")
    assert (run.HOME / "leftover").exists() and len(run.calls) == 1


@pytest.mark.parametrize("fault", ["another Python", "no Python", "no pip", "moved"])
def test_an_unusable_venv_is_rebuilt_once(run, fault):
    if fault == "another Python":
        pip_of(run.HOME).write_text("import sys; sys.version = '3.10.0'")
    elif fault == "no Python":
        os.remove(run.PYTHON)
    elif fault == "no pip":
        pip_of(run.HOME).unlink()
    else:
        run = load(run.ROOT.rename(run.ROOT.with_name("elsewhere")))
    run.install("test")
    run.install("test")
    assert not (run.HOME / "leftover").exists()
    assert [command[:3] for command in run.calls] == [("-m", "pip", "install")]


@posix
def test_a_venv_that_is_a_link_keeps_its_target(run, tmp_path):
    os.remove(run.PYTHON)
    target = run.HOME.rename(tmp_path / "target")
    run.HOME.symlink_to(target)
    with pytest.raises(SystemExit, match="Delete it"):
        run.install("test")
    assert (target / "leftover").exists()


def test_the_quick_tests_leave_out_the_browser_and_the_slow(run):
    for name, mark in (("quick", ""), ("slow", "@pytest.mark.slow"), ("browser", "")):
        path = run.ROOT / "tests" / name / "test_it.py"
        path.parent.mkdir(parents=True)
        path.write_text(f"import pytest\n{mark}\ndef test_{name}(): pass")
    run.install_chromium = lambda: pytest.fail("Chromium is not needed")
    run.main(["test", "quick", "--collect-only", "-q", "--strict-markers"])
    (words,) = run.calls
    listed = subprocess.check_output([sys.executable, *words], cwd=run.ROOT, text=True)
    assert [line for line in listed.splitlines() if "::" in line] == [
        "tests/quick/test_it.py::test_quick"
    ]


def test_lint_without_node_fails_and_says_why(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SystemExit, match=r"needs Node\.js"):
        run.lint()


SLOW_TO_STOP = """
import time
try:
    print("started", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    time.sleep(0.5)  # longer than subprocess waits before it kills
    print("stopped")
"""


@posix
def test_ctrl_c_as_on_windows_lets_the_app_stop_and_shows_no_traceback(run):
    (run.ROOT / "knn_explorer.py").write_text(SLOW_TO_STOP)
    script = """
import run, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
run.WINDOWS = True
run.start([])
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=run.ROOT, start_new_session=True, **pipes) as process:
        assert process.stdout.readline() == "started\n"
        os.killpg(process.pid, signal.SIGINT)  # a console sends it to both
        assert process.stdout.read() == "stopped\n"
    assert process.returncode == 0
