"""From sentences to batches of a transformer's subword pieces. A word's first piece has its tag."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import torch

from onoma.distillation.hardware import device

_MAX_PIECES = 256
"""A longer sentence is cut into windows."""


class Window(NamedTuple):
    ids: list[int]
    places: list[int]
    """Where each word starts among the pieces."""
    tokens: list[int]
    """Each word's number. A word of which the tokeniser leaves nothing is in no window."""


def to_windows(
    tokeniser: Any, sentences: Sequence[Sequence[str]], first_tokens: Sequence[int]
) -> list[Window]:
    # The tokeniser refuses lone surrogates.
    words = [[word.encode(errors="replace").decode() for word in own] for own in sentences]
    encoded = tokeniser(
        words,
        is_split_into_words=True,
        truncation=True,
        max_length=min(_MAX_PIECES, tokeniser.model_max_length),
        return_overflowing_tokens=True,
    )
    windows, last = [], -1
    for number, owner in enumerate(encoded["overflow_to_sample_mapping"]):
        window = Window(encoded["input_ids"][number], [], [])
        for place, word in enumerate(encoded.word_ids(number)):
            if word is not None and first_tokens[owner] + word != last:
                last = first_tokens[owner] + word
                window.places.append(place)
                window.tokens.append(last)
        windows += [window] if window.tokens else []
    return windows


def batch_by_length(
    windows: list[Window], pieces: int, random: Random | None = None
) -> Iterator[list[Window]]:
    """Yield batches of about equal length, which need little padding."""
    batch: list[Window] = []
    longest = 0
    for window in sorted(
        windows, key=lambda w: len(w.ids) + (2 * random.random() if random else 0)
    ):
        longest = max(longest, len(window.ids))
        if batch and (len(batch) + 1) * longest > pieces:
            yield batch
            batch, longest = [], len(window.ids)
        batch.append(window)
    yield from [batch] if batch else []


def word_logits(model: Any, batch: list[Window]) -> tuple[list[int], torch.Tensor]:
    """Return the batch's tokens, and a row of logits for each."""
    length, padding = max(len(window.ids) for window in batch), model.config.pad_token_id or 0
    ids = torch.tensor([w.ids + [padding] * (length - len(w.ids)) for w in batch])
    mask = torch.arange(length) < torch.tensor([[len(window.ids)] for window in batch])
    logits = model(input_ids=ids.to(device()), attention_mask=mask.long().to(device())).logits
    places = [row * length + place for row, window in enumerate(batch) for place in window.places]
    tokens = [token for window in batch for token in window.tokens]
    return tokens, logits.flatten(0, 1)[places].float()
