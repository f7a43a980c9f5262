"""Serving the app to this computer alone."""

import socket
import webbrowser
from collections.abc import Callable
from urllib.parse import urlsplit

import uvicorn
from shiny import App
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.layout import STATIC, page
from bacalc_bench.app.reading import Reader
from bacalc_bench.app.session import serve_tab
from bacalc_bench.app.worker import load_ahead
from bacalc_bench.support.errors import InputError

LOOPBACK = "127.0.0.1"


def only_own_pages(app: ASGIApp) -> ASGIApp:
    """Refuse what another site makes the browser send, directly or by pointing its own name at this computer."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_from_own_page(Headers(scope=scope)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("Forbidden", status_code=403)(scope, receive, send)

    return guarded


def _is_from_own_page(headers: Headers) -> bool:
    """Whether a request is addressed to this computer by its own name, and no other site's page has made it."""
    host = headers.get("host", "")
    name_without_port = host.rsplit(":", 1)[0]
    if name_without_port not in (LOOPBACK, "localhost"):
        return False
    origin = headers.get("origin")
    return not origin or urlsplit(origin).netloc == host


def serve(port: int, open_browser: bool, tell: Callable[[str], None]) -> None:
    """Serve until the user stops it. `tell` gets the message with the address."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
    # Otherwise a small message waits for the browser to acknowledge the one before it, which takes 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
    load_ahead()
    # This loads the catalogue and starts the readers, for which the first preview would otherwise wait.
    Reader().read(Answers(texts={"source": "demo"}))
    app = App(page(), serve_tab, static_assets=STATIC)
    settings = uvicorn.Config(only_own_pages(app), log_level="warning", timeout_graceful_shutdown=3)
    tell(f"The app is at {address} (Ctrl-C stops it).")
    if open_browser:
        webbrowser.open(address)
    uvicorn.Server(settings).run([listener])
