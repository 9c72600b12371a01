"""Who is here: a tab finds its workspace again after a reload, or in time is forgotten."""

import asyncio
import gc
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from knn_core.support.checks import InputError
from pages.shared.session import data, link
from pages.shared.session.workspace import Workspace, workspace

PATIENCE = 5  # seconds for which a tab that has gone keeps its jobs, in case it is reloading


@dataclass(eq=False)
class _Visitor:
    space: Workspace
    session: str  # Streamlit's, of which each load of the tab has a new one
    seen: float = field(default_factory=time.monotonic)


_visitors: dict[str, _Visitor] = {}
_replaced: list[str] = []  # sessions that a reload has left behind


def find(token: str) -> Workspace | None:
    return visitor.space if (visitor := _visitors.get(token)) else None


def arrive() -> Workspace:
    """This session's workspace, made known to the socket."""
    if "workspace" not in st.session_state:
        data.welcome(workspace())
    space, context = workspace(), get_script_run_ctx()
    _visitors[space.token] = _Visitor(space, context.session_id if context else "")
    return space


def resume(kept: dict[str, Any]) -> None:
    """Take up where this tab was: in its workspace if that is still here, or from its record."""
    space = workspace()
    if (visitor := _visitors.get(str(kept.get("token")))) and visitor.space is not space:
        _replaced.append(visitor.session)
        _visitors.pop(space.token, None)
        space.stop_jobs()
        st.session_state.workspace = visitor.space
    elif not visitor:
        with space.commanded(), suppress(InputError):
            link.restore(kept.get("record"))
        space.data.lost = bool(kept.get("file"))


async def forget_the_absent() -> None:
    """Stop the work of tabs that have closed and, in time, give their memory back."""
    limit = st.get_option("server.disconnectedSessionTTL")
    while True:
        await asyncio.sleep(1)
        if _sweep(runtime.get_instance(), limit):
            gc.collect()
            pyarrow.default_memory_pool().release_unused()


def _sweep(server: runtime.Runtime, limit: float) -> bool:
    now, forgotten = time.monotonic(), False
    for token, visitor in list(_visitors.items()):
        if server.is_active_session(visitor.session):
            visitor.seen = now
        elif now - visitor.seen > limit:
            visitor.space.stop_jobs()
            _replaced.append(_visitors.pop(token).session)
            forgotten |= visitor.space.data.tables != {}
        elif now - visitor.seen > PATIENCE:
            visitor.space.stop_jobs()
    # Streamlit itself would keep a session until some other one ends.
    while _replaced:
        server.close_session(_replaced.pop())
    return forgotten
