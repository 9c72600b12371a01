"""Running what a page exports, as a student would: in a folder that holds the saved files."""

import contextlib
import io
import json
import re
import tempfile
import warnings
from pathlib import Path
from unittest.mock import patch

from pages.shared.export import section
from pages.shared.session.settings import Setting


def run(code, files=(), arguments=()):
    """What a script, or a list of cells, prints."""
    names, out = {"__name__": "__main__"}, io.StringIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(out),
        patch("sys.argv", ["script.py", *arguments]),
        warnings.catch_warnings(action="ignore"),
    ):
        for name, content in dict(files).items():
            Path(name).write_bytes(content)
        for cell in [code] if isinstance(code, str) else code:
            exec(compile(cell, "exported", "exec"), names)
    return out.getvalue()


def run_both(program, files, new=None):
    """What the script prints, which the notebook must print too. `new` is a file to predict."""
    files = {**files, **({"new.csv": new} if new else {})}
    if program.in_file:
        files[f"{program.name}.json"] = program.settings.encode()
    printed = run(program.script, files, ["new.csv"] if new else [])
    cells = json.loads(program.notebook)["cells"]
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    # A kernel has arguments of its own.
    assert run(code, files, ["-f", "kernel.json"]) == printed
    return printed


def scores_in(printed):
    return dict(line.rsplit(": ", 1) for line in printed.splitlines())


def numbers_in(words):
    return re.findall(r"-?\d+\.\d{3}\b", words)


def opened(visitor, name, form):
    """The program that a page's section shows in this form."""
    shown, show = [], section._show_files

    def spy(own, program, *rest):
        shown.extend([program] if own == name else [])
        show(own, program, *rest)

    with patch.object(section, "_show_files", spy):
        with visitor.space.commanded():
            Setting(f"knn_{name}_form", "", linked=False).set(form)
        visitor.do(Setting(f"knn_{name}", False, linked=False).set, True)
    assert shown[-1].script.strip() in [block.value.strip() for block in visitor.app.code]
    return shown[-1]


def check_length(program, most):
    lines = program.script.splitlines()
    assert len(lines) <= most and max(map(len, lines)) <= 88, program.script


def plain(visitor, name, most=40):
    """The scores that the plain form prints, once they are held to what the page says of them."""
    program, files = opened(visitor, name, section.PLAIN), {}
    check_length(program, most)
    assert "knn_core" not in program.script + program.notebook
    if f"data-{name}" in visitor.space.screen.elements:
        files[program.values["csv"]] = visitor.click(f"data-{name}", "save").saved()
    scores, said = scores_in(run_both(program, files)), visitor.words(f"prints-{name}")
    promised = visitor.space.jobs[f"Running the script of {program.title.split(',')[0]}", False]
    assert promised.result().printed == scores
    for label in promised.result().differing:
        assert f"{label} {scores[label]} " in " ".join(said.split())
    return scores


def library(visitor, name, new=None):
    """What the form with `knn_core` prints, beside the visitor's own file."""
    program, source = opened(visitor, name, section.LIBRARY), visitor.space.state.analysis.source
    check_length(program, 15)
    files = {} if isinstance(source, str) else {source.name: source.data}
    if f"data-{name}" in visitor.space.screen.elements:
        files["drawn_points.csv"] = visitor.click(f"data-{name}", "save").saved()
    return run_both(program, files, new)
