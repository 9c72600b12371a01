"""The server that `knn-explorer` makes."""

import asyncio
import socket

from starlette.responses import Response

from knn_explorer import cli


def test_a_connection_has_nodelay_where_asyncio_would_not_set_it():
    seen = []

    async def app(scope, receive, send):
        if scope["type"] == "http":
            (connection,) = server.server_state.connections
            line = connection.transport.get_extra_info("socket")
            seen.append((line.proto, bool(line.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))))
            server.should_exit = True
            await Response()(scope, receive, send)

    server = cli.make_server(app, "127.0.0.1", 0)
    # What this listener accepts has `proto` 0 on every system, as all does on macOS and Windows.
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as client,
    ):
        client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        asyncio.run(asyncio.wait_for(server.serve([listener]), 60))
    assert seen == [(0, True)]
