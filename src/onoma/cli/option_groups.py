"""Options that several commands take together, declared once as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def expand_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each parameter that is a dataclass, and pass the command one."""
    own = inspect.signature(command).parameters
    kinds: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(kind).parameters for name, kind in kinds.items()}

    @wraps(command)
    def run(**options: Any) -> None:
        bundles = {
            name: kind(**{field: options.pop(field) for field in fields[name]})
            for name, kind in kinds.items()
        }
        command(**bundles, **options)

    parameters = [parameter for name, parameter in own.items() if name not in kinds]
    parameters += [parameter for bundle in fields.values() for parameter in bundle.values()]
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    parameters.sort(key=lambda parameter: parameter.default is not parameter.empty)
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
