"""A Hugging Face token classifier as a teacher."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch

from onoma.distillation import hardware
from onoma.distillation.corpus import Words, token_bounds
from onoma.distillation.pieces import batch_by_length, to_windows, word_logits
from onoma.distillation.pretrained import Pretrained
from onoma.distillation.teachers import Tag, bio_tags, conversion
from onoma.runtime.arrays import Floats

_CPU_BATCH, _GPU_BATCH = 512, 16_384
"""Pieces. On a CPU, a small batch stays in the cache."""


class TransformerTeacher:
    def __init__(self, pretrained: Pretrained) -> None:
        self.pretrained, tags = pretrained, list(map(Tag.parse, pretrained.tag_names()))
        depths = range(max(tag.depth for tag in tags) + 1)
        self._columns = [[n for n, tag in enumerate(tags) if tag.depth == d] for d in depths]
        levels = [[tags[n] for n in columns] for columns in self._columns]
        self.tag_sets = [bio_tags(tag.label for tag in level) for level in levels]
        self._conversions = list(map(conversion, levels, self.tag_sets))

    @cached_property
    def model(self) -> Any:
        model = self.pretrained.load().eval().to(hardware.device())
        if hardware.has_bfloat16():
            model.to(torch.bfloat16)
        if hardware.has_int8():
            _quantise(model.base_model)
        return model

    def probabilities(self, sentences: Sequence[Words]) -> list[Floats]:
        bounds, model = token_bounds(sentences).tolist(), self.model
        levels = [np.zeros((bounds[-1], len(tags)), np.float32) for tags in self.tag_sets]
        for level in levels:
            level[:, 0] = 1
        windows = to_windows(self.pretrained.tokeniser, [s.words for s in sentences], bounds)
        size = _CPU_BATCH if hardware.device().type == "cpu" else _GPU_BATCH
        with torch.inference_mode():
            for batch in batch_by_length(windows, size):
                tokens, logits = word_logits(model, batch)
                for level, columns, matrix in zip(
                    levels, self._columns, self._conversions, strict=True
                ):
                    level[tokens] = logits[:, columns].softmax(dim=1).cpu().numpy() @ matrix
        return levels


class _Int8Linear(torch.nn.Module):
    """Weights have a scale for each output, and inputs one for each piece."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._weights, self._scales = _to_int8(linear.weight.detach())
        self._bias = torch.zeros(()) if linear.bias is None else linear.bias.detach().float()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        codes, scales = _to_int8(inputs.flatten(0, -2))
        sums = torch._int_mm(codes, self._weights.T).float().mul_(scales)
        outputs = torch.addcmul(self._bias, sums, self._scales.T, out=sums)
        return outputs.to(inputs.dtype).unflatten(0, inputs.shape[:-1])  # type: ignore[no-any-return, no-untyped-call]


def _to_int8(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    values = rows.to(torch.float32, copy=True)
    largest = torch.maximum(values.amax(1, keepdim=True), -values.amin(1, keepdim=True))
    scales = largest.clamp_(min=1e-9) / 127
    return values.div_(scales).round_().to(torch.int8), scales


def _quantise(module: torch.nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is torch.nn.Linear:
            setattr(module, name, _Int8Linear(child))
        else:
            _quantise(child)
