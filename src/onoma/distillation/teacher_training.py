"""Fine-tuning a plain transformer on gold data, with one softmax for each depth of nesting."""

from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from onoma.distillation import hardware
from onoma.distillation.gold import GoldData
from onoma.distillation.pieces import Window, batch_by_length, to_windows, word_logits
from onoma.distillation.pretrained import Pretrained, quietly
from onoma.distillation.targets import allowed_tags
from onoma.distillation.teachers import tag_names
from onoma.distillation.work import Checkpoint, fingerprint
from onoma.runtime.atomic import atomic_folder
from onoma.training.trainer import Progress

_EPOCHS = 3
_MIN_STEPS = 200
"""A small corpus gets more epochs, to have this many steps."""
_MAX_EPOCHS = 30
_BATCH_PIECES = 640
_RATE, _HEAD_RATE, _LAYER_DECAY = 7e-5, 1e-3, 0.92
_WARM_UP = 0.06
_LOWER_CASE_SHARE = 0.06
_EMPTY_PER_NAMED = 0.4
"""An epoch has at most this many sentences without entities for each one with some."""
_INITIAL_OUTSIDE_LOGIT = 5.0


def fine_tune(encoder: Pretrained, gold: GoldData, work: Path, progress: Progress) -> Pretrained:
    """Return the trained teacher, which is a Hugging Face folder within the work folder."""
    allowed = np.hstack(allowed_tags(gold.arrays, gold.tag_sets))
    names, keys = tag_names(gold.tag_sets), [sentence.key() for sentence in gold.sentences]
    folder = work / f"teacher-{fingerprint(encoder.identity(), names, keys, allowed)}"
    if not folder.exists():
        torch.manual_seed(0)
        model = encoder.load(names).to(hardware.device())
        checkpoint = Checkpoint(folder.with_suffix(".checkpoint"))
        sizes = list(map(len, gold.tag_sets))
        plan = _plan(encoder.tokeniser, gold)
        _train(model, plan, torch.from_numpy(allowed), sizes, checkpoint, progress)
        with atomic_folder(folder) as partial, quietly():
            model.save_pretrained(partial)
            encoder.tokeniser.save_pretrained(partial)
        checkpoint.remove()
    return Pretrained(str(folder))


def _plan(tokeniser: Any, gold: GoldData) -> list[list[Window]]:
    """Return the batches of all epochs."""
    random, bounds = Random(0), gold.arrays.batch.sentences
    named = set((bounds.searchsorted(gold.arrays.levels[0].starts, "right") - 1).tolist())
    empty_share = _EMPTY_PER_NAMED * len(named) / max(len(gold.sentences) - len(named), 1)
    lower_share = _LOWER_CASE_SHARE * gold.arrays.batch.language.cased
    plan: list[list[Window]] = []
    for epoch in range(_MAX_EPOCHS):
        if epoch >= _EPOCHS and len(plan) >= _MIN_STEPS:
            break
        chosen = [
            n for n in range(len(gold.sentences)) if n in named or random.random() < empty_share
        ]
        sentences = [
            list(map(str.lower, words)) if random.random() < lower_share else words
            for words in (gold.sentences[n].words for n in chosen)
        ]
        windows = to_windows(tokeniser, sentences, bounds[chosen].tolist())
        batches = list(batch_by_length(windows, _BATCH_PIECES, random))
        plan += random.sample(batches, len(batches))
    return plan


def _train(
    model: Any,
    plan: list[list[Window]],
    allowed: torch.Tensor,
    sizes: list[int],
    checkpoint: Checkpoint,
    progress: Progress,
) -> None:
    """The loss is minus the log of the probability of the allowed tags, summed over the depths."""
    groups = _parameter_groups(model, sizes)
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    rates, first = [group["lr"] for group in groups], 0
    learnt = {name: value for name, value in model.named_parameters() if value.requires_grad}
    if state := checkpoint.load():
        model.load_state_dict(state["model"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    model.train()
    for step in range(first, len(plan)):
        progress("Fine-tuning the teacher", step, len(plan))
        done = (step + 0.5) / len(plan)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        torch.manual_seed(step)
        with hardware.mixed_precision():
            tokens, logits = word_logits(model, plan[step])
        masked = logits.masked_fill(~allowed[tokens].to(logits.device), -1e4)
        pairs = zip(torch.split(logits, sizes, 1), torch.split(masked, sizes, 1), strict=True)
        loss = torch.stack([(every.logsumexp(1) - own.logsumexp(1)).sum() for every, own in pairs])
        torch.autograd.backward(loss.sum() / _BATCH_PIECES)
        torch.nn.utils.clip_grad_norm_(learnt.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if checkpoint.is_due():
            checkpoint.save(model=learnt, optimiser=optimiser.state_dict(), step=step + 1)


def _parameter_groups(model: Any, sizes: list[int]) -> list[dict[str, Any]]:
    """Lower layers learn more slowly. The piece embeddings, often most of a model, are frozen."""
    model.get_input_embeddings().requires_grad_(False)
    body, top = set(model.base_model.parameters()), model.config.num_hidden_layers - 1
    by_rate: dict[float, list[Any]] = {}
    for name, parameter in model.named_parameters():
        layer = next((int(part) for part in name.split(".") if part.isdecimal()), 0)
        rate = _RATE * _LAYER_DECAY ** (top - layer) if parameter in body else _HEAD_RATE
        if parameter.requires_grad:
            by_rate.setdefault(rate, []).append(parameter)
        if parameter not in body and parameter.shape == (sum(sizes),):
            parameter.data[np.cumsum([0, *sizes[:-1]])] = _INITIAL_OUTSIDE_LOGIT
    return [{"params": parameters, "lr": rate} for rate, parameters in by_rate.items()]
