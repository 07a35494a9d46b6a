"""A penalty on the chance of breaking a constraint."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

import tempre
from tempre_plugins.losses.hinge import SMALLEST

if TYPE_CHECKING:
    from torch import Tensor


class SoftLogic(tempre.Loss):
    """Cross-entropy, plus the surprise that a table's tuple holds. It needs no decoding."""

    class Options(tempre.Options):
        weight: NonNegativeFloat = 1.0
        """The penalty's weight. At 0, stage two is plain cross-entropy."""
        tuples: PositiveInt = 20_000
        """A document with more tuples is judged on a random sample of about this many."""

    options: Options

    def loss(self, scores: Tensor, gold: Tensor, task: tempre.LossTask) -> Tensor:
        import torch

        if (scores < 0).any() or (scores.sum(dim=1) - 1).abs().max() > 0.02:
            raise tempre.TempreError("soft-logic needs probabilities. Apply softmax to the scores.")
        surprise = -scores.gather(1, gold[:, None]).clamp(min=SMALLEST).log().mean()
        tables = task.tables() if self.options.weight else []
        if not (count := sum(len(table.variables) for table in tables)):
            return surprise
        chances = []
        for table in tables:
            tuples = torch.from_numpy(table.variables.astype(np.int64))
            if count > self.options.tuples:
                size = -(-len(tuples) * self.options.tuples // count)
                tuples = tuples[torch.randint(len(tuples), (size,))]
            chances.append(_chance_allowed(scores, tuples.to(scores.device), table))
        return surprise - self.options.weight * torch.cat(chances).clamp(min=SMALLEST).log().mean()


def _chance_allowed(scores: Tensor, tuples: Tensor, table: tempre.Table) -> Tensor:
    """(T,): that a tuple (T, K) is allowed, if each pair draws its label by itself."""
    allowed = scores.new_tensor(table.allowed[(slice(scores.shape[1]),) * table.allowed.ndim])
    first, *others = (
        scores[:, :size].index_select(0, tuples[:, axis]) for axis, size in enumerate(allowed.shape)
    )
    rest = first @ allowed.reshape(len(allowed), -1)
    for chances in others:
        rest = (rest.unflatten(1, (chances.shape[1], -1)) * chances[:, :, None]).sum(dim=1)
    return rest[:, 0]
