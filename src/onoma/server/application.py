"""The server's routes."""

from asyncio import to_thread
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response

import onoma
from onoma.analysis.explain.explanation import Explanation
from onoma.errors import OnomaError, choices
from onoma.formats.html import markup
from onoma.formats.json.jsonl import line_of
from onoma.model.recogniser import Model
from onoma.server.batching import Batcher
from onoma.server.guard import RequestGuard
from onoma.server.messages import (
    OpenApiSchemas,
    Refusal,
    Served,
    SpanRequest,
    Tagged,
    TagRequest,
    encode_json,
    json_response,
    parse_body,
)
from onoma.server.middleware import RedactingErrorMiddleware
from onoma.server.page import add_page

_MAX_INLINE_BYTES = 4_000
"""A body up to this size is tagged on the event loop, since a thread would take longer."""


def create_app(
    models: Mapping[str, Model], *, api_key: str | None = None, max_bytes: int = 10_000_000
) -> FastAPI:
    """An ASGI application that serves these models, and no others, under these names."""
    guard, schemas = RequestGuard(api_key, max_bytes), OpenApiSchemas()
    batchers = {name: Batcher(model) for name, model in models.items()}
    # FastAPI's own pages load their scripts from another host.
    app = FastAPI(title="Onoma", version=onoma.__version__, docs_url=None, redoc_url=None)
    app.add_middleware(RedactingErrorMiddleware)

    def describe(request: Any, response: Any) -> dict[str, Any]:
        return schemas.operation(request, response) | {"security": [{"key": []}] if api_key else []}

    def batcher_for(name: str | None) -> Batcher:
        if name is None and len(batchers) == 1:
            [name] = batchers
        if name is None:
            raise HTTPException(422, f'Name a "model" in the body. {choices("", batchers)}')
        if name not in batchers:
            raise HTTPException(404, f"That model is not served. {choices(name[:99], batchers)}")
        return batchers[name]

    @app.post("/tag", openapi_extra=describe(TagRequest, Tagged | list[Tagged]))
    async def tag(request: Request) -> Response:
        """Find the entities in a text. A batch is answered with a list, in its order."""
        async with guard.body(request) as body:
            is_short = len(body) <= _MAX_INLINE_BYTES
            query = (
                parse_body(body, TagRequest)
                if is_short
                else await to_thread(parse_body, body, TagRequest)
            )
            batcher = batcher_for(query.model)
            if is_short and query.text is not None:
                return json_response(_encode_document(await batcher.tag(query.text), query))
            return json_response(await to_thread(_tag_to_json, batcher.model, query))

    @app.post("/explain", openapi_extra=describe(SpanRequest, Explanation))
    async def explain(request: Request) -> Response:
        """Say what speaks for and against a span's label."""
        async with guard.body(request) as body:
            query = await to_thread(parse_body, body, SpanRequest)
            model = batcher_for(query.model).model
            found = await to_thread(
                onoma.explain, model, query.text, query.start, query.end, label=query.label
            )
            return json_response(encode_json(found))

    @app.post("/draw", include_in_schema=False)
    async def draw(request: Request) -> Response:
        async with guard.body(request) as body:
            query = await to_thread(parse_body, body, TagRequest)
            return json_response(
                await to_thread(_draw_to_json, batcher_for(query.model).model, query.text or "")
            )

    @app.get("/models", name="models", openapi_extra=describe(None, list[Served]))
    async def served(request: Request) -> Response:
        """List the models."""
        guard.authenticate(request)
        listed = [Served(name, m.language.code or None, m.labels) for name, m in models.items()]
        return json_response(encode_json(listed))

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer at once, and without a key."""
        return {"status": "ok"}

    @app.head("/health", include_in_schema=False)
    async def health_head() -> None: ...

    async def refuse(_: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return json_response(
                encode_json(Refusal(error.detail)), error.status_code, error.headers
            )
        return json_response(encode_json(Refusal(str(error))), 422)

    app.add_exception_handler(HTTPException, refuse)
    app.add_exception_handler(OnomaError, refuse)
    add_page(app)
    generate = app.openapi
    components = {
        "schemas": schemas.components,
        "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
    }
    app.openapi = lambda: generate() | {"components": components}  # type: ignore[method-assign]
    return app


def _encode_document(document: onoma.Document, query: TagRequest) -> bytes:
    document.id = None if query.id is None else str(query.id)
    return line_of(document)


def _tag_to_json(model: Model, query: TagRequest) -> bytes:
    if query.text is not None:
        return _encode_document(model(query.text), query)
    return b"[%b]" % b",".join(map(line_of, model.pipe(query.texts or ())))


def _draw_to_json(model: Model, text: str) -> bytes:
    """Return the text as HTML for the page, and the entities in the order of their elements."""
    entities = model(text).entities
    return encode_json({"html": markup(text, entities), "entities": entities})
