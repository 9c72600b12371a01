import doctest
import re
import shlex

import pytest

from knn_explorer.cli import parser
from tests.driver import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    found = {page.name: pattern.findall(page.read_text(encoding="utf-8")) for page in PAGES}
    return [pytest.param("\n".join(code), id=name) for name, code in found.items() if code]


@pytest.mark.parametrize("session", blocks("pycon"))
def test_an_example_session_prints_what_the_docs_say(session):
    examples = doctest.DocTestParser().get_doctest(session, {}, "docs", None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("program", blocks("python"))
def test_an_example_program_runs(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(program, {})


def test_the_commands_options_are_those_in_the_docs():
    text = (ROOT / "docs" / "classroom.md").read_text(encoding="utf-8")
    for example in re.findall(r"^knn-explorer (.*)", text, re.MULTILINE):
        parser().parse_args(shlex.split(example))
    assert set(re.findall(r"--[a-z][a-z-]+", text)) == set(
        re.findall(r"--[a-z][a-z-]+", parser().format_help())
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
