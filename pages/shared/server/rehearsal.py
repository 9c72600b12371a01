"""While nobody needs the server, it visits its own pages once, so that their results are ready.

What it computes is on the data that everyone starts with, and so is shared.
"""

import asyncio
import time

from streamlit import runtime
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from pages.shared.server import precompile
from pages.shared.session import memory, turns, visitors
from pages.shared.session.job import scheduler

QUIET = 3  # seconds


class _Tab:
    """Takes a browser's place for Streamlit."""

    client_context = None

    def __init__(self) -> None:
        self.pages: list[str] = []
        self.tabs: list[str] = []
        self.session = runtime.get_instance().connect_session(self, {})
        self._row, self._running = "", False
        self._company, self._needed = False, time.monotonic()

    def write_forward_msg(self, msg: ForwardMsg) -> None:
        block = msg.delta.add_block
        if msg.HasField("navigation"):
            self.pages = [page.page_script_hash for page in msg.navigation.app_pages]
        elif block.HasField("tab_container"):
            self._row, self.tabs = block.tab_container.id, []
        elif block.HasField("tab"):
            self.tabs.append(block.tab.label)
        elif msg.HasField("script_finished"):
            self._running = False

    async def open(self, page: str = "", tab: str = "") -> None:
        while not self._has_turn():
            await asyncio.sleep(0.1)
        state, self._running, self.tabs = ClientState(page_script_hash=page), True, []
        if tab:
            state.widget_states.widgets.add(id=self._row, string_value=tab)
        runtime.get_instance().handle_backmsg(self.session, BackMsg(rerun_script=state))
        while self._running or self._is_working():
            await asyncio.sleep(0.1)
            visitors.pause(self.session, not self._has_turn())

    def _is_working(self) -> bool:
        space = visitors.of_session(self.session)
        return bool(space and any(job.queued and not job.done for job in list(space.jobs.values())))

    def _has_turn(self) -> bool:
        """Not while the server is in use, nor once all who came have left."""
        loads = visitors.last_runs(but=self.session)
        self._company |= bool(loads)
        working = scheduler.works_for_others(visitors.of_session(self.session))
        if working or not precompile.is_done() or (self._company and not loads):
            self._needed = time.monotonic()
        return time.monotonic() - max(self._needed, turns.last_edit, *loads) > QUIET


async def visit_every_page() -> None:
    tab = _Tab()
    await tab.open()
    for page in tab.pages[1:]:
        await tab.open(page)
        for label in tab.tabs[1:]:
            await tab.open(page, label)
    runtime.get_instance().close_session(tab.session)
    await asyncio.to_thread(memory.give_back)
