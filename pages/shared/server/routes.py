"""What the app adds to Streamlit's server: its routes, its middleware, and start-up work."""

import asyncio
import gc
import sys
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from threadpoolctl import threadpool_limits

from knn_core.table.grid import MAX_BYTES
from pages.shared.server import (
    addresses,
    assets,
    downloads,
    housekeeping,
    precompile,
    rehearsal,
    socket,
)
from pages.shared.session import memory, visitors


class RoomForUploads:
    """Refuse a file that there would be no memory to hold, before any of it is kept."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "PUT":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        size = min(int(request.headers.get("content-length", MAX_BYTES)), MAX_BYTES)
        need = 2 * size  # as it arrives, and as Streamlit copies it
        if need > memory.free(large=True):
            await asyncio.to_thread(memory.make_room)
        with suppress(MemoryError), memory.reserving(need):
            with suppress(ClientDisconnect):
                await self.app(scope, receive, send)
            return None
        why = str(memory.NoRoom.for_work("Receiving the file"))
        with suppress(ClientDisconnect):
            async for _ in request.stream():  # a browser hears no answer until it has sent all
                pass
        if space := visitors.of_session(request.url.path.rpartition("/")[0].rpartition("/")[2]):
            space.refused = why
            space.wake()
        return await PlainTextResponse(why, 413)(scope, receive, send)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Starlette spools an upload of over 1 MB to a temporary file unless told otherwise.
    MultiPartParser.spool_max_size = (st.get_option("server.maxUploadSize") + 2) * 2**20
    # The scheduler gives each core one job, so BLAS must not start threads of its own. And an edit
    # should not wait 5 ms for the GIL each time that it needs it.
    threadpool_limits(1)
    sys.setswitchinterval(0.001)
    memory.use_one_heap()
    gc.freeze()  # the libraries' objects, which would make each collection take a tenth of a second
    # scikit-learn says this of every fit to a table of many small classes.
    warnings.filterwarnings("ignore", "The number of unique classes is greater than")
    precompile.begin()
    chores = housekeeping.run(), rehearsal.visit_every_page()
    tasks = [asyncio.create_task(chore) for chore in chores]
    yield
    for task in tasks:
        task.cancel()


MIDDLEWARE = [
    Middleware(addresses.OwnAddressesOnly),
    Middleware(addresses.RelativeRedirects),
    Middleware(RoomForUploads),
]
ROUTES: list[BaseRoute] = [
    route
    for prefix in ("", "/{prefix:path}")
    for route in (
        Route(prefix + "/knn/assets/{version}/{name:path}", assets.serve),
        Route(prefix + "/knn/download", downloads.serve),
        WebSocketRoute(prefix + "/knn/live/{token}", socket.serve),
    )
]
