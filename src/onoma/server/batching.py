"""Tagging the short texts of concurrent requests together."""

import asyncio

from onoma.document import Document
from onoma.model.recogniser import Model

_MAX_BATCH_SIZE = 64
"""In texts. It bounds the time for which tagging blocks the event loop."""


class Batcher:
    """A call to a model costs as much as several sentences, so waiting texts share one.

    There is no timer: a batch is tagged as soon as the event loop has no more texts to add.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._waiting: list[tuple[str, asyncio.Future[Document]]] = []
        self._worker: asyncio.Task[None] | None = None

    def tag(self, text: str) -> asyncio.Future[Document]:
        if not self._waiting:
            self._worker = asyncio.create_task(self._work())
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((text, future))
        return future

    async def _work(self) -> None:
        while self._waiting:
            seen = len(self._waiting)
            # One turn of the loop reads the requests that have come, and the next brings them here.
            await asyncio.sleep(0)
            await asyncio.sleep(0)
            if len(self._waiting) == seen or seen >= _MAX_BATCH_SIZE:
                self._flush()

    def _flush(self) -> None:
        batch, self._waiting = self._waiting[:_MAX_BATCH_SIZE], self._waiting[_MAX_BATCH_SIZE:]
        batch = [(text, future) for text, future in batch if not future.cancelled()]
        try:
            documents = list(self.model.pipe([text for text, _ in batch], threads=1))
        except Exception as error:
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), document in zip(batch, documents, strict=True):
                future.set_result(document)
