"""The error analysis as one HTML page. Whatever comes from a user's files must be escaped."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from onoma.analysis.report.chart import precision_recall_svg
from onoma.analysis.report.outcomes import ERROR_KINDS, Outcome
from onoma.analysis.report.statistics import NOTHING, OTHER_SPAN, Interval, Statistics
from onoma.document import Entity
from onoma.formats.html import STYLE, escape_html, markup
from onoma.scoring.report import Counts

MAX_EXAMPLES = 200
"""The most examples that are shown of each kind of error."""
_CONTEXT_CHARACTERS = 40
_TABLED_THRESHOLDS = (0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_FIGURES = ("Precision", "Recall", "F1")


def render_page(statistics: Statistics) -> str:
    sections = {
        "Scores": _scores_section,
        "Confusion": _confusion_section,
        "Seen and unseen": _unseen_names_section,
        "Thresholds": _thresholds_section,
        "Errors": _errors_section,
    }
    links = "".join(f'<a href="#{_anchor(name)}">{name}</a>' for name in sections)
    body = "\n".join(
        f'<section id="{_anchor(name)}"><h2>{name}</h2>\n{"".join(content(statistics))}</section>'
        for name, content in sections.items()
    )
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape_html(statistics.title)}</title>
<style>{STYLE}{style}</style></head>
<body><h1>{escape_html(statistics.title)}</h1><nav>{links}</nav>
{body}
</body></html>
"""


def _scores_section(statistics: Statistics) -> Iterator[str]:
    report, intervals = statistics.report, statistics.intervals
    headline = zip(
        _FIGURES, (report.precision, report.recall, report.f1), intervals[2:5], strict=True
    )
    yield '<dl class="headline">'
    for name, value, bounds in headline:
        yield f"<div><dt>{name}</dt><dd><b>{value:.2f}</b> {_format_interval(bounds)}</dd></div>"
    yield (
        f"</dl><p>In percent, by the {report.metric} metric. The ranges are 95% intervals, from "
        f"resampling {intervals.units:,} {intervals.unit}s. All else counts exact matches.</p>"
    )
    if report.unscored:
        yield f"<p>The metric leaves out {report.unscored:,} of the predictions.</p>"
    rows = (
        [
            escape_html(label),
            *_count_cells(counts),
            _format_interval(bounds),
            _bar(counts.f1, bounds),
        ]
        for label, counts in report.types.items()
        for bounds in [intervals.types[label]]
    )
    yield _table(["Type", "Gold", "Predicted", *_FIGURES, "Interval", "0 to 100"], rows)
    if len(report.measures) > 1:
        measures = ([name, *_count_cells(counts)] for name, counts in report.measures.items())
        yield _table(["Measure", "Gold", "Predicted", *_FIGURES], measures)


def _confusion_section(statistics: Statistics) -> Iterator[str]:
    labels, cells = [*statistics.report.types, OTHER_SPAN, NOTHING], statistics.confusion
    largest = max((count for (a, b), count in cells.items() if a != b), default=1)
    yield (
        "<p>Rows are the gold, and columns the predictions. An entity that was found with other "
        f"boundaries, or at another level, counts under {OTHER_SPAN}.</p>"
        '<div class="wide"><table class="confusion"><tr><td></td>'
    )
    yield from (f'<th scope="col"><span>{escape_html(label)}</span></th>' for label in labels)
    for gold in labels:
        yield f'</tr><tr><th scope="row">{escape_html(gold)}</th>'
        for label in labels:
            count = cells[gold, label]
            shade = (
                'class="right"'
                if gold == label
                else f'style="--heat:{(count / largest) ** 0.5:.2f}"'
            )
            yield f"<td {shade}>{count:,}</td>" if count else "<td></td>"
    yield "</tr></table></div>"


def _unseen_names_section(statistics: Statistics) -> Iterator[str]:
    if not statistics.familiarity:
        yield (
            "<p>A model keeps no list of its training names. To compare the names that it has seen "
            "with new ones, give the training corpus: <code>--train FILE</code>.</p>"
        )
        return
    yield (
        "<p>A name is seen if the training corpus has an entity with the same spelling. The unseen "
        "ones show how the model will do on new kinds of text.</p>"
    )
    rows = ([name, *_count_cells(counts)] for name, counts in statistics.familiarity.items())
    yield _table(["Names", "Gold", "Predicted", *_FIGURES], rows)


def _thresholds_section(statistics: Statistics) -> Iterator[str]:
    thresholds = statistics.thresholds
    best = max(thresholds, key=lambda threshold: thresholds[threshold].f1)
    yield (
        "<p>The scores without the predictions whose confidence is below a threshold. F1 is "
        f'highest at {best:g}.</p><div class="beside">{precision_recall_svg(thresholds)}'
    )
    tabled = sorted({*_TABLED_THRESHOLDS, best})
    rows = ([f"{threshold:g}", *_count_cells(thresholds[threshold])[1:]] for threshold in tabled)
    yield _table(["Threshold", "Predicted", *_FIGURES], rows) + "</div>"


def _errors_section(statistics: Statistics) -> Iterator[str]:
    repeats: dict[str, dict[object, list[Outcome]]] = {
        kind: defaultdict(list) for kind in ERROR_KINDS
    }
    for error in statistics.errors:
        repeats[error.kind][tuple((e.text, e.label) for e in error.entities)].append(error)
    totals = Counter(error.kind for error in statistics.errors)
    yield (
        "<p>The most frequent come first, and then the most confident. An error that recurs is "
        "shown once. Hover over a prediction for its confidence.</p>"
        if totals
        else "<p>None.</p>"
    )
    for kind in filter(totals.get, ERROR_KINDS):
        groups = sorted(repeats[kind].values(), key=_frequency_and_confidence, reverse=True)
        yield (
            f'<details id="{_anchor(kind)}"><summary><b>{kind.capitalize()}: {totals[kind]:,}</b> '
            f"<span>{ERROR_KINDS[kind]}</span></summary>"
        )
        yield from (_example(statistics, group[0], len(group)) for group in groups[:MAX_EXAMPLES])
        if rest := sum(map(len, groups[MAX_EXAMPLES:])):
            yield f"<p>{rest:,} more are not shown.</p>"
        yield "</details>\n"


def _frequency_and_confidence(group: list[Outcome]) -> tuple[int, float]:
    predicted = group[0].predicted
    return len(group), predicted.confidence if predicted else 0


def _example(statistics: Statistics, error: Outcome, times: int) -> str:
    """Show the error in its context, with the gold and predicted entities that overlap it."""
    document = statistics.gold[error.document]
    first, last = min(e.start for e in error.entities), max(e.end for e in error.entities)
    text = document.text
    start = (
        text.rfind(
            " ", max(first - 2 * _CONTEXT_CHARACTERS, 0), max(first - _CONTEXT_CHARACTERS, 0)
        )
        + 1
    )
    start = start or max(first - 2 * _CONTEXT_CHARACTERS, 0)
    end = text.find(" ", last + _CONTEXT_CHARACTERS, last + 2 * _CONTEXT_CHARACTERS)
    end = last + 2 * _CONTEXT_CHARACTERS if end < 0 else end

    def line(name: str, entities: list[Entity]) -> str:
        near = [entity for entity in entities if entity.start < last and entity.end > first]
        excerpt = "… " * (start > 0) + markup(text, near, start, end) + " …" * (end < len(text))
        return f'<span>{name}</span><div class="onoma-text" lang="">{excerpt}</div>'

    gold, predicted = statistics.entities_of(error.document)
    notes = [f"{times} times"] * (times > 1) + [document.id or "", document.origin or ""]
    return (
        f"<article><small>{escape_html(' · '.join(filter(None, notes)))}</small>"
        f"{line('Gold', gold)}{line('Model', predicted)}</article>\n"
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "".join(
        f'<tr><th scope="row">{name}</th><td>{"</td><td>".join(cells)}</td></tr>\n'
        for name, *cells in rows
    )
    return f'<div class="wide"><table><tr>{head}</tr>\n{body}</table></div>'


def _count_cells(counts: Counts) -> list[str]:
    sizes = f"{counts.tp + counts.fn:,}", f"{counts.tp + counts.fp:,}"
    return [*sizes, *(f"{figure:.2f}" for figure in (counts.precision, counts.recall, counts.f1))]


def _format_interval(bounds: Interval) -> str:
    return "{:.1f} to {:.1f}".format(*bounds)


def _bar(value: float, bounds: Interval) -> str:
    low, high = bounds
    return f'<div class="bar" style="--low:{low:.1f}%;--high:{high:.1f}%;--at:{value:.1f}%"></div>'


def _anchor(name: str) -> str:
    return name.lower().replace(" ", "-")
