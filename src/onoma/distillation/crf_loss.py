"""The student's loss at one depth: the cross-entropy from the targets to its CRF.

The loss is log Z minus the expected score under the targets. Its gradient is the CRF's marginals
minus the targets', which the numba lattice computes far faster than PyTorch could.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from onoma.crf.lattice import Beam, expectations
from onoma.distillation.targets import Targets, match_marginals
from onoma.runtime.arrays import Floats, Ints, bounds_of
from onoma.runtime.keys import KeyIndex, key_of
from onoma.runtime.simd import pad_to_lanes, zeros
from onoma.scoring.schemes import TagSet
from onoma.tagger.transitions import topology_of

_BEAM = Beam(1e-6, 1e-6)


class Crf(nn.Module):
    """One depth's transitions, and the scores that the entity around a token adds to its tags."""

    def __init__(self, tags: TagSet, depth: int, parent_labels: Sequence[str]) -> None:
        super().__init__()
        self.tags, self.depth, self.width = tags, depth, pad_to_lanes(len(tags))
        self._topology = topology_of(tags)
        keys = [key_of(f"{position}-{label}") for label in parent_labels for position in "BILU"]
        self.parents = KeyIndex(np.sort(np.array(keys, np.uint64)))
        self.parent_scores = nn.Parameter(torch.zeros(len(keys), self.width))
        self.transitions = nn.Parameter(torch.zeros(1, self.width, self.width))

    def forward(self, scores: Tensor, lengths: Ints, targets: Targets) -> Tensor:
        """Return a number that has the loss's gradient, for sequences of these lengths."""
        bounds, wanted = bounds_of(lengths), targets.dense(self.depth, self.width)
        counts, flows = zeros(self.transitions.shape), zeros(self.transitions.shape)
        match_marginals(wanted, bounds, counts[0], np.empty(self.width, np.float32))
        chain = self._topology.chain(self.transitions.detach().cpu().numpy())
        marginals, sequences = zeros(wanted.shape), np.stack([bounds[:-1], bounds[1:]] * 2, axis=1)
        marginals[:] = scores.detach().cpu().numpy()
        expectations(marginals, sequences, np.zeros(len(wanted), np.int32), chain, _BEAM, flows)
        expected = flows * chain.factors
        return _dot(scores, marginals - wanted) + _dot(self.transitions, expected - counts)


def _dot(tensor: Tensor, gradient: Floats) -> Tensor:
    return (tensor * torch.from_numpy(gradient).to(tensor.device)).sum()
