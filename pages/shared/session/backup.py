"""What a tab keeps of its workspace, so that it can restore it on a restarted server."""

import json
from collections.abc import Callable
from dataclasses import replace

from pages.shared.session import migrations, record
from pages.shared.session.record import Record
from pages.shared.session.scene import Scene
from pages.shared.session.screen import Screen
from pages.shared.session.slides import SlideList
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import Workspace


def parts(space: Workspace) -> dict[str, Callable[[], object]]:
    """The parts of the backup. Each is sent to the tab only when it has changed."""

    def scene() -> Scene | None:
        return shared.as_it_is if (shared := space.shared) else None

    def scene_drawing() -> Record | None:
        drawing = watch(lambda: shown.state.canvas.drawing if (shown := scene()) else None)
        return None if drawing is None else record.of_drawing(drawing)

    return {
        "own": lambda: record.of_state(replace(watch(lambda: space.own.now), scenes=SlideList())),
        "list": lambda: watch(lambda: space.own.now.scenes).record(),
        "drawing": lambda: record.of_drawing(watch(lambda: space.own.now.canvas.drawing)),
        "scene": lambda: (shown := watch(scene)) and record.of_scene(shown),
        "sceneDrawing": scene_drawing,
        "file": lambda: watch(lambda: bool(space.own.now.files)),
    }


def restore(space: Workspace, kept: Record) -> None:
    """Put those parts into a new workspace. Raises InputError, and changes nothing, if damaged."""
    with record.checked():
        kept = record.parse(json.dumps(kept).encode())  # which has the limits of any record
        if "own" not in kept:  # the tab was open while the server was upgraded from 2.0.0
            kept = kept | {"own": migrations.from_version_2(kept, "playground")["state"]}
        own = record.state_from(kept["own"], kept["drawing"]).without_private_tables()
        if kept.get("list"):
            own = replace(own, scenes=SlideList.from_record(kept["list"]))
        scene = kept.get("scene") and record.scene_from(kept["scene"], kept["sceneDrawing"])
    if not own.upload:  # a server that starts everyone with a file still offers it
        own = replace(own, analyses=space.own.now.analyses | own.analyses)
    space.start_again(own)
    if scene:
        space.open_scene(scene)
    space.screen, space.unseen, space.lost = Screen(), False, bool(kept.get("file"))
