"""Checking a request's API key and the size of its body."""

import hmac
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException, Request

from onoma.errors import OnomaError

_MAX_WAITING_BYTES = 200_000_000
"""A request is refused while the other unanswered bodies add up to more than this."""
_SMALL_BODY_BYTES = 20_000
"""A body up to this size is accepted however much is waiting."""


class RequestGuard:
    """Checks a request's headers, and only then reads its body."""

    def __init__(self, api_key: str | None, max_bytes: int) -> None:
        if api_key is not None and not re.fullmatch("[!-~]+", api_key):
            raise OnomaError("The API key must be visible ASCII characters, and at least one.")
        self._api_key, self._max_bytes = api_key, max_bytes
        self._waiting_bytes = 0

    def authenticate(self, request: Request) -> None:
        if self._api_key is None:
            return
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(key.strip().encode(), self._api_key.encode())
        if not matches or scheme.lower() != "bearer":
            detail = 'The API key is missing or wrong. Send it as "Authorization: Bearer KEY".'
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    @asynccontextmanager
    async def body(self, request: Request) -> AsyncIterator[bytes]:
        """Read the body. Its bytes count as waiting until the `with` block ends."""
        self.authenticate(request)
        self._check_size(int(request.headers.get("content-length", 0)))
        chunks, size = [], 0
        try:
            async for chunk in request.stream():  # a chunked body announces no length
                self._waiting_bytes += len(chunk)
                self._check_size(size := size + len(chunk))
                if size > _SMALL_BODY_BYTES and self._waiting_bytes - size > _MAX_WAITING_BYTES:
                    detail = "The server has too much text waiting. Try again in a moment."
                    raise HTTPException(503, detail, {"Retry-After": "5"})
                chunks.append(chunk)
            yield b"".join(chunks)
        finally:
            self._waiting_bytes -= size

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise HTTPException(
                413,
                f"The body is larger than {self._max_bytes:,} bytes. "
                "Divide it, or start the server with a higher --max-bytes.",
            )
