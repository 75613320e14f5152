"""The bodies of requests and answers: their shapes, their parsing and their OpenAPI schemas."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from fastapi import HTTPException, Response
from msgspec import Struct

from onoma.document import Entity

Body = TypeVar("Body")


class TagRequest(Struct, forbid_unknown_fields=True):
    """One `text`, or a batch of `texts`. `model` may be left out if only one is served."""

    text: str | None = None
    texts: list[str] | None = None
    model: str | None = None
    id: str | int | None = None

    def __post_init__(self) -> None:
        if (self.text is None) == (self.texts is None):
            raise ValueError('Expected either "text" or "texts"')
        if self.id is not None and self.text is None:
            raise ValueError('"id" goes with "text", and a batch is answered in its order')


class SpanRequest(Struct, forbid_unknown_fields=True):
    """A span of a text. Offsets count Unicode code points from 0, and `end` is exclusive."""

    text: str
    start: int
    end: int
    label: str | None = None
    model: str | None = None


class Tagged(Struct):
    """A text and its entities, ordered by start and then by depth."""

    text: str
    entities: list[Entity]
    id: str | None = None


class Served(Struct):
    """A model, by the name that requests give."""

    name: str
    language: str | None
    labels: list[str]


class Refusal(Struct):
    """The cause, and a remedy."""

    detail: str


_EXAMPLES: dict[type, str] = {
    TagRequest: '{"text": "in Bonn"} or {"texts": ["in Bonn", "in Ulm"]}',
    SpanRequest: '{"text": "in Bonn", "start": 3, "end": 7}',
}


def parse_body(body: bytes, shape: type[Body]) -> Body:
    try:
        # msgspec's own parser refuses the lone surrogates that JavaScript leaves in cut texts.
        return msgspec.convert(json.loads(body), shape)
    except msgspec.ValidationError as error:
        status, cause = 422, str(error)
    except (ValueError, RecursionError) as error:
        status, cause = 400, f"The body is not JSON in UTF-8: {error}"
    raise HTTPException(status, f"{cause}. Send {_EXAMPLES[shape]}.")


def encode_json(value: Any) -> bytes:
    """Encode as ASCII with escapes, in which even a lone surrogate can be written."""
    return json.dumps(msgspec.to_builtins(value)).encode()


def json_response(
    body: bytes, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(body, status, headers, "application/json")


class OpenApiSchemas:
    """OpenAPI for routes that read and write their own bodies, which FastAPI cannot see into."""

    def __init__(self) -> None:
        self.components: dict[str, Any] = {}

    def operation(self, request: Any, response: Any) -> dict[str, Any]:
        operation: dict[str, Any] = {
            "responses": {
                "200": self._content(response),
                "4XX": {"description": "Refused", **self._content(Refusal)},
            }
        }
        if request is not None:
            operation["requestBody"] = {"required": True, **self._content(request)}
        return operation

    def _content(self, shape: Any) -> dict[str, Any]:
        [schema], components = msgspec.json.schema_components(
            [shape], ref_template="#/components/schemas/{name}"
        )
        self.components |= components
        return {"content": {"application/json": {"schema": schema}}}
