"""Whatever a visitor could do next on a page, found by looking at it, and what that page shows."""

import json
from functools import partial

from pages.shared.session.settings import Setting
from pages.shared.widgets.controls import CHOICES
from pages.shared.widgets.target_picker import NO_TARGET
from tests.pages.playground_visitor import add
from tests.pages.your_data.analyst import _within

NOT_PRESSED = ("Forget my file",)  # which cannot be undone
NOT_SHOWN = ("link", "undo")


def actions(visitor, random):
    """Pairs of a name and a gesture. Each element is as likely as any other, however large."""
    found = [*_of_widgets(visitor, random), *_of_elements(visitor, random)]
    return [each for each in found if each]


def _pick(random, options):
    return options[random.integers(len(options))]


def _of_widgets(visitor, random):
    app, known = visitor.app, visitor.space.widgets

    def use(widget, method, *value):
        return f"{widget.label}: {value}", lambda: (getattr(widget, method)(*value), visitor.run())

    for button in app.button:
        leaves = (button.key or "").startswith("open-")
        if not (leaves or button.disabled or button.label in NOT_PRESSED):
            yield use(button, "click")
    for box in app.selectbox:
        if options := _values(box):
            yield use(box, "set_value", _pick(random, options))
        if NO_TARGET in options and box.value != NO_TARGET:  # or a wide table would hide it
            yield use(box, "set_value", NO_TARGET)
    for toggle in app.toggle:
        yield None if toggle.disabled else use(toggle, "set_value", not toggle.value)
    for field in app.number_input:
        yield use(field, "set_value", int(field.min) + int(random.integers(4)))
    for group in app.get("button_group"):
        if not group.disabled and (options := _values(group)):
            yield use(group, "set_value", _pick(random, options))
    for name in ("data-tab", "lesson-chapter"):
        if name in known and app.tabs:
            label = _pick(random, [tab.label for tab in app.tabs])
            yield from [(label, partial(_open_tab, visitor, name, label))] * 3


def _values(widget):
    """The options whose values can be told from how they are shown."""
    named = [value for _, options in CHOICES.values() for value in options]
    shown = [getattr(option, "content", option) for option in widget.options]
    candidates = [*shown, *(one.lower() for one in shown), *named, "upload", 2, 4, 8]

    def is_option(value):
        try:
            return widget.format_func(value) in shown
        except (KeyError, TypeError):
            return False

    return [value for value in dict.fromkeys(candidates) if is_option(value)]


def _open_tab(visitor, name, label):
    visitor.do(Setting(name, "").set, label)


def _of_elements(visitor, random):
    for name, element in visitor.space.screen.elements.items():
        parts = {part: json.loads(one.text) for part, one in element.parts.items()}
        if any(word in name for word in NOT_SHOWN) or not element.command:
            continue
        if name == "playground":
            yield from _of_canvas(visitor, random, parts)
        elif "range" in parts:
            ends = parts["range"]
            values = ends["min"] + random.random(3) * min(ends["max"] - ends["min"], 20)
            drag = [{"element": name, "value": value, "held": True} for value in values]
            yield name, partial(visitor.send, *drag, drag[-1] | {"held": False})
        elif parts.get("content"):
            yield _of_words(visitor, random, name, parts["content"])
        elif parts.get("can", {}).get("drag"):
            places = [(parts["handle"] or (5, 5)) * random.uniform(0.7, 1.3, 2) for _ in range(2)]
            yield name, partial(_point_and_leave, visitor, name, *(at.tolist() for at in places))


def _point_and_leave(visitor, name, *places):
    visitor.point(name, *places)
    if visitor.part(name, "can")["hover"]:
        visitor.send({"element": name, "op": "hover", "at": None})


def _of_words(visitor, random, name, content):
    nodes = [node["with"] for node in _within(content, ("button", "input"))]
    usable = [node for node in nodes if "data-sends" in node and node.get("disabled") is None]
    if not usable:
        return None
    node = _pick(random, usable)
    sent = json.loads(node["data-sends"])
    if node.get("type") != "button":
        sent = [sent, not node.get("checked") if node.get("type") == "checkbox" else "2"]
    return f"{name}: {sent}", partial(visitor.click, name, sent)


def _of_canvas(visitor, random, parts):
    place, drawing = random.uniform(1, 6, 2).round(2).tolist(), parts["drawing"]
    edits = [add(place), add(place, place, target=1), {"op": "query", "to": place}, {"op": "clear"}]
    if drawing["x"]:
        first = [drawing["x"][0], drawing["y"][0]]
        edits += [{"op": "erase", "points": [first]}]
        edits += [{"op": "move", "row": 0, "from": first, "to": place}]
    for edit in edits:
        yield edit["op"], partial(visitor.send, edit | {"canvas": True})
    k = {"element": "playground", "op": "k", "value": int(random.integers(1, 20))}
    yield "k", partial(visitor.send, k)


def screen(visitor, without=()):
    """Every part of every live element, and the words around them."""
    shown = {
        (name, part): (one.text, one.fault)
        for name, element in visitor.space.screen.elements.items()
        if not any(word in name for word in (*NOT_SHOWN, *without))
        for part, one in element.parts.items()
    }
    state = json.loads(shown.pop(("playground", "state"), ("{}",))[0])
    app = visitor.app
    words = [
        one.value for kind in (app.warning, app.info, app.markdown, app.caption) for one in kind
    ]
    return shown | {"words": words, "state": state | {"undo": "", "redo": ""}}
