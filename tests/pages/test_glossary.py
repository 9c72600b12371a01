import re

import pytest

from knn_core.datasets.builtin import builtin
from pages.shared import glossary
from pages.shared.figures import html
from pages.shared.widgets import prose, text
from tests.visitor import Visitor


def linked(markdown):
    return re.findall(r"\[([^][]+)\]\(#term-([\w-]+)\)", prose.with_definitions(markdown))


def test_no_two_terms_share_a_form_or_an_address():
    forms = [form.lower() for term in glossary.TERMS for form in (term.name, *term.other_forms)]
    assert len(set(forms)) == len(forms)
    assert len({term.address for term in glossary.TERMS}) == len(glossary.TERMS)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Folds, a fold and a folder.", [("Folds", "fold")]),
        ("**Training accuracy** is high.", [("Training accuracy", "training-accuracy")]),
        ("The “recall” column, `recall`, $recall$ and [recall](lesson).", []),
        (text.markdown("It is cross-validated."), [(r"cross\-validated", "cross-validation")]),
        ("The model has a mean score at each k.", []),
        (text.markdown("class_0 and five-fold"), []),
    ],
)
def test_the_first_use_of_a_term_in_prose_is_linked(markdown, expected):
    assert linked(markdown) == expected
    assert (
        re.sub(r"\[([^][]+)\]\(#term-[\w-]+\)", r"\1", prose.with_definitions(markdown)) == markdown
    )


def test_live_words_define_terms_but_not_in_names_buttons_or_tables():
    untouched = [html.literal("recall"), html.button("recall", sends=0), html.tag("td", "recall")]
    nodes = html.with_definitions([untouched, html.bold("Its recall is"), "recall"])
    term = html.tag("a", "recall", href="#term-recall")
    assert nodes == [*untouched, html.bold("Its ", term, " is"), "recall"]


def test_a_class_or_a_file_that_is_named_like_a_term_is_not_defined():
    table = builtin("iris").X.assign(label=["leaf", "root", "tie"] * 50)
    visitor = Visitor("scaling").upload(table, "fold.csv")
    contents = [each.parts.get("content") for each in visitor.space.screen.elements.values()]
    written = " ".join([each.text for each in contents if each])
    written += " ".join(each.value for each in visitor.app.markdown)
    assert "fold.csv" in visitor.said and "#term-feature" in written
    assert not re.search("#term-(leaf|tie|fold)", written)
