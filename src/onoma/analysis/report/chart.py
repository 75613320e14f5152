"""Precision against recall, drawn in SVG."""

from collections.abc import Iterator, Mapping
from math import ceil, floor, hypot
from typing import NamedTuple

from onoma.scoring.report import Counts

_WIDTH, _HEIGHT = 480, 330
_LABEL_DISTANCE = 42


class _Axis(NamedTuple):
    ticks: range
    first: int
    last: int
    """`first` and `last` are the pixel positions of the first and the last tick."""

    @classmethod
    def of(cls, values: list[float], first: int, last: int) -> "_Axis":
        step = next((s for s in (1, 2, 5, 10) if max(values) - min(values) < 6 * s), 20)
        low = min(floor(min(values) / step) * step, 100 - step)
        return cls(
            range(low, max(ceil(max(values) / step) * step, low + step) + 1, step), first, last
        )

    def pixel(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.first + share * (self.last - self.first), 1)


def precision_recall_svg(thresholds: Mapping[float, Counts]) -> str:
    points = {
        threshold: counts for threshold, counts in thresholds.items() if counts.tp + counts.fp
    }
    if not points:
        return ""
    x_axis = _Axis.of([counts.recall for counts in points.values()], 52, _WIDTH - 40)
    y_axis = _Axis.of([counts.precision for counts in points.values()], _HEIGHT - 46, 22)
    pixels = [(x_axis.pixel(c.recall), y_axis.pixel(c.precision)) for c in points.values()]
    line = " ".join(f"{x},{y}" for x, y in pixels)
    marks, last_label = [], (-100.0, -100.0)
    for (threshold, counts), (x, y) in zip(points.items(), pixels, strict=True):
        hint = f"At {threshold:g}: precision {counts.precision:.1f}, recall {counts.recall:.1f}"
        marks.append(f'<circle cx="{x}" cy="{y}" r="3.5"><title>{hint}</title></circle>')
        if hypot(x - last_label[0], y - last_label[1]) > _LABEL_DISTANCE:
            marks.append(f'<text x="{x + 7}" y="{y - 7}">{threshold:g}</text>')
            last_label = x, y
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Precision against recall">'
        f'{"".join(_grid(x_axis, y_axis))}<polyline points="{line}"/>{"".join(marks)}</svg>'
    )


def _grid(x_axis: _Axis, y_axis: _Axis) -> Iterator[str]:
    for tick in x_axis.ticks:
        x = x_axis.pixel(tick)
        yield f'<path d="M{x} {y_axis.first}V{y_axis.last}"/>'
        yield f'<text x="{x}" y="{y_axis.first + 18}" text-anchor="middle">{tick}</text>'
    for tick in y_axis.ticks:
        y = y_axis.pixel(tick)
        yield f'<path d="M{x_axis.first} {y}H{x_axis.last}"/>'
        yield f'<text x="{x_axis.first - 8}" y="{y + 4}" text-anchor="end">{tick}</text>'
    yield f'<text x="{_WIDTH / 2}" y="{_HEIGHT - 6}" text-anchor="middle">Recall</text>'
    yield f'<text transform="translate(12 {_HEIGHT / 2 - 12})rotate(-90)" text-anchor="middle">'
    yield "Precision</text>"
