"""A small head that scores any two nodes of a document, and places each on a time axis."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import nn

import tempre
from tempre_plugins.scorers.document import features
from tempre_plugins.scorers.document.features import NODE_SIZES, PAIR_SIZES, Inputs

# By how dates lie, a start and an end for the source and for the target.
_LAYOUTS = {features.EARLIER: (0, 1, 2, 3), features.LATER: (2, 3, 0, 1)}
_LAYOUTS |= {features.WITHIN: (1, 2, 0, 3), features.AROUND: (0, 3, 1, 2)}


class Features(nn.Module):
    """The sum of an embedding for each column."""

    def __init__(self, sizes: Sequence[int], width: int) -> None:
        super().__init__()
        self.table = nn.EmbeddingBag(sum(sizes), width, mode="sum")
        nn.init.zeros_(self.table.weight)
        self.offsets = [0, *accumulate(sizes[:-1])]

    def forward(self, columns: torch.Tensor) -> torch.Tensor:
        summed: torch.Tensor = self.table(columns + columns.new_tensor(self.offsets))
        return summed


class Head(nn.Module):
    def __init__(self, width: int, labels: int, options: Any) -> None:
        super().__init__()
        hidden = options.hidden
        self.dropout = nn.Dropout(options.dropout)
        self.words = nn.Linear(width, 2 * hidden)
        self.of_nodes, self.of_pairs = (
            Features(NODE_SIZES, 2 * hidden),
            Features(PAIR_SIZES, hidden),
        )
        self.roles = nn.Linear(2 * hidden, 3 * hidden)
        self.axis = nn.Linear(2 * hidden, 2)
        self.gaps = nn.Linear(4, hidden)
        self.output = nn.Linear(hidden + 4, labels)

    def forward(self, batch: Inputs) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits (2, P, labels) for both directions, and how much later each target starts (P,)."""
        nodes = self.words(self.dropout(batch.vectors)) + self.of_nodes(batch.nodes)
        nodes = self.dropout(nn.functional.gelu(nodes))
        start, length = self.axis(nodes).T
        points = torch.stack([start, start + nn.functional.softplus(length)], dim=1)
        as_source, as_target, shared = self.roles(nodes).chunk(3, dim=1)
        first, second = batch.ends.T.flatten(), batch.ends.T.flip(0).flatten()
        gaps = (points[second][:, :, None] - points[first][:, None, :]).flatten(1)
        alike = shared.index_select(0, batch.ends[:, 0]) * shared.index_select(0, batch.ends[:, 1])
        hidden = (
            as_source.index_select(0, first)
            + as_target.index_select(0, second)
            + alike.repeat(2, 1)
        )
        hidden = hidden + self.of_pairs(batch.pairs.flatten(0, 1)) + self.gaps(gaps.tanh())
        logits = self.output(torch.cat([nn.functional.relu(hidden), gaps], dim=1))
        return logits.unflatten(0, (2, -1)), gaps[: len(batch.ends), 0]


class Network(nn.Module):
    """Several heads, each trained on batches of its own, and averaged when scoring."""

    def __init__(self, width: int, scheme: tempre.Scheme, options: Any) -> None:
        super().__init__()
        self.scheme, self.options, count = scheme, options, len(scheme.labels())
        self.heads = nn.ModuleList(Head(width, count + 2, options) for _ in range(options.heads))
        self.labels = {"temporal": slice(count), "causal": slice(count, None)}
        self.inverses = [*scheme.inverse_indices(), count + 1, count] if scheme.reversible else None
        # For each way in which dates can lie, the label that says so most exactly.
        claims = scheme.entailments().sum(axis=(1, 2))
        self.by_rules = torch.zeros(features.SAME + 1, count)
        for lie, layout in _LAYOUTS.items():
            self.by_rules[lie, (claims * scheme.holds(np.array(layout))).argmax()] = 1

    def forward(self, examples: Sequence[tempre.Example]) -> dict[str, torch.Tensor]:
        device = next(self.parameters()).device
        batch = Inputs(*(part.to(device) for part in _joined([e.inputs[0] for e in examples])))
        causal, signs = (torch.cat([e.inputs[n] for e in examples]).to(device) for n in (1, 2))
        heads = (
            [self.heads[int(torch.randint(len(self.heads), ()))]] if self.training else self.heads
        )
        outputs = [head(batch) for head in heads]
        both = torch.stack([logits for logits, _ in outputs]).mean(dim=0)
        logits = (both[0] + both[1][:, self.inverses]) / 2 if self.inverses else both[0]
        temporal = logits[:, self.labels["temporal"]]
        result = {"causal": logits[causal, self.labels["causal"]]}
        if self.training:
            # The axis learns to rank by itself, with the same weight for each document.
            losses = nn.functional.softplus(-signs.sign() * outputs[0][1]) * signs.abs()
            result["penalty"] = self.options.ranking * losses.sum() / len(examples)
        else:
            trust, said = batch.trust[:, None], self.by_rules.to(device)[batch.by_rules]
            temporal = ((1 - trust) * temporal.softmax(dim=1) + trust * said + 1e-12).log()
        return {**result, "temporal": temporal[~causal]}


def _joined(inputs: Sequence[Inputs]) -> Inputs:
    vectors, nodes, ends, pairs, by_rules, trust = zip(*inputs, strict=True)
    firsts = accumulate(map(len, nodes), initial=0)
    words = torch.cat(vectors).float()
    return Inputs(
        nn.functional.layer_norm(words, words.shape[1:]),
        torch.cat(nodes),
        torch.cat([own + first for own, first in zip(ends, firsts, strict=False)]),
        torch.cat(pairs, dim=1),
        torch.cat(by_rules),
        torch.cat(trust),
    )
