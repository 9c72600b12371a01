"""The panel behind the button Teach: the list of scenes, and the ways to use and keep it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st

from knn_core.support.checks import InputError
from knn_core.support.progress import Progress
from pages.shared.classroom import list_file, network, question_editor
from pages.shared.figures import html
from pages.shared.figures.html import Content, tag
from pages.shared.server import downloads
from pages.shared.session import scene_list
from pages.shared.session.navigation import PAGES
from pages.shared.session.scene_list import EDITING, OPEN
from pages.shared.session.screen import Reply, to_json
from pages.shared.session.settings import Setting
from pages.shared.session.slides import LONGEST_TITLE, Slide, SlideList

EXAMPLES = {"lecture": "a 50-minute lecture", "homework": "a homework"}
FOLDER = Path(__file__).parent / "examples"
HOW = (
    "Make a list of scenes for a lecture or a homework. On any page, open a figure's menu (⋯) and "
    "choose “Add to my list of scenes” or “Ask a question about it”."
)
PRESENT_AGAIN = (
    "Start a new class, with a new address? To go on with the earlier class, go back to its tab."
)
PRESENTED = Setting("scene-list-presented", False, linked=False)
REPLACE = "Replace your list of scenes? Save it first if you want to keep it."


@dataclass(frozen=True)
class _File:
    scenes: SlideList

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        yield list_file.written(self.scenes)


def show() -> None:
    """The button and, while that is pressed, the panel."""
    is_local = network.is_local(st.context.url or "")
    html.show("teach", lambda: _content(is_local), on_click=_click, width="content")


def _content(is_local: bool) -> Content:
    scenes, is_open = scene_list.current(), OPEN.get()
    label = f"Teach ({len(scenes.slides)})" if scenes.slides else "Teach"
    button = html.button(label, sends=["toggle"], aria_expanded=is_open)
    if not is_open:
        return button
    close = html.button("Close", sends=["toggle"], aria_keyshortcuts="Escape")
    top = tag("header", tag("h2", "Your list of scenes"), close)
    body = _list(scenes, is_local) if scenes.slides else tag("p", HOW)
    named: Any = {"kind": "knn-scene-list", "aria_label": "Your list of scenes"}
    return button, tag("section", top, body, _files(scenes), **named)


def _list(scenes: SlideList, is_local: bool) -> Content:
    again = PRESENT_AGAIN if PRESENTED.get() else None
    uses = [
        html.button(
            "Present", sends=["present"], kind="knn-button knn-primary", data_confirm=again
        ),
        html.button("Homework link", sends=["homework", None]),
    ]
    items = [_item(place, slide, len(scenes.slides)) for place, slide in enumerate(scenes.slides)]
    title = tag("label", "Title of the list", _title(scenes.title, None))
    note = tag("p", network.LOCAL, kind="knn-note") if is_local else None
    return tag("p", uses, kind="knn-actions"), note, tag("ol", items), title


def _title(title: str, place: int | None, **more: Any) -> Content:
    sends = to_json(["title", place])
    return tag("input", value=title, maxlength=LONGEST_TITLE, data_sends=sends, **more)


def _item(place: int, slide: Slide, count: int) -> Content:
    def action(label: str, *sends: object, enabled: bool = True, **more: Any) -> Content:
        return html.button(label, sends=sends, kind="knn-link", disabled=not enabled, **more)

    is_editing, question = EDITING.get() == place, slide.question
    address = f"./{PAGES[slide.page].path}#scene={slide.link}"
    actions = [
        action(
            "Edit the question" if question else "Add a question",
            "edit",
            None if is_editing else place,
            aria_expanded=is_editing,
        ),
        tag("a", "Open", href=address, target="_blank", kind="knn-link"),
        action("Try it as a student", "preview", place) if question else None,
        action("Link", "homework", place) if question else None,
        action("Up", "move", place, -1, enabled=place > 0),
        action("Down", "move", place, 1, enabled=place < count - 1),
        action("Remove", "remove", place),
    ]
    editor = question_editor.fields(place, question) if is_editing else None
    summary = tag("p", html.literal(question.text)) if question and not is_editing else None
    fault = tag("p", question.fault, kind="knn-warning") if question and question.fault else None
    title = _title(slide.title, place, aria_label=f"Title of scene {place + 1}")
    return tag("li", title, tag("p", actions, kind="knn-actions"), summary, editor, fault)


def _files(scenes: SlideList) -> Content:
    save = html.button("Save the list", sends=["save"]) if scenes.slides else None
    field: Any = {"data_sends": to_json(["open"]), "data_most": list_file.LARGEST + 1}
    question = REPLACE if scenes.slides else None
    field["data_confirm"] = question
    chooser = tag("label", "Open a saved list", tag("input", type="file", accept=".json", **field))
    examples = [
        html.button(
            f"Open {words}", sends=["example", name], kind="knn-link", data_confirm=question
        )
        for name, words in EXAMPLES.items()
    ]
    return tag(
        "footer", tag("p", save), chooser, tag("p", "Examples:", examples, kind="knn-actions")
    )


def _click(sent: Any) -> Reply | None:
    scenes = scene_list.current()
    match sent:
        case ["toggle"]:
            OPEN.set(not OPEN.get())
        case ["edit", int() | None as place]:
            EDITING.set(place)
        case [["title", None], str(title)]:
            scene_list.put(replace(scenes, title=title))
        case [["title", int(place)], str(title)]:
            scene_list.change(place, title=title)
        case [["question", int(place), str(name)], value]:
            question = question_editor.edited(scenes.slides[place], name, value)
            scene_list.change(place, question=question)
        case ["move", int(place), int(step)]:
            scene_list.move(place, step)
            EDITING.set(None)
        case ["remove", int(place)]:
            scene_list.remove(place)
            EDITING.set(None)
        case ["present"]:
            address = f"present#list={list_file.for_address(scenes.finished())}"
            PRESENTED.set(True)
            return {"open": address}
        case ["preview", int(place)]:
            return {"open": f"homework#list={list_file.for_address(scenes.finished(place))}"}
        case ["homework", int() | None as place]:
            return {"address": f"homework#list={list_file.for_address(scenes.finished(place))}"}
        case ["save"]:
            downloads.prepare("scenes.json", _File(scenes))
        case [["open"], str(content)]:
            return _open(content.encode(errors="replace"))
        case ["example", str(name)] if name in EXAMPLES:
            return _open((FOLDER / f"{name}.json").read_bytes())
        case _:
            raise ValueError(sent)
    return None


def _open(content: bytes) -> Reply | None:
    had_scenes = bool(scene_list.current().slides)
    try:
        scene_list.put(list_file.read(content))
    except InputError as error:
        raise InputError(f"{error} Your list is unchanged.") from None
    EDITING.set(None)
    return (
        {"notice": "This list has replaced yours. Undo brings yours back."} if had_scenes else None
    )
