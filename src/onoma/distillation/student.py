"""The student in PyTorch, for training. encoders/contextual/ runs the same network in numba."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from onoma.encoders.contextual.convolutions import TAPS, Convolutions
from onoma.encoders.contextual.encoder import EMBEDDING_UNIT, ContextualEncoder
from onoma.encoders.contextual.inputs import InputSpec
from onoma.encoders.contextual.quantised import Linear
from onoma.encoders.contextual.rows import EPSILON, HIGHEST, LOWEST
from onoma.runtime.arrays import Floats

_MASK_POOL = 1 << 16


class Shape(NamedTuple):
    width: int = 128
    dilations: tuple[int, ...] = (1, 1, 2, 4, 1, 8)
    embedding_size: int = 48
    vector_dropout: float = 0.15
    dropout: float = 0.1


class StudentInputs(NamedTuple):
    """Some whole sentences."""

    vectors: Tensor
    """A row for each distinct word."""
    embeddings: Tensor
    """The sum of each word's attributes' embeddings. The table has an optimiser of its own."""
    words: Tensor
    token_attributes: Tensor
    """(tokens, attributes), where 0 stands for no value."""
    before: Tensor
    after: Tensor
    """How many tokens of its sentence are before and after each token."""


class Student(nn.Module):
    def __init__(
        self, shape: Shape, inputs: InputSpec, vector_size: int, widths: Sequence[int]
    ) -> None:
        """`widths` are the padded numbers of tags at each depth."""
        super().__init__()
        self.shape, self.inputs, width = shape, inputs, shape.width
        self.projection = nn.Linear(vector_size + shape.embedding_size, width)
        self.token_embeddings = nn.Embedding(len(inputs.token_values) + 1, width, padding_idx=0)
        nn.init.zeros_(self.token_embeddings.weight)
        self.blocks = nn.ModuleList(nn.Linear(TAPS * width, width) for _ in shape.dilations)
        self.heads = nn.ModuleList(nn.Linear(width, tags) for tags in widths)
        self.word_embeddings: Tensor
        self.register_buffer(
            "word_embeddings", torch.zeros(len(inputs.word_values), shape.embedding_size)
        )
        self._chances: Tensor
        self.register_buffer("_chances", torch.rand(_MASK_POOL), persistent=False)

    def forward(self, inputs: StudentInputs) -> Tensor:
        """Return each token's state."""
        vectors = torch.cat([inputs.vectors, inputs.embeddings.clamp(LOWEST, HIGHEST)], 1)
        words = self.projection(self._drop(vectors, self.shape.vector_dropout)).float()
        attributes = functional.embedding_bag(
            inputs.token_attributes, self.token_embeddings.weight, mode="sum", padding_idx=0
        )
        x = words.index_select(0, inputs.words) + attributes
        for d, block in zip(self.shape.dilations, self.blocks, strict=True):
            n = self._normalise(x)
            left, right = n.roll(d, 0) * (inputs.before >= d), n.roll(-d, 0) * (inputs.after >= d)
            x = x + self._drop(block(torch.cat([left, n, right], 1)).relu(), self.shape.dropout)
        return self._drop(self._normalise(x), self.shape.dropout)

    def export(self) -> tuple[ContextualEncoder, list[Linear]]:
        """Return the quantised encoder, and each depth's head."""
        embeddings = np.rint(_to_numpy(self.word_embeddings) * EMBEDDING_UNIT).clip(-127, 127)
        encoder = ContextualEncoder(
            self.inputs,
            embeddings.astype(np.int8),
            _quantise(self.projection),
            _to_numpy(self.token_embeddings.weight[1:]),
            Convolutions(list(self.shape.dilations), list(map(_quantise, self.blocks))),
        )
        return encoder, list(map(_quantise, self.heads))

    def _normalise(self, x: Tensor) -> Tensor:
        kind = x.device.type
        if torch.is_autocast_enabled(kind):
            x = x.to(torch.get_autocast_dtype(kind))
        return functional.hardtanh(
            functional.layer_norm(x, x.shape[1:], eps=EPSILON), LOWEST, HIGHEST
        )

    def _drop(self, values: Tensor, rate: float) -> Tensor:
        """Each row's mask is a random slice of a pool, since drawing numbers is slow on a CPU."""
        if not self.training or not rate:
            return values
        pool = ((self._chances >= rate) / (1 - rate)).to(values.dtype).unfold(0, values.shape[1], 1)
        return values * pool.index_select(
            0, torch.randint(len(pool), (len(values),)).to(pool.device)
        )


def _to_numpy(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy().copy()


def _quantise(layer: nn.Module) -> Linear:
    assert isinstance(layer, nn.Linear)
    return Linear.of(_to_numpy(layer.weight.T), _to_numpy(layer.bias))
