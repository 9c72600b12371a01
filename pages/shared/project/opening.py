"""Opening a project. Nothing changes until all of it has been read and its table has loaded."""

from dataclasses import dataclass

from knn_core.support.checks import InputError
from knn_core.support.progress import SILENT, Progress
from pages.shared.project import archive, contents
from pages.shared.project.contents import Project
from pages.shared.session import data, jobs, tuning, uploads
from pages.shared.session.analysis import File
from pages.shared.session.loading import Loaded, load
from pages.shared.session.workspace import OPENING_PROJECT, READING, Refusal, workspace


@dataclass(frozen=True)
class ProjectFile(File):
    """A file that was given as a project, whatever it turns out to be."""


def offer(file: File) -> None:
    """Have a project opened when the page next runs."""
    uploads.offer(ProjectFile(file.name, file.data))


def is_project(file: File) -> bool:
    named = file.name.lower().endswith(archive.ENDING)
    return isinstance(file, ProjectFile) or named or archive.starts_as_project(file.data)


def open_waiting_project() -> None:
    """If the waiting file is a project, open it or keep the reason why it cannot be opened."""
    space = workspace()
    if (file := space.waiting) is None or not is_project(file):
        return
    found: tuple[Project, Loaded] | Refusal
    try:
        project = jobs.result(OPENING_PROJECT, _read, file, keep=1, lasting=True)
        found = project, _load(project)
    except InputError as error:
        found = Refusal(ProjectFile(file.name, b""), str(error))
    with space.commanded():
        if space.waiting is file:
            space.end_reading()
            if isinstance(found, Refusal):
                space.refusal = found
            else:
                _use(*found)


def _read(file: File, progress: Progress = SILENT) -> Project:
    return contents.read(file.data, progress)


def _load(project: Project) -> Loaded:
    source, choices = data.recipe(project.state)
    try:
        if known := data.already_loaded(project.state.table, source, choices):
            return known.with_choices(choices)
        cancel = workspace().cancel_reading
        return jobs.result(READING, load, source, choices, cancel=cancel, keep=1, lasting=True)
    except InputError as error:
        raise InputError(f"The table in the project cannot be used. {error}") from None


def _use(project: Project, loaded: Loaded) -> None:
    space = workspace()
    with uploads.replacing_data(loaded):
        tuning.stop()  # or its model would replace the project's
        space.adopt(project, "the opening of the project")
        space.drop_transient("own")
