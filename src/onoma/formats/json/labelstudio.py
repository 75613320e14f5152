"""Label Studio's tasks: the JSON and JSON-MIN exports, and JSON to import."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from onoma.document import Corpus, Document, Entity
from onoma.formats.json import records
from onoma.formats.json.records import Record, first_item
from onoma.formats.offsets import CODE_POINTS, Label, Span, spans_to_entities
from onoma.formats.rows import WriteOptions
from onoma.formats.source import Source, format_count

_EXAMPLE = '{"data": {"text": "in Bonn"}, "annotations": [{"result": [...]}]}'
_JSON_MIN_KEYS = frozenset(
    {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
)
_WARNINGS = {
    "open": "left out {} that nobody has annotated.",
    "several": "{} had several annotations. The ground truth is read, or else the last.",
    "other": "{} had results that are not labelled spans of text. Those are left out.",
}


class _Value(Struct, gc=False):
    start: int
    end: int
    labels: list[Label]
    text: str | None = None


class _Result(Struct, gc=False):
    type: str = "labels"
    value: Any = None
    to_name: str | None = None
    score: float | None = None


class _Annotation(Struct, gc=False):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(Struct, gc=False):
    data: Record
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []
    """The annotations' name before version 1."""
    predictions: list[_Annotation | int] = []


def recognises(source: Source) -> bool:
    return any(
        isinstance(task.get("data"), dict) or _json_min_span_key(task)
        for task in records.sample_records(source)
    )


def read(source: Source) -> Corpus:
    tasks = [
        (
            line,
            records.record_id(record),
            records.convert_record(source, line, _to_full_task(record), _Task, _EXAMPLE),
        )
        for line, record in records.read_records(source)
    ]
    annotated = any(task.annotations or task.completions for _, _, task in tasks)
    corpus, warning_counts = Corpus(), Counter[str]()
    for line, name, task in tasks:
        given = (task.annotations or task.completions) if annotated else task.predictions
        done = [one for one in given if isinstance(one, _Annotation) and not one.was_cancelled]
        if not done:
            warning_counts["open"] += 1
            continue
        results = next((one for one in done if one.ground_truth), done[-1]).result
        labelled = [result for result in results if result.type == "labels"]
        warning_counts["several"] += len(done) > 1
        warning_counts["other"] += len(labelled) < len(results)
        corpus.append(_document(source, line, name, task.data, labelled))
    if corpus and not annotated:
        source.warn("there are no annotations, so the predictions are read.")
    for kind, count in (+warning_counts).items():
        source.warn(_WARNINGS[kind].format(format_count(count, "task")))
    return corpus


def _document(
    source: Source, line: int, name: str | None, data: Record, results: list[_Result]
) -> Document:
    targets = {result.to_name for result in results}
    if len(targets) > 1:
        raise source.error(line, "a task has spans in several texts. Export one text a project.")
    key = text_key(data, *targets)
    if key is None:
        raise source.error(line, f'cannot tell which of {list(data)} is the text. Call it "text".')
    spans = []
    for result in results:
        value = records.convert_record(source, line, result.value, _Value, _EXAMPLE)
        for label in value.labels:
            spans.append(Span(value.start, value.end, label, value.text, None, result.score))
    entities = spans_to_entities(source, line, data[key], spans, CODE_POINTS)
    name, fields = records.record_id(data) or name, records.other_fields(data, (key,))
    return Document(data[key], entities, id=name, origin=f"{source.name}:{line}", fields=fields)


def text_key(data: Record, target: str | None = None) -> str | None:
    """Guess which field is the text. The project's configuration says, but is not exported."""
    for key in (target, "text"):
        if key and isinstance(data.get(key), str):
            return key
    keys = [key for key, value in data.items() if isinstance(value, str) and key != "id"]
    return keys[0] if len(keys) == 1 else None


def _json_min_span_key(record: Record) -> str | None:
    """Return the field of a JSON-MIN record that holds its spans."""
    return next((key for key in record if "labels" in first_item(record, key)), None)


def _to_full_task(record: Record) -> Record:
    """A JSON-MIN record is a task's data and one annotation's values, side by side."""
    if isinstance(record.get("data"), dict):
        return record
    key = _json_min_span_key(record)
    data = {
        name: value for name, value in record.items() if name != key and name not in _JSON_MIN_KEYS
    }
    results = [{"value": value} for value in (record[key] if key else ())]
    annotated = key or record.get("annotation_id")
    return {"data": data, "annotations": [{"result": results}] if annotated else []}


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[bytes]:
    """Write tasks for Label Studio's template, whose controls are named "label" and "text"."""
    opening, key = b"[\n", "predictions" if options.predicted else "annotations"
    for document in documents:
        data = records.add_document_fields({"text": document.text}, document)
        results = [_result(number, entity) for number, entity in enumerate(document.entities)]
        yield opening + records.encode_line({"data": data, key: [{"result": results}]})[:-1]
        opening = b",\n"
    yield b"\n]\n" if opening == b",\n" else b"[]\n"


def _result(number: int, entity: Entity) -> Record:
    value = _Value(entity.start, entity.end, [entity.label], entity.text)
    names = {"id": f"e{number}", "from_name": "label", "to_name": "text", "type": "labels"}
    return {
        **names,
        "value": value,
        **({"score": entity.confidence} if entity.confidence < 1 else {}),
    }
