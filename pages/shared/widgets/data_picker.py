"""Choosing the data, and uploading it."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from knn_core.datasets.builtin import BUILTINS
from pages.shared.session import data, uploads
from pages.shared.session.analysis import DRAWN, UPLOAD, File
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import Refusal, workspace
from pages.shared.widgets import controls, text


def data_picker(then: Callable[[], object] = lambda: None, **options: Any) -> None:
    """A compact choice among the built-in datasets, the drawn points and the upload."""
    names = {name: name.capitalize() for name in (*BUILTINS, DRAWN)}
    space = workspace()
    if upload := watch(lambda: space.state.upload):
        is_taken = upload.name in names.values()
        names = {UPLOAD: f"{upload.name} (your file)" if is_taken else upload.name} | names

    def choose(name: str) -> None:
        data.choose(name)
        then()

    controls.control(st.selectbox, "Data", data.chosen(), choose, names, width=220, **options)


def table_uploader(label: str, then: Callable[[], object] = lambda: None, **options: Any) -> None:
    """The uploader, and why its last file was refused."""

    def offer(file: File) -> None:
        uploads.offer(file)
        then()

    uploader("table", label, offer, **options)
    refusal_notice()


def refusal_notice() -> Refusal | None:
    """Why the latest file was refused, if it was."""
    if refusal := workspace().refusal:
        name = refusal.file.name
        said = f"The file {name} could not be used. {refusal.message} Your data is unchanged."
        st.error(text.markdown(said))
    return refusal


def forget_button() -> None:
    space = workspace()
    if watch(lambda: uploads.holds_any(space)):
        why = "Removes your files, every result that was made from them, and the Undo history."
        controls.button("Forget my file", uploads.forget, icon=":material/delete:", help=why)


def uploads_so_far(name: str) -> int:
    """How many files the uploader of this name has taken in this session."""
    return st.session_state.get("uploads", {}).get(name, 0)


def uploader(name: str, label: str, command: Callable[[File], object], **options: Any) -> None:
    """An uploader that hands over each file once, and is then empty again."""
    rounds = st.session_state.setdefault("uploads", {})
    key = f"upload-{name}-{uploads_so_far(name)}"

    def take() -> None:
        # A second run can bring the same file, which by then has been removed.
        if isinstance(given := st.session_state[key], UploadedFile):
            rounds[name] = uploads_so_far(name) + 1
            controls.send(command, File(given.name, given.getvalue()))
            # Streamlit would keep every file until the session ends.
            context = get_script_run_ctx()
            if context and isinstance(
                files := context.uploaded_file_mgr, MemoryUploadedFileManager
            ):
                files.remove_file(context.session_id, given.file_id)

    # Any file is taken, since the reader can say better than its ending what is wrong with it.
    st.file_uploader(label, key=key, on_change=take, **options)
