"""Set up what is needed in `.venv`, then start the app or run its checks.

python3 run.py [FILE] [OPTIONS]     start the app; the options are knn-explorer's
python3 run.py test [OPTIONS]       run the tests; the options are pytest's
python3 run.py test quick [OPTIONS] the same, without the browser tests and those marked slow
python3 run.py lint                 run ruff, mypy, ESLint and Prettier; this needs Node.js
python3 run.py bench [NAMES]        run the benchmarks
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = str(HOME / ("Scripts/python.exe" if WINDOWS else "bin/python"))
PROJECT = HOME / "project-folder"  # where the project lay when it was installed


def call(*command: str, quiet: bool = False) -> None:
    """Run a command, and stop if it fails. Only then are a quiet one's warnings shown."""
    result = subprocess.run(command, cwd=ROOT, stderr=subprocess.PIPE if quiet else None)
    if result.returncode:
        sys.stderr.buffer.write(result.stderr or b"")
        sys.exit(result.returncode)


def venv_is_usable() -> bool:
    """Whether `.venv` runs, has pip, and was made by this Python for this folder."""
    if PROJECT.exists() and PROJECT.read_bytes() != bytes(ROOT):
        return False
    check = "import pip, sys; sys.exit(sys.version != sys.argv[1])"
    try:
        result = subprocess.run([PYTHON, "-I", "-c", check, sys.version], capture_output=True)
    except OSError:
        return False
    return result.returncode == 0


def make_venv() -> None:
    if HOME.exists():
        print("Rebuilding .venv: it is broken, or was made by another Python or in another folder.")
        try:
            shutil.rmtree(HOME)  # unlike venv's own `clear`, this never empties a link's target
        except OSError as error:
            sys.exit(f"Could not remove {HOME} ({error}). Delete it, then try again.")
    venv.create(HOME, with_pip=True, symlinks=not WINDOWS)


def install(extra: str) -> None:
    """Install the project, unless that has been done since its dependencies last changed."""
    if not venv_is_usable():
        make_venv()
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    stamp = HOME / f"installed-{extra}-{hashlib.sha256(lists).hexdigest()[:12]}"
    if not stamp.exists():
        print("Installing into .venv. Only the first run needs this.", flush=True)
        # An older wheel is better than a newer release that needs a compiler.
        options = ("--quiet", "--disable-pip-version-check", "--prefer-binary")
        project = f".[{extra}]" if extra else "."
        call(PYTHON, "-m", "pip", "install", *options, "-e", project, quiet=True)
        PROJECT.write_bytes(bytes(ROOT))
        stamp.touch()


def install_chromium() -> None:
    if any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        return
    # Root on Debian is a container or CI, which lacks the libraries of Playwright's own build.
    release = Path("/etc/os-release")
    if release.exists() and "\nID=debian" in release.read_text() and os.geteuid() == 0:
        call("apt-get", "update", "-qq")
        call("apt-get", "install", "-qq", "--yes", "chromium")
    else:
        call(PYTHON, "-m", "playwright", "install", "chromium")


def lint() -> None:
    call(PYTHON, "-m", "ruff", "check")
    call(PYTHON, "-m", "ruff", "format", "--check")
    call(PYTHON, "-m", "mypy")
    if not (npm := shutil.which("npm")):
        sys.exit("The JavaScript was not checked: that needs Node.js, and npm was not found.")
    call(npm, "run", "lint")


def start(words: list[str]) -> None:
    command = [PYTHON, "-m", "knn_explorer", *words]
    if not WINDOWS:
        os.execv(PYTHON, command)
    # On Windows exec leaves the console behind. Ctrl+C reaches the app too, so wait for it to
    # stop. The app would inherit SIG_IGN, but does not inherit a handler.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def main(words: list[str]) -> None:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 (this file runs before anything is installed)
        sys.exit("KNN Explorer needs Python 3.11 or later.")
    task = words[0] if words and words[0] in ("test", "lint", "bench") else ""
    install(task)
    if task == "lint":
        lint()
    elif words[:2] == ["test", "quick"]:
        call(PYTHON, "-m", "pytest", "--ignore=tests/browser", "-m", "not slow", *words[2:])
    elif task:
        install_chromium()
        call(PYTHON, "-m", "pytest" if task == "test" else "benchmarks", *words[1:])
    else:
        start(words)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)  # as shells report Ctrl+C
