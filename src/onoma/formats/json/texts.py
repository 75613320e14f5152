"""Records with a text to tag, from JSON or a table, as documents that keep the other fields."""

from collections.abc import Iterator

from onoma.document import Document
from onoma.errors import OnomaError
from onoma.formats.json.labelstudio import text_key
from onoma.formats.json.records import NumberedRecords, Record
from onoma.formats.source import column_choices, quote

TEXT_COLUMN = "text"


def records_to_documents(
    rows: NumberedRecords, name: str, column: str | None, sets_ids: bool
) -> Iterator[Document]:
    """With `sets_ids`, a record without an id gets its file and line as one.

    The records are changed in place, and become the documents' `fields`.
    """
    for line, record in rows:
        origin, key = f"{name}:{line}", column or TEXT_COLUMN
        if key not in record:
            record, key = _find_nested_text(record, column, origin)
        text, given = record.pop(key), record.get("id")
        if not isinstance(text, str) and text is not None:
            raise OnomaError(f"{origin}: {quote(key)} holds no text. Choose another with --column.")
        if isinstance(given, str):
            del record["id"]
        if "entities" in record and isinstance(record["entities"], list):  # those of an earlier run
            del record["entities"]
        own = (origin if sets_ids else None) if given is None else str(given)
        yield Document(text or "", [], None, None, own, origin, None, record or None)


def _find_nested_text(record: Record, column: str | None, origin: str) -> tuple[Record, str]:
    """Label Studio keeps a task's fields in "data", and old doccano the text itself."""
    data = record.get("data")
    if isinstance(data, dict) and (key := column or text_key(data) or "") in data:
        return {"id": record["id"], **data} if "id" in record else data, key
    if isinstance(data, str) and column is None:
        return record, "data"
    wanted = column or TEXT_COLUMN
    raise OnomaError(
        f"{origin}: there is no {quote(wanted)}. Name the field or column of the texts with "
        f"--column. {column_choices(wanted, record)}"
    )
