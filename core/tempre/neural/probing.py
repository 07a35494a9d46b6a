"""What a loss makes of some scores, in plain arrays, for the conformance checks."""

import torch

from tempre.arrays import Floats, Ints
from tempre.neural.loss import Loss, LossTask, checked_loss


def value_and_gradient(
    loss: Loss, logits: Floats, gold: Ints, task: LossTask
) -> tuple[float, Floats]:
    """The loss of the softmax of `logits` (P, L), and its gradient (P, L) with respect to them."""
    leaf = torch.tensor(logits, requires_grad=True)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        value = checked_loss(loss, leaf.softmax(dim=1), torch.tensor(gold), task)
    return value.item(), torch.autograd.grad(value, leaf)[0].numpy()
