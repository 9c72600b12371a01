"""What a figure's menu asks of Python: a link, a place in the teacher's list, an image's title."""

import json
from dataclasses import replace

from knn_core.model import Model
from pages.shared.classroom import network
from pages.shared.session import link, scene_list
from pages.shared.session.analysis import DRAWN, File
from pages.shared.session.navigation import PAGES
from pages.shared.session.questions import Question
from pages.shared.session.screen import Edit, Element, Reply
from pages.shared.session.slides import LONGEST_TITLE, Slide
from pages.shared.session.workspace import workspace
from pages.shared.widgets import text, tuned

OPERATION = "share"
SCALINGS = {"none": "unscaled", "minmax": "min-max scaling"}
QUERY_QUESTION = Question("query", "What does KNN predict for the query?")


def handle_menu_action(name: str, edit: Edit) -> Reply | None:
    exhibit = workspace().screen.elements[name].exhibit
    assert exhibit
    page = workspace().screen.page
    title = exhibit.title() or PAGES[page].title
    match edit["how"]:
        case "link":
            return {"link": link.make_link(name)}
        case "embed":
            caution = network.LOCAL if network.is_local(str(edit["origin"])) else ""
            return {"embed": link.make_link(name), "title": title, "caution": caution}
        case "image":
            return {"image": name, "title": title, "subtitle": describe(name)}
        case "add" | "ask" as how:
            title = text.shortened(title, LONGEST_TITLE)
            slide = Slide(title, page, link.make_link(name, portable=True))
            if how == "ask":
                question = Question()
                if prediction := exhibit.prediction():
                    question = replace(QUERY_QUESTION, tolerance=prediction.usual_tolerance)
                slide = replace(slide, question=question)
            count = scene_list.add(slide)
            if how == "add":
                return {"notice": f"This is now scene {count} of your list. Press Teach to see it."}
            scene_list.EDITING.set(count - 1)
            scene_list.OPEN.set(True)
            return None
    raise ValueError(edit["how"])


def describe(name: str) -> str:
    """A figure's data and settings, for the second line of its image."""
    elements = workspace().screen.elements
    exhibit = elements[name].exhibit
    assert exhibit
    facts = exhibit.about() or [data_name(), *model_settings()]
    sliders = [_slider_text(elements[each]) for each in exhibit.beside if each in elements]
    return " · ".join(dict.fromkeys(filter(None, [*facts[:1], *sliders, *facts[1:]])))


def data_name() -> str:
    state = workspace().state
    source = state.analysis.source
    if isinstance(source, File):
        return source.name
    return "Points from the playground" if source == DRAWN else f"{source.capitalize()} data"


def model_settings(scaling: str = "", model: Model | None = None) -> list[str]:
    """A model's scaling, metric and weights in words. By default, they are the visitor's."""
    model = model or workspace().model
    scaling = scaling or model.scaling
    scaled = SCALINGS.get(scaling, f"{scaling} scaling")
    return [scaled, f"{model.metric.capitalize()} distance", tuned.vote_weights(model)]


def _slider_text(element: Element) -> str:
    if "range" not in element.parts:
        return ""
    range_, value, words = (
        json.loads(element.parts[part].text) for part in ("range", "value", "text")
    )
    return words or f"{range_['label']} = {value:,}"
