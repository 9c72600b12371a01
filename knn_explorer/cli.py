"""`knn-explorer`: serve the app through uvicorn.

`streamlit run` serves the same app, but opens its socket without TCP_NODELAY, so that a reply
can wait 40 ms for an acknowledgement.
"""

import argparse
import asyncio
import gc
import os
import re
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.auto import AutoHTTPProtocol

HERE = Path(__file__).parent
SITE = HERE / "site" if (HERE / "site").is_dir() else HERE.parent  # installed, or a checkout
LOOPBACK = ("127.0.0.1", "localhost", "::1")


class NoDelayProtocol(AutoHTTPProtocol):  # type: ignore[misc, valid-type]
    """Sets TCP_NODELAY on each connection, which keeps it on becoming a WebSocket.

    asyncio does so only if the socket's `proto` says TCP. On macOS and Windows, that of an
    accepted socket is 0.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:
        with suppress(OSError):  # macOS refuses if the visitor has already gone
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        super().connection_made(transport)


def make_server(app: ASGIApp, host: str, port: int) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        host=host,
        port=port,
        http=NoDelayProtocol,
        log_config=None,  # Streamlit sets up uvicorn's loggers
        access_log=False,
        ws_per_message_deflate=False,  # maps arrive compressed; the rest is small
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


def port_number(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)


def host_name(text: str) -> str:
    """Streamlit compares names alone, so one with a scheme, a port or a path would never match."""
    if not re.fullmatch(r"\*|(\*\.)?[\w.-]+|[\da-fA-F]*(:[\da-fA-F.]*){2,}", text, re.ASCII):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a host name. Write one like school.example, in ASCII, with no "
            "scheme or port"
        )
    return text


def parser() -> argparse.ArgumentParser:
    command = argparse.ArgumentParser(
        prog="knn-explorer", description="Start KNN Explorer and open it in a browser."
    )
    add = command.add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help="a table that all visitors start with")
    add("--port", type=port_number, default=8501, help="the port to use (default: %(default)s)")
    add(
        "--host",
        default=LOOPBACK[0],
        help="the address to listen on (default: %(default)s); use 0.0.0.0 to let other computers "
        "connect",
    )
    add(
        "--prefix",
        default="",
        metavar="PATH",
        help="serve the app under this URL path, for example behind a proxy",
    )
    add(
        "--allow-host",
        type=host_name,
        action="append",
        default=[],
        metavar="NAME",
        help="also accept requests for this host name; you can repeat this option",
    )
    add("--no-browser", action="store_true", help="do not open a browser")
    add("--version", action="version", version=f"%(prog)s {version('knn-explorer')}")
    return command


def announce(server: uvicorn.Server, url: str, browse: bool) -> None:
    while not server.started:
        time.sleep(0.02)
    print(f"KNN Explorer is at {url} (press Ctrl+C to stop it)", flush=True)
    # Without a display, webbrowser would start a text browser in this terminal.
    if browse and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
        webbrowser.open(url)


def serve() -> None:
    command = parser()
    options = command.parse_args()
    prefix = options.prefix.strip("/")
    if prefix:
        os.environ["STREAMLIT_SERVER_BASE_URL_PATH"] = prefix
    if options.allow_host or options.host not in LOOPBACK:
        # A class reaches a teacher's laptop by whatever address the network gave it.
        names = [*LOOPBACK, *options.allow_host] if options.allow_host else ["*"]
        os.environ["STREAMLIT_SERVER_ALLOWED_HOSTS"] = " ".join(names)

    sys.path.insert(0, str(SITE))
    gc.disable()  # imports make many objects and little garbage
    from pages.shared.server import compiler

    compiler.start()  # before the app, which takes seconds to import
    from app import app
    from knn_core import InputError
    from pages.shared.session import data

    gc.enable()
    try:
        if options.file:
            data.start_everyone_with(options.file)
    except (InputError, OSError) as error:
        command.error(f"cannot use {options.file}: {error}")

    server = make_server(app, options.host, options.port)
    host = "localhost" if options.host in (*LOOPBACK, "0.0.0.0", "::") else options.host
    url = f"http://{host}:{options.port}/{prefix}"
    browse = not options.no_browser
    threading.Thread(target=announce, args=(server, url, browse), daemon=True).start()
    server.run()


def main() -> None:
    with suppress(KeyboardInterrupt):  # also during the seconds that the app takes to import
        serve()
