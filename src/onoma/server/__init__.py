"""Tagging over HTTP."""

from onoma.runtime.extras import require_extra

with require_extra("serve", "The server"):
    import fastapi  # noqa: F401
    import uvicorn  # noqa: F401

from onoma.server.application import create_app
from onoma.server.listening import listen, run

__all__ = ["create_app", "listen", "run"]
