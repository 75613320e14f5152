"""Opening the socket, and running uvicorn on it."""

import logging
import socket
from collections.abc import Mapping
from ipaddress import ip_address

import uvicorn

from onoma.errors import OnomaError
from onoma.model.recogniser import Model
from onoma.server.application import create_app
from onoma.server.middleware import LoopbackOnlyMiddleware

_WARM_UP = "Anna Kowalska besucht die Universität Köln. Uniwersytet w Łodzi. አበበ አዲስ አበባ ገባ።"


def listen(host: str, port: int) -> socket.socket:
    """Bind the port. Do so before loading models, so that a mistake is reported at once."""
    if not host:  # which would mean every address, and may be a variable that was not set
        raise OnomaError("--host is empty. Give an address, such as 127.0.0.1.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise OnomaError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None
    # asyncio sets this only on sockets of its own. Without it each answer may wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(
    listener: socket.socket, models: Mapping[str, Model], api_key: str | None, max_bytes: int
) -> None:
    """Serve until the process gets a signal to stop."""
    app = create_app(models, api_key=api_key, max_bytes=max_bytes)
    for model in models.values():
        model(_WARM_UP)  # compiles, and refuses a model that cannot tag plain text
    host, port = listener.getsockname()[:2]
    log = logging.getLogger("onoma")
    if api_key is None and ip_address(host).is_loopback:
        app.add_middleware(LoopbackOnlyMiddleware)
    elif api_key is None:
        log.warning("Warning: Whoever reaches this port may use it. Set ONOMA_API_KEY.")
    address = f"[{host}]" if ":" in host else host
    log.info("Serving %s at http://%s:%d/", ", ".join(models), address, port)
    # An access log would hold query strings, where a client may have put its text.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", lifespan="off", timeout_graceful_shutdown=10
    )
    uvicorn.Server(config).run([listener])
