"""Every figure, in every tab and section, can be shown alone on a stage."""

import json
import re

import pytest

from pages.shared.classroom import previews
from pages.shared.classroom.viewer import Embedded
from pages.shared.figures import sharing
from pages.shared.session.navigation import PAGES
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls
from tests.viewers import Tab
from tests.visitor import Visitor

WITH_FIGURES = [page for page in PAGES if page != "playground"]  # which has its own tests
WITH_OWN_DATA = ("lesson", "images")
VISITS = [
    *((page, "wine") for page in WITH_FIGURES),
    *((page, "diabetes") for page in WITH_FIGURES if page not in WITH_OWN_DATA),
    ("your_data", "breast cancer"),  # two classes, and so a threshold
    ("your_data", "digits"),  # rows that are pictures
]


class Tour:
    """Takes a visitor to each tab of her page, with every section open."""

    def __init__(self, monkeypatch):
        self.tabs, self.sections = {}, {}
        tab, section = controls.tab, controls.section

        def noted_tab(setting, tabs):
            self.tabs[setting.name] = setting, list(tabs)
            return tab(setting, tabs)

        def noted_section(label, setting, **more):
            if not (box := section(label, setting, **more)) and setting.linked:
                self.sections[setting.name] = setting
            return box

        monkeypatch.setattr(controls, "tab", noted_tab)
        monkeypatch.setattr(controls, "section", noted_section)

    def views(self, visitor, path=()):
        """Yields the open tabs, outermost first, as pairs of a setting's name and its value."""
        while closed := list(self.sections.values()):
            self.sections.clear()
            visitor.do(lambda: [setting.set(True) for setting in closed])
        inner = [row for name, row in self.tabs.items() if name not in dict(path)]
        if not inner:
            yield path
            return
        setting, keys = inner[0]
        for key in keys:
            self.tabs.clear()
            self.sections.clear()
            visitor.do(setting.set, key)
            yield from self.views(visitor, (*path, (setting.name, key)))


def figures(visitor):
    elements = visitor.space.screen.elements
    return {name: each.exhibit for name, each in elements.items() if each.exhibit}


def on_page(visitor, name):
    parts = visitor.space.screen.elements[name].parts
    return {key: json.loads(part.text) for key, part in parts.items()}


def previewed(entries):
    return {
        entry["name"]: {key: json.loads(text) for key, text in entry["frame"]["parts"].items()}
        for entry in entries
    }


def share(visitor, name, how, origin="https://knn.example"):
    edit = {"element": name, "op": sharing.OPERATION, "how": how, "origin": origin}
    return visitor.send(edit).replies.pop()


def slider_faults(visitor):
    """Move each slider, and see which figures change."""
    for slider in [name for name in visitor.space.screen.elements if name.startswith("slider-")]:
        if slider not in visitor.space.screen.elements:
            continue
        before = {name: on_page(visitor, name) for name in figures(visitor)}
        ends, value = visitor.part(slider, "range"), visitor.part(slider, "value")
        further = value + 2 * ends["step"]
        visitor.send(
            {"element": slider, "value": further if further <= ends["max"] else ends["min"]}
        )
        for name, exhibit in figures(visitor).items():
            has_changed = name in before and on_page(visitor, name) != before[name]
            if has_changed and slider not in exhibit.beside:
                yield f"{name} changes with {slider}, which is not beside it"


def press_arrow_keys(visitor):
    for name in figures(visitor):
        parts = on_page(visitor, name) if name in figures(visitor) else {}
        if parts.get("handle") and parts["can"]["drag"]:
            start = parts["handle"]
            key = {"op": "up", "start": start, "pixel": (0.01, 0.01), "arrow": (1, 0)}
            visitor.send({"element": name, "at": (start[0] * 1.02, start[1]), **key})


def caption_faults(visitor, name):
    image, screen = share(visitor, name, "image"), visitor.space.screen
    data = image["subtitle"].split(" · ")[0].lower()
    if not image["title"]:
        yield "has no title"
    if not screen.has_table:
        if not (data and figures(visitor)[name].about()):
            yield "does not show the chosen table, so it needs `about`"
    elif visitor.space.state.table not in data and "random points" not in data:
        yield f"does not name its data in “{image['subtitle']}”"


def stage_faults(visitor, name):
    screen = visitor.space.screen
    wanted = [name, *figures(visitor)[name].beside]
    if missing := [each for each in wanted if each not in screen.elements]:
        yield f"has {missing} beside it, which the page does not have"
        return
    preview = previews.request(screen.page, share(visitor, name, "link")["link"]).result(120)
    staged = previewed(preview.whole)
    if list(staged) != wanted:
        yield f"has {list(staged)} on its stage. {preview.fault}"
        return
    for each in wanted:
        own = on_page(visitor, each)
        if different := [part for part in own if own[part] != staged[each][part]]:
            yield f"has a link that changes the {different} of {each}"

    results = [each for each, parts in on_every(visitor).items() if parts.get("announced")]
    said = [line for each in results for line in re.split(r"(?<=\.) ", visitor.words(each))]
    for form in (preview.without_words, preview.data_only):
        shown = previewed(form)
        text = json.dumps(shown, ensure_ascii=False)
        leaks = [line for line in said if len(line.split()) > 3 and line.strip() in text]
        if leaks := leaks + [each for each in results if each in shown]:
            yield f"gives away {leaks} while a question is open"


def on_every(visitor):
    return {name: on_page(visitor, name) for name in visitor.space.screen.elements}


@pytest.mark.parametrize(("page", "table"), VISITS)
def test_every_figure_can_be_shown_alone(page, table, monkeypatch):
    tour, seen, faults = Tour(monkeypatch), set(), []
    visitor = Visitor(page, table)
    if page == "kd_tree" and table == "diabetes":
        visitor.do(Setting("kd-source", "").set, "Current data")
    for path in tour.views(visitor):
        found = {name: (name, each.beside) for name, each in figures(visitor).items()}
        if not (new := [name for name, key in found.items() if key not in seen]):
            continue
        seen.update(found.values())
        faults += [f"{path}: {fault}" for fault in slider_faults(visitor)]
        press_arrow_keys(visitor)
        for name in new:
            for fault in (*caption_faults(visitor, name), *stage_faults(visitor, name)):
                faults.append(f"{path}: {name} {fault}")
    assert seen
    assert not faults, "\n".join(faults)


def test_only_a_local_address_gives_a_caution_with_the_code_to_embed():
    visitor = Visitor("choosing_k")
    assert not share(visitor, "score-by-k", "embed")["caution"]
    assert "will not work" in share(visitor, "score-by-k", "embed", "http://[::1]:8501")["caution"]


@pytest.mark.parametrize("page", WITH_FIGURES)
def test_a_page_embedded_with_no_scene_gives_a_figure_that_follows_k(page):
    def drawn(stage):
        return {name: dict(parts) for name, parts in stage.items() if "marks" in parts}

    tab = Tab(Embedded(page, ""))
    (slider,) = [n for n, parts in tab.stage.items() if parts.get("range", {}).get("label") == "k"]
    before, after = (drawn(tab.send({"element": slider, "value": k}).stage) for k in (5, 12))
    assert before.keys() == after.keys()
    assert any(after[name][p] != before[name][p] for name in after for p in ("marks", "points"))


def preview_of(visitor, name):
    link = share(visitor, name, "link")["link"]
    return previews.request(visitor.space.screen.page, link).result(120)


def test_a_question_on_the_nearest_images_shows_the_query():
    visitor = Visitor("images")
    shown = previewed(preview_of(visitor, "nearest-digits").data_only)["nearest-digits"]
    assert shown["marks"] == on_page(visitor, "what-the-model-sees")["marks"]


def test_a_question_that_shows_the_curve_does_not_mark_the_best_k():
    preview = preview_of(Visitor("choosing_k"), "score-by-k")
    assert "best k" in json.dumps(previewed(preview.whole)["score-by-k"])
    assert "best" not in json.dumps(previewed(preview.without_words))


def test_a_plot_that_leaves_out_features_offers_no_prediction():
    visitor = Visitor("your_data", "wine")
    visitor.do(Setting("data-tab", "").set, "Neighbours")
    assert preview_of(visitor, "view").prediction is None
