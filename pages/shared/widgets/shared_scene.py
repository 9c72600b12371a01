"""The line that says a page shows an example, with the ways back to one's own work."""

from pages.shared.figures import html
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import TAKING_OVER, workspace


def notice() -> None:
    space = workspace()
    if watch(lambda: space.history) is space.own:
        return

    def content() -> html.Content:
        why = "Replaces your own work with this. Undo brings your own work back."
        keep = html.button("Keep this as my own", sends="keep", kind="knn-link", title=why)
        said = [
            html.tag("span", "This is an example from the lesson. Your own work is unchanged."),
            keep,
            html.button("Back to my own work", sends="close", kind="knn-link"),
        ]
        return html.tag("p", said, kind="knn-shared-scene", role="status")

    html.show(
        "scene", content, on_click=lambda sent: _keep() if sent == "keep" else space.close_scene()
    )


def _keep() -> None:
    space = workspace()
    if shared := space.shared:
        space.adopt(shared.as_it_is, TAKING_OVER)
