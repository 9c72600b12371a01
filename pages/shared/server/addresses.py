"""The addresses at which the app answers, what it says at any other, and its redirects."""

import logging
import time
from urllib.parse import quote, urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

# A page cannot read why its socket was refused. But Streamlit's page asks for this first, and
# shows the answer if it is an error, provided that it is JSON and its status is not 403.
BEFORE_SOCKET = "/_stcore/host-config"
LINES_PER_HOUR = 10
LONGEST_NAME = 253  # characters, as in DNS


class RefusalLog:
    """Logs each reason once an hour, and only a few reasons, since any client can cause them."""

    def __init__(self) -> None:
        self._reasons: set[str] = set()
        self._hour_began = time.monotonic()

    def add(self, reason: str) -> None:
        if time.monotonic() - self._hour_began >= 3600:
            self._reasons, self._hour_began = set(), time.monotonic()
        if reason in self._reasons or len(self._reasons) == LINES_PER_HOUR:
            return
        self._reasons.add(reason)
        logger = logging.getLogger(__name__)
        logger.warning(reason.replace("\n", " "))
        if len(self._reasons) == LINES_PER_HOUR:
            logger.warning("Further refused addresses will not be logged for up to an hour.")


class OwnAddressesOnly:
    """Refuse an unknown host name, and a socket opened by another site's page, and say why.

    Streamlit would refuse the socket too, but with a blank page, and only after looking up its
    public address on the internet.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.log = app, RefusalLog()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (reason := _reason_to_refuse(scope)):
            return await self.app(scope, receive, send)
        self.log.add(reason)
        if scope["type"] == "websocket":
            return await WebSocket(scope, receive, send).close(1008)
        response = JSONResponse if scope["path"].endswith(BEFORE_SOCKET) else PlainTextResponse
        headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
        return await response(reason, 400, headers)(scope, receive, send)


def _reason_to_refuse(scope: Scope) -> str | None:
    if scope["type"] == "http" and scope["path"].endswith("/_stcore/health"):
        return None  # a load balancer asks for this by IP address
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not is_host_allowed(host):
        name = _printable(_without_port(host))
        return (
            f'KNN Explorer does not answer to the host name "{name}".\n'
            "If that is this server's name, restart it with\n"
            f"knn-explorer --allow-host {name}\n"
            "or, for streamlit run, set\n"
            f"STREAMLIT_SERVER_ALLOWED_HOSTS={name}"
        )
    origin = _origin_of_page(scope, headers)
    allowed = f"http://{host}", f"https://{host}", *st.get_option("server.corsAllowedOrigins")
    if origin is None or origin in allowed:
        return None
    return (
        f"KNN Explorer refused a page at\n{_printable(origin)}\n"
        f'because its Host header was "{_printable(host)}".\n'
        "If that page is this server's, make the proxy keep\n"
        "the host name and the port. In nginx, write\n"
        "proxy_set_header Host $http_host;\n"
        "If the proxy cannot, restart the server with\n"
        f"STREAMLIT_SERVER_CORS_ALLOWED_ORIGINS={_printable(origin)}"
    )


def _origin_of_page(scope: Scope, headers: Headers) -> str | None:
    """The origin of the page that is opening a socket, or is about to."""
    if scope["type"] == "websocket":
        return headers.get("origin")
    # A GET to the page's own origin has no Origin header.
    if scope["path"].endswith(BEFORE_SOCKET) and "referer" in headers:
        return "/".join(headers["referer"].split("/")[:3])
    return None


def _without_port(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdecimal() else host).strip("[]")


def _printable(name: str) -> str:
    """A client's text, with nothing that HTML, a terminal or a shell would act on."""
    return quote(name, safe=":/[]")[:LONGEST_NAME]


class RelativeRedirects:
    """Leave the scheme and the host out of redirects, all of which stay within the app.

    Starlette adds a missing last slash with a whole URL, whose scheme and port are wrong behind
    a proxy. Given only a path, the browser keeps its own.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_relative(message: Message) -> None:
            if message["type"] == "http.response.start" and 300 <= message["status"] < 400:
                headers = MutableHeaders(scope=message)
                if location := headers.get("location"):
                    headers["location"] = urlsplit(location)._replace(scheme="", netloc="").geturl()
            await send(message)

        await self.app(scope, receive, send_relative)
