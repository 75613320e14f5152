"""`onoma.distil`. Importing this module needs no PyTorch."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from onoma import languages
from onoma.errors import OnomaError
from onoma.formats.corpora import (
    Labelled,
    as_corpus,
    mark_partial,
    partial_corpus_of,
    require_entities,
)
from onoma.formats.documents import read_documents
from onoma.model.inputs import Item
from onoma.model.recogniser import Model
from onoma.runtime.extras import require_extra
from onoma.runtime.paths import PathLike, as_list
from onoma.runtime.threads import thread_count
from onoma.training.trainer import Progress

TOKENS = 2_000_000


def distil(
    texts: PathLike | Iterable[Item | os.PathLike[str]],
    *,
    teacher: PathLike | Model | Iterable[PathLike | Model],
    gold: Labelled | None = None,
    dev: Labelled | None = None,
    language: str | None = None,
    work: PathLike | None = None,
    tokens: int | None = None,
    epochs: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a small, fast model to tag these texts as a slow teacher does.

    `texts` is a file or a folder, or many texts, documents or `Path`s. A teacher is a Hugging Face
    model's name or folder, or an Onoma model, and several are averaged. A transformer without a
    head is first fine-tuned on `gold`. The teacher labels at most `tokens` tokens. With `work`,
    an interrupted run resumes from that folder.
    """
    with require_extra("distil", "Distilling"):
        import torch  # noqa: F401
        import transformers  # noqa: F401
    from onoma.distillation.hardware import torch_settings
    from onoma.distillation.job import MIN_TOKENS, Job

    teachers = [teacher] if isinstance(teacher, Model) else as_list(teacher)
    tokens, count = TOKENS if tokens is None else tokens, thread_count(threads)
    if not teachers:
        raise OnomaError("There is no teacher. Name one, such as dslim/bert-base-NER.")
    if tokens < MIN_TOKENS:
        raise OnomaError(
            f"The teacher may label {tokens:,} tokens. Expected {MIN_TOKENS:,} or more."
        )
    if epochs is not None and not 1 <= epochs <= 1000:
        raise OnomaError(f"epochs is {epochs}. Expected 1 to 1000.")
    training = [] if gold is None else partial_corpus_of(gold)
    held_out = [] if dev is None else mark_partial(as_corpus(dev))
    for name, given, documents in (("gold", gold, training), ("dev", dev, held_out)):
        if given is not None:
            require_entities(documents, name)
    rules = languages.language(language)
    with _work_folder(work) as folder, torch_settings(count):
        job = Job(_items(texts), teachers, training, held_out, rules)
        return Model(job.run(tokens, epochs, folder, count, progress or (lambda *_: None)), threads)


@contextmanager
def _work_folder(work: PathLike | None) -> Iterator[Path]:
    """Entering fails at once if the folder cannot be written."""
    with TemporaryDirectory(prefix="onoma-") if work is None else nullcontext(work) as folder:
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise OnomaError(
                f"Cannot keep the work in {folder}: {error.strerror}. Give --work a folder that "
                "you may write."
            ) from None
        yield Path(folder)


def _items(texts: PathLike | Iterable[Item | os.PathLike[str]]) -> Iterator[Item]:
    for item in [Path(texts)] if isinstance(texts, str | os.PathLike) else texts:
        yield from read_documents(item) if isinstance(item, os.PathLike) else [item]
