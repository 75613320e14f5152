"""The routes."""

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
from onoma.server.guard import Gate, RedactingErrorMiddleware
from onoma.server.messages import (
    Refusal,
    Schemas,
    Served,
    SpanRequest,
    Tagged,
    TagRequest,
    answer,
    encoded,
    parsed,
)
from onoma.server.page import add_page

_SHORT = 4_000
"""The bytes of the longest body that is tagged on the event loop. A thread would cost it more."""


def create_app(
    models: Mapping[str, Model], *, api_key: str | None = None, max_bytes: int = 10_000_000
) -> FastAPI:
    """An ASGI application that serves these models, and no others, under these names."""
    gate, schemas = Gate(api_key, max_bytes), Schemas()
    batchers = {name: Batcher(model) for name, model in models.items()}
    # FastAPI's own pages load their scripts from another host.
    app = FastAPI(title="Onoma", version=onoma.__version__, docs_url=None, redoc_url=None)
    app.add_middleware(RedactingErrorMiddleware)

    def described(request: Any, response: Any) -> dict[str, Any]:
        return schemas.operation(request, response) | {"security": [{"key": []}] if api_key else []}

    def chosen(name: str | None) -> Batcher:
        if name is None and len(batchers) == 1:
            [name] = batchers
        if name is None:
            raise HTTPException(422, f'Name a "model" in the body. {choices("", batchers)}')
        if name not in batchers:
            raise HTTPException(404, f"That model is not served. {choices(name[:99], batchers)}")
        return batchers[name]

    @app.post("/tag", openapi_extra=described(TagRequest, Tagged | list[Tagged]))
    async def tag(request: Request) -> Response:
        """Find the entities in a text. A batch is answered with a list, in its order."""
        async with gate.body(request) as body:
            short = len(body) <= _SHORT
            asked = parsed(body, TagRequest) if short else await to_thread(parsed, body, TagRequest)
            batcher = chosen(asked.model)
            if short and asked.text is not None:
                return answer(_line(await batcher.tag(asked.text), asked))
            return answer(await to_thread(_tagged, batcher.model, asked))

    @app.post("/explain", openapi_extra=described(SpanRequest, Explanation))
    async def explain(request: Request) -> Response:
        """Say what speaks for and against a span's label."""
        async with gate.body(request) as body:
            asked = await to_thread(parsed, body, SpanRequest)
            model = chosen(asked.model).model
            found = await to_thread(
                onoma.explain, model, asked.text, asked.start, asked.end, label=asked.label
            )
            return answer(encoded(found))

    @app.post("/draw", include_in_schema=False)
    async def draw(request: Request) -> Response:
        async with gate.body(request) as body:
            asked = await to_thread(parsed, body, TagRequest)
            return answer(await to_thread(_drawn, chosen(asked.model).model, asked.text or ""))

    @app.get("/models", name="models", openapi_extra=described(None, list[Served]))
    async def served(request: Request) -> Response:
        """List the models."""
        gate.admit(request)
        listed = [Served(name, m.language.code or None, m.labels) for name, m in models.items()]
        return answer(encoded(listed))

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer at once, and without a key."""
        return {"status": "ok"}

    @app.head("/health", include_in_schema=False)
    async def health_head() -> None: ...

    async def refuse(_: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return answer(encoded(Refusal(error.detail)), error.status_code, error.headers)
        return answer(encoded(Refusal(str(error))), 422)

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


def _line(document: onoma.Document, asked: TagRequest) -> bytes:
    document.id = None if asked.id is None else str(asked.id)
    return line_of(document)


def _tagged(model: Model, asked: TagRequest) -> bytes:
    if asked.text is not None:
        return _line(model(asked.text), asked)
    return b"[%b]" % b",".join(map(line_of, model.pipe(asked.texts or ())))


def _drawn(model: Model, text: str) -> bytes:
    """For the page: the text as HTML, and the entities in the order of their elements."""
    entities = model(text).entities
    return encoded({"html": markup(text, entities), "entities": entities})
