"""What the app adds to Streamlit's server: its routes, its middleware, and start-up work."""

import asyncio
import gc
import sys
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Route, WebSocketRoute
from threadpoolctl import threadpool_limits

from pages.shared.server import (
    addresses,
    assets,
    cache_warmup,
    downloads,
    housekeeping,
    precompile,
    receiving,
    socket,
    viewing,
)
from pages.shared.session import memory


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
    background = housekeeping.run(), cache_warmup.visit_every_page()
    tasks = [asyncio.create_task(coroutine) for coroutine in background]
    yield
    for task in tasks:
        task.cancel()


MIDDLEWARE = [
    Middleware(addresses.OwnAddressesOnly),
    Middleware(addresses.RelativeRedirects),
    Middleware(viewing.ViewerPages),
    Middleware(receiving.RoomForUploads),
]
ROUTES: list[BaseRoute] = [
    route
    for prefix in ("", "/{prefix:path}")
    for route in (
        Route(prefix + "/knn/assets/{version}/{name:path}", assets.serve),
        Route(prefix + "/knn/download", partial(downloads.serve, viewing.workspace_of)),
        Route(prefix + "/knn/view", viewing.begin, methods=["POST"]),
        WebSocketRoute(prefix + "/knn/live/{token}", socket.serve),
    )
]
