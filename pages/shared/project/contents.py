"""What a project holds: the scene of one table, as a link would hold it, and that table's files.

Projects must open for ever. The scene has the version of a link's, and goes through the same
migrations. `VERSION` is that of all the rest. `tests/projects` has a project of every version.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import PurePath

from knn_core.support.checks import InputError
from knn_core.support.progress import SILENT, Progress
from knn_core.table import Format
from pages.shared.project import archive
from pages.shared.session import link, record
from pages.shared.session.analysis import DRAWN, UPLOAD, File
from pages.shared.session.canvas import OPENING
from pages.shared.session.record import Record
from pages.shared.session.scene import Scene
from pages.shared.session.state import State

VERSION = 1
PAGE = "your_data"
# The fields of an analysis that may hold a file, and the member of the archive for each.
MEMBERS = {"source": "table", "new_rows": "rows-to-predict"}

NEWER = "The project was saved by a newer KNN Explorer. Update KNN Explorer to open it."
INVALID = archive.DAMAGED.format("its settings are not valid")


@dataclass(frozen=True)
class Project(Scene):
    """A scene that keeps its files and the models for its other targets."""

    @classmethod
    def showing(cls, state: State) -> "Project":
        """The table on the screen. Nothing of any other table goes with it."""
        is_drawn = state.table == DRAWN
        kept = replace(
            State.of(state.analysis, state.canvas if is_drawn else OPENING),
            settings=state.settings.only(
                key for key in state.settings if key[0] in (PAGE, state.table)
            ),
        )
        return cls(PAGE, "", kept, has_table=True, has_canvas=is_drawn)

    def laid_over(self, own: State) -> State:
        mine, theirs = own.upload, self.state.upload
        if mine and theirs and mine.data != theirs.data:  # so its test rows are different
            own = own.without_table(UPLOAD)
        return super().laid_over(own).with_analysis(self.state.analysis)


@dataclass(frozen=True, eq=False)
class Saving:
    """A project as a download."""

    project: Project

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        data = write(self.project, progress.between(0, 0.6))
        for start, _ in progress.between(0.6, 1).over(range(0, len(data), archive.BLOCK)):
            yield data[start : start + archive.BLOCK]


def write(project: Project, progress: Progress = SILENT) -> bytes:
    state, described, members = project.state, {}, {}
    for field, member in MEMBERS.items():
        if isinstance(file := getattr(state.analysis, field), File):
            described[member] = {"name": file.name, "format": asdict(file.format)}
            members[_path(member, file.name)] = file.data
    drawing = record.of_drawing(state.canvas.drawing) if project.has_canvas else None
    contents = {
        "version": VERSION,
        "scene_version": int(link.VERSIONS[-1]),
        "scene": record.of_scene(project, private_too=True) | {"drawing": drawing},
        "files": described,
    }
    return archive.pack(contents, members, progress)


def read(data: bytes, progress: Progress = SILENT) -> Project:
    """Raises InputError, with the cause, for anything but a whole project."""
    packed = archive.Archive(data)
    contents = packed.contents()
    versions = {"version": VERSION, "scene_version": int(link.VERSIONS[-1])}
    for name, latest in versions.items():
        if type(given := contents.get(name)) is not int or given < 1:
            raise InputError(archive.DAMAGED.format("it does not give its version"))
        if given > latest:
            raise InputError(NEWER)
    with record.checked(INVALID):
        state = link.scene_of(contents["scene"], str(contents["scene_version"]), PAGE).state
        files = {
            field: _empty_file(contents["files"][member])
            for field, member in MEMBERS.items()
            if member in contents["files"]
        }
        is_drawn = state.table == DRAWN
        if ("source" in files, bool(contents["scene"]["drawing"])) != (
            state.table == UPLOAD,
            is_drawn,
        ):
            raise ValueError
    for (field, file), part in progress.over(list(files.items())):
        files[field] = replace(file, data=packed.read(_path(MEMBERS[field], file.name), part))
    return Project.showing(state.with_analysis(replace(state.analysis, **files)))  # type: ignore[arg-type]


def _empty_file(described: Record) -> File:
    name, format = described["name"], Format(**described["format"])
    is_line = format.header is None or (type(format.header) is int and format.header >= 0)
    if not (isinstance(name, str) and isinstance(format.sheet, str | None) and is_line):
        raise ValueError
    return File(name, b"", format)


def _path(member: str, file_name: str) -> str:
    """The member's name with the file's ending. The file's own name could be an unsafe path."""
    ending = PurePath(file_name).suffix
    return member + (ending if ending[1:].isalnum() and ending.isascii() else "")
