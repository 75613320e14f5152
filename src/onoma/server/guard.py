"""What stands between the network and the routes."""

import hmac
import logging
import re
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from onoma.errors import OnomaError
from onoma.server.messages import Refusal, answer, encoded

_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_MOST_WAITING, _ALWAYS_ADMITTED = 200_000_000, 20_000
"""Bytes: of all other bodies that await an answer, and of a body that is too small to matter."""


class Gate:
    """Admits a request by its headers, and only then reads its body."""

    def __init__(self, api_key: str | None, max_bytes: int) -> None:
        if api_key is not None and not re.fullmatch("[!-~]+", api_key):
            raise OnomaError("The API key must be visible ASCII characters, and at least one.")
        self._api_key, self._max_bytes = api_key, max_bytes
        self._waiting = 0

    def admit(self, request: Request) -> None:
        if self._api_key is None:
            return
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(key.strip().encode(), self._api_key.encode())
        if not matches or scheme.lower() != "bearer":
            detail = 'The API key is missing or wrong. Send it as "Authorization: Bearer KEY".'
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    @asynccontextmanager
    async def body(self, request: Request) -> AsyncIterator[bytes]:
        """Its bytes count as waiting until the block ends."""
        self.admit(request)
        self._limit(int(request.headers.get("content-length", 0)))
        chunks, size = [], 0
        try:
            async for chunk in request.stream():  # a chunked body announces no length
                self._waiting += len(chunk)
                self._limit(size := size + len(chunk))
                if size > _ALWAYS_ADMITTED and self._waiting - size > _MOST_WAITING:
                    detail = "The server has too much text waiting. Try again in a moment."
                    raise HTTPException(503, detail, {"Retry-After": "5"})
                chunks.append(chunk)
            yield b"".join(chunks)
        finally:
            self._waiting -= size

    def _limit(self, size: int) -> None:
        if size > self._max_bytes:
            raise HTTPException(
                413,
                f"The body is larger than {self._max_bytes:,} bytes. "
                "Divide it, or start the server with a higher --max-bytes.",
            )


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
            await answer(encoded(refusal), 500)(scope, receive, send)


class LoopbackOnly:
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
        await answer(encoded(refusal), 403)(scope, receive, send)
