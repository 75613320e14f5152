"""ASGI middleware that keeps texts out of the log, and other sites away from loopback."""

import logging
import re
import traceback

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from onoma.server.messages import Refusal, encode_json, json_response

_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)


class RedactingErrorMiddleware:
    """Middleware that logs a failure without its message, which might quote a user's text."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[-3:]
            places = ", ".join(f"{frame.filename}:{frame.lineno}" for frame in reversed(frames))
            logging.getLogger("onoma").error("A request failed: %r at %s", type(error), places)
            refusal = Refusal("The server failed. Its log says where.")
            await json_response(encode_json(refusal), 500)(scope, receive, send)


class LoopbackOnlyMiddleware:
    """Middleware against DNS rebinding, by which any web page could use a server on loopback."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if _LOOPBACK.fullmatch(Headers(scope=scope).get("host", "localhost")):
            await self._app(scope, receive, send)
            return
        refusal = Refusal(
            "The Host header does not name loopback. Use localhost, "
            "or start the server with an API key or with --host."
        )
        await json_response(encode_json(refusal), 403)(scope, receive, send)
