"""Warms the cache of shared results: while the server is idle, it runs each page once.

The pages run on the data that every visitor starts with, so their results are shared. This is not a
scheduler. It acts as one more visitor, whose jobs are paused whenever the server is in use.
"""

import asyncio
import time
from collections.abc import Sequence

from streamlit import runtime
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from pages.shared.classroom import rooms
from pages.shared.server import precompile
from pages.shared.session import memory, priority, visitors
from pages.shared.session.job import scheduler

QUIET = 3  # seconds without activity, after which the server counts as idle


class _HeadlessClient:
    """A Streamlit client with no browser."""

    client_context = None

    def __init__(self) -> None:
        self.pages: list[str] = []
        self.tabs: list[str] = []
        self.sections: list[str] = []  # the ids of those that are closed
        self.session = runtime.get_instance().connect_session(self, {})
        self._row, self._running = "", False
        self._had_visitors, self._last_busy = False, time.monotonic()

    def write_forward_msg(self, msg: ForwardMsg) -> None:
        block = msg.delta.add_block
        if msg.HasField("navigation"):
            self.pages = [page.page_script_hash for page in msg.navigation.app_pages]
        elif block.HasField("tab_container"):
            self._row, self.tabs = block.tab_container.id, []
        elif block.HasField("tab"):
            self.tabs.append(block.tab.label)
        elif block.expandable.id and not block.expandable.expanded:
            self.sections.append(block.expandable.id)
        elif msg.HasField("script_finished"):
            self._running = False

    async def open(self, page: str = "", tab: str = "", sections: Sequence[str] = ()) -> None:
        while not self._may_run():
            await asyncio.sleep(0.1)
        state, self._running, self.tabs = ClientState(page_script_hash=page), True, []
        self.sections = []
        for section in sections:
            state.widget_states.widgets.add(id=section, bool_value=True)
        if tab:
            state.widget_states.widgets.add(id=self._row, string_value=tab)
        runtime.get_instance().handle_backmsg(self.session, BackMsg(rerun_script=state))
        while self._running or self._is_working():
            await asyncio.sleep(0.1)
            visitors.pause(self.session, not self._may_run())

    def _is_working(self) -> bool:
        space = visitors.of_session(self.session)
        return bool(space and any(job.queued and not job.done for job in list(space.jobs.values())))

    def _may_run(self) -> bool:
        """Whether the server is idle. If visitors came and all have left, the warm-up waits too."""
        loads = visitors.last_runs(but=self.session)
        self._had_visitors |= bool(loads)
        working = scheduler.works_for_others(visitors.of_session(self.session))
        working |= rooms.is_any_open()
        if working or not precompile.is_done() or (self._had_visitors and not loads):
            self._last_busy = time.monotonic()
        return time.monotonic() - max(self._last_busy, priority.last_edit, *loads) > QUIET


async def visit_every_page() -> None:
    client = _HeadlessClient()
    await client.open()
    for page in client.pages[1:]:
        await client.open(page)
        if client.sections:
            await client.open(page, sections=client.sections)
        for label in client.tabs[1:]:
            await client.open(page, label)
    runtime.get_instance().close_session(client.session)
    await asyncio.to_thread(memory.give_back)
