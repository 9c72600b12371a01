"""The connected tabs. A tab finds its workspace after a reload; a closed tab is forgotten."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from knn_core.support.checks import InputError
from pages.shared.session import backup, data, jobs, memory
from pages.shared.session.history import History
from pages.shared.session.job import scheduler
from pages.shared.session.screen import Screen
from pages.shared.session.state import State
from pages.shared.session.workspace import Workspace, workspace

PATIENCE = 10  # seconds for which the jobs of a tab that has gone are paused, in case it reloads
MOST_ABSENT = 60  # of those with no upload, whose tabs can restore all but their undo history


@dataclass(eq=False)
class _Visitor:
    space: Workspace
    session: str  # Streamlit's, of which each load of the tab has a new one
    widgets: dict[str, Any]  # Streamlit's record of that session's, with their callbacks
    seen: float = field(default_factory=time.monotonic)
    ran: float = field(default_factory=time.monotonic)  # when its script last began
    away: bool = False
    paused: bool = False

    @property
    def upload_size(self) -> int:
        return sum(len(file.data) for file in self.space.own.now.files)


_visitors: dict[str, _Visitor] = {}
_ended: list[_Visitor] = []  # with sessions to close, which only the server's own thread may do


def find(token: str) -> Workspace | None:
    return visitor.space if (visitor := _visitors.get(token)) else None


def of_session(session: str) -> Workspace | None:
    return next((each.space for each in _everyone() if each.session == session), None)


def last_runs(but: str) -> list[float]:
    """For each other visitor who is here, when a page last began to run."""
    return [each.ran for each in _everyone() if not each.away and each.session != but]


def pause(session: str, paused: bool) -> None:
    for visitor in _everyone():
        if visitor.session == session:
            visitor.paused = paused


def arrive() -> Workspace:
    """This session's workspace, made known to the socket."""
    if "workspace" not in st.session_state:
        st.session_state.workspace = Workspace(
            History(data.first_state()), unseen=bool(data.first_file())
        )
    space, context = workspace(), get_script_run_ctx()
    _visitors[space.token] = _Visitor(space, context.session_id if context else "", _widgets())
    return space


def forget_old_widgets() -> None:
    """Streamlit keeps the callback of every widget that it has shown, and so the data in that."""
    if context := get_script_run_ctx():
        known = _widgets()
        old = known.keys() - context.shared.widget_ids_this_run.snapshot()
        st.session_state.get("workspace")  # which ends this run, if a newer one has begun
        for widget in old:
            if "knn-tab" not in widget:  # its triggers have ids of their own
                known.pop(widget, None)


def _widgets() -> dict[str, Any]:
    context = get_script_run_ctx()
    return context.session_state._state._new_widget_state.widget_metadata if context else {}


def resume(kept: dict[str, Any]) -> None:
    """Resume a tab's work: from its workspace if the server still has that, or from its backup.

    A tab that was closed and reopened may have a different user, so its workspace is discarded.
    """
    space, visitor = workspace(), _visitors.get(str(kept.get("token")))
    if visitor and visitor.space is space:
        return
    if visitor and not kept.get("reopened"):
        _ended.append(visitor)
        _visitors.pop(space.token, None)
        space.stop_jobs()
        st.session_state.workspace = visitor.space
        visitor.space.screen.drawn = False
        return
    if visitor:
        _forget(visitor)
    with space.commanded(), suppress(InputError):
        backup.restore(space, kept.get("record") or {})


def close_ended_sessions() -> int:
    """Only the server's own thread may call this. Gives how many there were."""
    count = len(_ended)
    for _ in range(count):
        visitor = _ended.pop(0)
        runtime.get_instance().close_session(visitor.session)
        visitor.widgets.clear()  # Streamlit's loop can keep the last session that it served
    return count


def _everyone() -> list[_Visitor]:
    return list(_visitors.values())  # other threads change it


def uploads() -> set[int]:
    """The identities of the files in use."""
    return {id(file) for each in _everyone() for file in each.space.own.now.files}


def forget_closed_tabs(also_away: Sequence[Workspace] = ()) -> None:
    """Pause the work of tabs that have closed, then stop it, and in time forget them.

    The work of those that are `also_away`, which have no session, is only paused.
    """
    now, everyone, server = time.monotonic(), _everyone(), runtime.get_instance()
    # Streamlit cannot close a session once that has expired, and would then keep it.
    expiry = st.get_option("server.disconnectedSessionTTL")
    limit = max(expiry - 2, expiry / 2)
    for visitor in everyone:
        visitor.away = not server.is_active_session(visitor.session)
        if not visitor.away:
            visitor.seen = now
        elif now - visitor.seen > limit:
            _forget(visitor)
        elif now - visitor.seen > PATIENCE:
            visitor.space.stop_jobs()
    absent = [each for each in everyone if each.away and not each.upload_size]
    for visitor in sorted(absent, key=lambda each: each.seen)[:-MOST_ABSENT]:
        _forget(visitor)
    away = [each.space for each in _everyone() if each.away or each.paused]
    scheduler.pause_for([*away, *also_away])


def _forget(visitor: _Visitor) -> None:
    space = visitor.space
    if _visitors.get(space.token) is visitor:  # or it has just come back
        _visitors.pop(space.token, None)
        _ended.append(visitor)
        # Streamlit may be slow to let go of the workspace, so that is emptied.
        space.shared = None
        space.start_again(State())
        space.screen = Screen()
        if waker := space.waker:
            space.waker = None
            waker()


def _free_memory() -> None:
    """Drop the large files of closed tabs, the files that only Undo needs, and spare results."""
    for visitor in _everyone():
        gone = visitor.away and time.monotonic() - visitor.seen > PATIENCE
        if gone and visitor.upload_size > memory.SMALL // 4:
            _forget(visitor)
        elif visitor.space.lock.acquire(blocking=False):  # its holder may be waiting for this
            visitor.space.own.limit_old_files(memory.SMALL // 4)
            visitor.space.lock.release()
    jobs.drop_spare_results([each.space for each in _everyone()])


memory.on_shortage.append(_free_memory)
