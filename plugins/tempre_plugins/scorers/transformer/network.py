"""An encoder under a pair head that is symmetric by construction."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import nn

import tempre
from tempre_plugins.scorers.pretrained import Pretrained

HIDDEN = 256
# Signed sentence distances, in buckets that double: 0, 1, 2-3, 4-7 and so on.
DISTANCE_BUCKETS = 7
# Fewer distinct shapes let the CPU's matrix library reuse its kernels.
LENGTH_STEP = 8


class Inputs(NamedTuple):
    """Word pieces, each event's (input, place) (E, 2), and by kind each pair's row (N, 4).

    A row is the source's and the target's number among the events, their distance in sentences,
    and 1 if the source comes first in the text or else 0.
    """

    ids: Sequence[Sequence[int]]
    events: torch.Tensor
    pairs: Mapping[str, torch.Tensor]


class Network(nn.Module):
    def __init__(
        self,
        encoder: Any,
        pretrained: Pretrained,
        scheme: tempre.Scheme,
        dtype: torch.dtype,
        options: Any,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.pad = pretrained.padded
        self.limit, self.scheme, self.dtype, self.options = pretrained.limit, scheme, dtype, options
        width = pretrained.config.hidden_size
        self.dropout = nn.Dropout(options.dropout)
        self.events = nn.Linear(width, 3 * HIDDEN)
        self.product = nn.Linear(HIDDEN, HIDDEN)
        self.distances = nn.Embedding(2 * DISTANCE_BUCKETS, HIDDEN)
        nn.init.zeros_(self.distances.weight)
        self.clock = nn.Linear(width, 1)
        # One output for each label, so that a run on another scheme passes on those they share.
        labels = (*scheme.labels(), *scheme.labels("causal"))
        self.outputs = nn.ModuleDict({label: nn.Linear(HIDDEN + 1, 1) for label in labels})

    def states(self, ids: Sequence[Sequence[int]], layer: int = -1) -> torch.Tensor:
        """(B, T, D)"""
        device = self.events.weight.device
        longest = max(map(len, ids))
        inputs = self.pad(ids, min(longest + -longest % LENGTH_STEP, self.limit), device)
        with torch.autocast(device.type, self.dtype, enabled=self.dtype != torch.float32):
            output = self.encoder(**inputs, output_hidden_states=layer != -1)
        states: torch.Tensor = (
            output.last_hidden_state if layer == -1 else output.hidden_states[layer]
        )
        return states.float()

    def forward(self, batch: Sequence[tempre.Example]) -> dict[str, torch.Tensor]:
        device = self.events.weight.device
        ids: list[Sequence[int]] = []
        pairs: dict[str, list[torch.Tensor]] = {}
        places, event_count = [], 0
        for inputs in (example.inputs for example in batch):
            places.append(inputs.events + torch.tensor([len(ids), 0]))
            for kind, rows in inputs.pairs.items():
                shift = torch.tensor([event_count, event_count, 0, 0])
                pairs.setdefault(kind, []).append(rows + shift)
            ids += inputs.ids
            event_count += len(inputs.events)
        rows, columns = torch.cat(places).to(device).T
        vectors = self.dropout(self.states(ids)[rows, columns])
        events = torch.cat([self.events(vectors), self.clock(vectors)], dim=1)
        return {k: self._logits(events, torch.cat(own).to(device), k) for k, own in pairs.items()}

    def _logits(self, events: torch.Tensor, pairs: torch.Tensor, kind: str) -> torch.Tensor:
        source, target, distance, in_order = pairs.T
        first, second = events[source], events[target]
        bucket = torch.log2(2 * distance + 1).floor().long().clamp(max=DISTANCE_BUCKETS - 1)
        logits = self._one_way(first, second, 2 * bucket + in_order, kind)
        if self.options.symmetric and (kind == "causal" or self.scheme.reversible):
            mirrored = self._one_way(second, first, 2 * bucket + 1 - in_order, kind)
            logits = (logits + mirrored[:, self.scheme.inverse_indices(kind).tolist()]) / 2
        return logits

    def _one_way(
        self, first: torch.Tensor, second: torch.Tensor, placement: torch.Tensor, kind: str
    ) -> torch.Tensor:
        as_source, _, shared, time = first.split(HIDDEN, dim=1)
        _, as_target, other_shared, other_time = second.split(HIDDEN, dim=1)
        mixed = as_source + as_target + self.product(shared * other_shared)
        hidden = self.dropout(nn.functional.gelu(mixed + self.distances(placement)))
        # Each event's place on one time axis: orders read from it are transitive of themselves.
        joined = torch.cat([hidden, 8 * (other_time - time)], dim=1)
        return torch.cat([self.outputs[label](joined) for label in self.scheme.labels(kind)], dim=1)
