"""Losses that compare the decoder's labelling with gold."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

import tempre

if TYPE_CHECKING:
    from torch import Tensor

SMALLEST = 1e-12


def _hinge(scores: Tensor, gold: Tensor, rival: Tensor, costs: Tensor) -> Tensor:
    """Gold often breaks the constraints and can then outscore its rival, hence the clipping."""
    gains = (scores + costs).gather(1, rival[:, None]) - scores.gather(1, gold[:, None])
    return gains.sum().relu() / len(gold)


class StructuredSVM(tempre.Loss):
    """The paper's Equation 1: the decoded labelling must lose to gold by its number of errors."""

    def loss(self, scores: Tensor, gold: Tensor, task: tempre.LossTask) -> Tensor:
        errors = scores.new_ones(scores.shape).scatter(1, gold[:, None], 0)
        return _hinge(scores, gold, task.decode(scores), errors)


class Margin(tempre.Loss):
    """Every consistent labelling must lose to gold by its cost, which the decoder is told of."""

    class Options(tempre.Options):
        costs: str = ""
        """Like BEFORE:AFTER=2,VAGUE:BEFORE=0.5, with the gold label first. Other errors cost 1."""
        scale: Literal["plain", "log"] = "plain"
        """Compare sums of the scores, or of their logarithms."""

    options: Options

    def review(self, scheme: tempre.Scheme) -> None:
        self._costs(scheme)

    def _costs(self, scheme: tempre.Scheme) -> NDArray[np.float64]:
        """(gold, given), for the temporal labels and then the causal ones."""
        labels = [label.upper() for label in (*scheme.labels(), *scheme.labels("causal"))]
        costs = 1 - np.eye(len(labels))
        for entry in filter(str.strip, self.options.costs.split(",")):
            try:
                names, cost = entry.split("=")
                gold, given = (labels.index(name.strip().upper()) for name in names.split(":"))
                if gold == given or not 0 <= float(cost) < np.inf:
                    raise ValueError
            except ValueError:
                raise tempre.TempreError(
                    f"Cannot read {entry!r} in loss.costs. Write GOLD:GIVEN=COST, with a cost of 0 "
                    f"or more, and two different labels of: {', '.join(labels)}."
                ) from None
            costs[gold, given] = float(cost)
        return costs

    def loss(self, scores: Tensor, gold: Tensor, task: tempre.LossTask) -> Tensor:
        table, width = self._costs(task.scheme), scores.shape[1]
        firsts = len(task.scheme.labels()) * np.array([p.kind == "causal" for p in task.pairs])
        columns = np.minimum(firsts[:, None] + np.arange(width), len(table) - 1)
        costs = scores.new_tensor(table[(firsts + gold.cpu().numpy())[:, None], columns])
        if self.options.scale == "log":
            scores = scores.clamp(min=SMALLEST).log()
        return _hinge(scores, gold, task.decode(scores + costs), costs)
