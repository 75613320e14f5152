"""Entities as a column of a Spark DataFrame."""

import pickle
from collections.abc import Iterator
from hashlib import sha256
from operator import attrgetter

import onoma
from onoma.errors import OnomaError, choices
from onoma.model.recogniser import Model
from onoma.runtime.extras import require_extra
from onoma.runtime.paths import PathLike

with require_extra("spark", "Tagging on Spark"):
    import pyarrow as pa
    from pyspark import TaskContext, cloudpickle
    from pyspark.sql import DataFrame
    from pyspark.sql.functions import arrow_udf, make_valid_utf8  # type: ignore[attr-defined]
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StringType

_ENTITY = pa.struct(
    {
        "start": pa.int32(),
        "end": pa.int32(),
        "text": pa.string(),
        "label": pa.string(),
        "depth": pa.int32(),
        "confidence": pa.float64(),
    }
)
_MAX_CACHED_MODELS = 4
_models: dict[bytes, Model] = {}
"""The models that this worker has loaded, by their digests. A worker outlives its tasks."""


def with_entities(
    frame: DataFrame, model: Model | PathLike, column: str = "text", output: str = "entities"
) -> DataFrame:
    """The frame, with the entities of the texts in `column` as an array of structs in `output`.

    The model is loaded here and travels with the job, so the executors need no copy of its file.
    """
    if output.lower() in map(str.lower, frame.columns):  # as Spark compares names
        raise OnomaError(f'The frame already has a column "{output}". Name another `output`.')
    if column not in frame.columns:
        raise OnomaError(f'The frame has no column "{column}". {choices(column, frame.columns)}')
    if not isinstance(kind := frame.schema[column].dataType, StringType):
        raise OnomaError(f'The column "{column}" is {kind.simpleString()}. Cast it to string.')
    pickled = cloudpickle.dumps(model if isinstance(model, Model) else onoma.load(model))
    digest = sha256(pickled).digest()

    def entities(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        loaded = _load_cached(digest, pickled)
        for texts in batches:
            yield _tag_column(loaded, texts)

    tag = arrow_udf(entities, from_arrow_type(pa.list_(_ENTITY)))
    quoted = "`{}`".format(column.replace("`", "``"))  # or a dot would name a field
    # Spark lets a string hold any bytes, and one such row must not end the job.
    return frame.withColumn(output, tag(make_valid_utf8(frame[quoted])))


def _load_cached(digest: bytes, pickled: bytes) -> Model:
    if digest not in _models:
        if len(_models) == _MAX_CACHED_MODELS:
            del _models[next(iter(_models))]
        _models[digest] = pickle.loads(pickled)
    return _models[digest]


def _tag_column(model: Model, texts: pa.Array) -> pa.Array:
    task = TaskContext.get()
    found: list[onoma.Entity] = []
    offsets = [0]
    for document in model.pipe(texts.fill_null("").to_pylist(), threads=task.cpus() if task else 1):
        found += document.entities
        offsets.append(len(found))
    fields = [pa.array(list(map(attrgetter(field.name), found)), field.type) for field in _ENTITY]
    structs = pa.StructArray.from_arrays(fields, type=_ENTITY)
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), structs, mask=texts.is_null())
