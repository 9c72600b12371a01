"""Set up what is needed in `.venv`, then start the app or run its checks.

python3 run.py [FILE] [OPTIONS]     start the app; the options are knn-explorer's
python3 run.py test [OPTIONS]       run the tests; the options are pytest's
python3 run.py lint                 run ruff and mypy
python3 run.py bench [NAMES]        run the benchmarks
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = str(HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def call(*command: str) -> None:
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def install(extra: str) -> None:
    """Install the project, unless that has been done since its dependencies last changed."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    stamp = HOME / f"installed-{extra}-{hashlib.sha256(lists).hexdigest()[:12]}"
    if not stamp.exists():
        print("Installing into .venv. Only the first run needs this.", flush=True)
        if not Path(PYTHON).exists():
            venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
        call(PYTHON, "-m", "pip", "install", "--quiet", "-e", f".[{extra}]" if extra else ".")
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


def main(words: list[str]) -> None:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 (this file runs before anything is installed)
        sys.exit("KNN Explorer needs Python 3.11 or later.")
    task = words[0] if words and words[0] in ("test", "lint", "bench") else ""
    install(task)
    if task == "lint":
        call(PYTHON, "-m", "ruff", "check")
        call(PYTHON, "-m", "ruff", "format", "--check")
        call(PYTHON, "-m", "mypy")
    elif task:
        install_chromium()
        call(PYTHON, "-m", "pytest" if task == "test" else "benchmarks", *words[1:])
    elif os.name == "nt":  # there, exec leaves the console behind
        sys.exit(subprocess.call([PYTHON, "-m", "knn_explorer", *words]))
    else:
        os.execv(PYTHON, [PYTHON, "-m", "knn_explorer", *words])


if __name__ == "__main__":
    main(sys.argv[1:])
