"""Undo and Redo, which are the same on every page."""

from pages.shared.figures import html
from pages.shared.session.navigation import PAGES
from pages.shared.session.screen import Reply
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace


def titles() -> dict[str, str]:
    """For "undo" and "redo", what that would do now, or nothing if it would do nothing."""
    space = workspace()

    def names() -> dict[str, str]:
        (_, back), (_, forth) = space.next_step(), space.next_step(redo=True)
        leaving = "Go back to my own work" if space.in_scene else ""
        return {
            "undo": f"Undo {back.name}" if back else leaving,
            "redo": f"Redo {forth.name}" if forth else "",
        }

    return watch(names)


def command(way: str) -> Reply | None:
    """A step that was made on another page may not show on this one, so it is named."""
    space = workspace()
    step = space.undo(redo=way == "redo")
    if not step or step.page in (space.screen.page, ""):
        return None
    done = "Redid" if way == "redo" else "Undid"
    return {"notice": f"{done} {step.name}, on the {PAGES[step.page].title} page."}


def buttons() -> None:
    def content() -> html.Content:
        made = [
            html.button(
                html.tag("span", way, kind="knn-symbol", aria_hidden="true"),
                html.tag("span", "Undo", kind="knn-wide") if way == "undo" else None,
                sends=way,
                aria_label=way.capitalize(),
                title=title or f"There is nothing to {way}",
                disabled=None if title else "",
            )
            for way, title in titles().items()
        ]
        return html.tag("div", made, kind="knn-undo")

    html.show("undo", content, on_click=command, width="content")
