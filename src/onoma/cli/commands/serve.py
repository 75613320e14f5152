"""`onoma serve`"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import onoma
from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.errors import OnomaError


@dataclass
class _Models(ModelOptions):
    model: Annotated[  # type: ignore[assignment]
        list[str],
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A model file, or a ready model such as de. May be repeated.",
        ),
    ]

    def load_one(self, source: str) -> "onoma.Model":
        options: dict[str, Any] = {**vars(self), "model": source}
        return ModelOptions(**options).load()


@expand_options
def serve(
    models: _Models,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 is everywhere.")
    ] = "127.0.0.1",
    api_key: Annotated[
        str | None,
        Option(metavar="KEY", help="A key that requests must bear. By default ONOMA_API_KEY."),
    ] = None,
    max_bytes: Annotated[
        int, Option(min=1, metavar="N", help="Refuse a larger body.")
    ] = 10_000_000,
) -> None:
    """Tag over HTTP, with a page to try it on."""
    from onoma import server

    sources: dict[str, str] = {}
    for source in models.model:
        name = Path(source).name.removesuffix(".onoma")
        if sources.setdefault(name, source) != source:
            raise OnomaError(f'{sources[name]} and {source} would both be "{name}". Rename one.')
    # Not typer's `envvar`, which would take an empty key for none, and leave the server open.
    key = os.environ.get("ONOMA_API_KEY") if api_key is None else api_key
    with server.listen(host, port) as listener:
        loaded = {name: models.load_one(source) for name, source in sources.items()}
        server.run(listener, loaded, key, max_bytes)
