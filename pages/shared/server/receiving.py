"""An upload is measured against the free memory as it arrives."""

import asyncio
from collections import deque
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from knn_core.table.grid import MAX_BYTES
from pages.shared.session import memory, visitors

LONGEST_BODY = MAX_BYTES + memory.MB  # with the form around the file
TOO_LARGE = f"The file is larger than the limit of {MAX_BYTES // memory.MB} MB."


class RoomForUploads:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "PUT":
            return await self.app(scope, receive, send)
        request, chunks = Request(scope, receive), deque[bytes]()

        async def replay() -> Message:
            if not chunks:
                return await receive()
            return {"type": "http.request", "body": chunks.popleft(), "more_body": bool(chunks)}

        with suppress(ClientDisconnect):
            if not (refusal := await _receive(request, chunks)):
                return await self.app(scope, replay, send)
            if space := visitors.of_session(request.url.path.rpartition("/")[0].rpartition("/")[2]):
                space.refused = refusal
                space.wake()
            await PlainTextResponse(refusal, 413)(scope, receive, send)
        return None


async def _receive(request: Request, chunks: deque[bytes]) -> str:
    """Store the body in `chunks`, or return why not. A browser reads no reply before the end."""
    size, refusal = 0, ""
    async for chunk in request.stream():
        size += len(chunk)
        if not refusal:
            chunks.append(chunk)
            refusal = TOO_LARGE if size > LONGEST_BODY else await _refusal_to_copy(size)
        if refusal:
            chunks.clear()
    return refusal


async def _refusal_to_copy(size: int) -> str:
    """Streamlit will make one copy of what has arrived."""
    if size > memory.free(large=size > memory.SMALL):
        await asyncio.to_thread(memory.make_room)
        if size > memory.free(large=size > memory.SMALL):
            return str(memory.NoRoom.for_work("Receiving the file"))
    return ""
