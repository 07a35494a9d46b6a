"""The interface for the losses of stage two."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from tempre.arrays import Floats, Ints
from tempre.errors import TempreError
from tempre.plugins.base import Plugin
from tempre.plugins.registry import record_of
from tempre.structured.constraints import Table
from tempre.temporal.graph import PairGraph
from tempre.temporal.inference import Inference, score_width
from tempre.temporal.schemes import Scheme
from tempre.text.documents import KINDS, Document, Pair

if TYPE_CHECKING:
    import torch

DEFAULT_LOSS = "ssvm"


@dataclass(frozen=True)
class LossTask:
    """One document's P pairs, with the decoder and the constraints that they are under."""

    pairs: Sequence[Pair]
    scheme: Scheme
    _inference: Inference = field(repr=False)
    _document: Document | None = field(default=None, repr=False)
    _statuses: Counter[str] = field(default_factory=Counter, repr=False)

    def decode(self, scores: torch.Tensor) -> torch.Tensor:
        """The index (P,) of each pair's label in the best consistent labelling of scores (P, L)."""
        import torch

        return torch.from_numpy(self._labels(scores.detach().cpu().double().numpy())).to(
            scores.device
        )

    def _labels(self, scores: Floats) -> Ints:
        decoded = self._inference.problem_for(
            self.pairs, scores, self.scheme, self._document
        ).decode()
        self._statuses[decoded.status] += 1
        numbers = {label: n for kind in KINDS for n, label in enumerate(self.scheme.labels(kind))}
        return np.array([numbers[label] for label in decoded.labels], dtype=np.int64)

    def tables(self) -> list[Table]:
        """The constraints that are tables, with the P pairs as their only variables.

        An unlisted reverse stands for its pair, inverted. A tuple with any other unlisted pair is
        left out, and so is one that only ties a pair to its unlisted reverse.
        """
        blank = np.zeros((len(self.pairs), score_width(self.scheme)))
        problem = self._inference.problem_for(self.pairs, blank, self.scheme, self._document)
        stated = [*problem.structured.constraints, *(each for each, _ in problem.soft)]
        tables = (each for each in stated if isinstance(each, Table))
        return [part for table in tables for part in _over_listed(table, problem.graph)]


def _over_listed(table: Table, graph: PairGraph) -> Iterator[Table]:
    listed = np.arange(len(graph))
    # For each variable, 0, or else 1 + the number of its kind if it stands for its reverse.
    turned = np.zeros(len(graph), dtype=np.int64)
    for number, kind in enumerate(KINDS if graph.symmetric else ()):
        own = graph.variables(kind)
        own = own[own >= graph.listed]
        listed[own], turned[own] = graph.reverses()[own], 1 + number
    tuples, arity = listed[table.variables], table.allowed.ndim
    ways = turned[table.variables] @ (1 + len(KINDS)) ** np.arange(arity)
    usable = (tuples < graph.listed).all(axis=1)
    usable &= (ways == 0) | (tuples != tuples[:, :1]).any(axis=1) | (arity == 1)
    for way in np.unique(ways[usable]):
        chosen, allowed = np.flatnonzero(usable & (ways == way)), table.allowed
        for axis, turn in enumerate(turned[table.variables[chosen[0]]].tolist()):
            if turn:
                allowed = allowed.take(graph.scheme.inverse_indices(KINDS[turn - 1]), axis=axis)
        yield Table(tuples[chosen], allowed)


class Loss(Plugin):
    """What stage two minimises, for one document at a time."""

    @abstractmethod
    def loss(self, scores: torch.Tensor, gold: torch.Tensor, task: LossTask) -> torch.Tensor:
        """A number that torch can differentiate, from `scores` (P, L) and label indices (P,).

        In stage two the scores are probabilities. A causal pair has its two in the first columns,
        and 0 in the rest. Gold may break the constraints.
        """

    def review(self, scheme: Scheme) -> None:
        """Before any training, raise `TempreError` if the options do not fit these labels."""


def checked_loss(
    loss: Loss, scores: torch.Tensor, gold: torch.Tensor, task: LossTask
) -> torch.Tensor:
    import torch

    value = loss.loss(scores, gold, task)
    if not isinstance(value, torch.Tensor) or value.ndim:
        fault = "must return a torch tensor that holds one number"
    elif not value.isfinite():
        fault = f"returned {value.item()}"
    elif scores.requires_grad and torch.is_grad_enabled() and not value.requires_grad:
        fault = "returned a number that torch cannot trace back to the scores"
    else:
        return value
    raise TempreError(
        f"The loss {record_of('loss', loss)} {fault}. Check its options, or repair it."
    )
