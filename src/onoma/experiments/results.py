"""The base class of experiments' results, which can be shown as a table, JSON or a chart."""

from typing import TYPE_CHECKING, Any

import msgspec

from onoma.experiments import charts
from onoma.runtime.atomic import atomic_file
from onoma.runtime.paths import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    """`str(result)` is a table."""

    def as_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def figure(self) -> "Figure":
        raise NotImplementedError

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self.as_dict())).decode()

    def chart(self, path: PathLike) -> None:
        """Save the figure, in the format that the file's extension names."""
        kind = charts.chart_format(path)
        with atomic_file(path) as stream:
            self.figure().savefig(stream, format=kind)
