"""The page at /, which loads nothing from another host."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, Response

from onoma.formats.html import STYLE

_FOLDER = Path(__file__).parent
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def add_page(app: FastAPI) -> None:
    for path, content, kind in (
        ("/", (_FOLDER / "index.html").read_bytes(), "text/html"),
        ("/page.js", (_FOLDER / "page.js").read_bytes(), "text/javascript"),
        ("/page.css", STYLE.encode() + (_FOLDER / "page.css").read_bytes(), "text/css"),
    ):
        app.add_api_route(path, _static_route(content, kind), include_in_schema=False)


def _static_route(content: bytes, kind: str) -> Callable[[], Awaitable[Response]]:
    async def route() -> Response:
        return Response(content, headers=_HEADERS, media_type=kind)

    return route
