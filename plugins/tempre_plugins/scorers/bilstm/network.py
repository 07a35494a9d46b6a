"""The network of the paper's Figure 2."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

import tempre

# fmt: off
TAGS = (
    "CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "NN", "NNS", "NNP", "NNPS",
    "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "SYM", "TO", "UH", "VB", "VBD", "VBG",
    "VBN", "VBP", "VBZ", "WDT", "WP", "WP$", "WRB", ".", ",",
)
# fmt: on


class Window(NamedTuple):
    """Word vectors (T, D) and tags (T,). By kind: the pairs' tokens (N, 2) and features (N, F)."""

    vectors: torch.Tensor
    tags: torch.Tensor
    ends: Mapping[str, torch.Tensor]
    features: Mapping[str, torch.Tensor]


class BiLSTM(nn.Module):
    """Two one-way LSTMs over padded input. On a CPU, a packed batch is far slower to train."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(width, hidden, batch_first=True)
        self.leftward = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, inputs: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(B, T, width), (B,) -> (B, T, 2 * hidden). Padding stays last, so it affects nothing."""
        count, longest, _ = inputs.shape
        steps = torch.arange(longest, device=inputs.device)
        rows = torch.arange(count, device=inputs.device)[:, None]
        mirror = (rows * longest + (lengths[:, None] - 1 - steps) % longest).flatten()

        def mirrored(states: torch.Tensor) -> torch.Tensor:
            return states.flatten(0, 1).index_select(0, mirror).view(count, longest, -1)

        leftward = mirrored(self.leftward(mirrored(inputs))[0])
        return torch.cat([self.rightward(inputs)[0], leftward], dim=2)


class Network(nn.Module):
    def __init__(
        self,
        scheme: tempre.Scheme,
        *,
        width: int,
        hidden: int,
        layers: int,
        dropout: float,
        features: int,
    ) -> None:
        super().__init__()
        self.tags = nn.Embedding.from_pretrained(torch.eye(len(TAGS) + 1), freeze=False)
        widths = [width + len(TAGS) + 1, *[2 * hidden] * (layers - 1)]
        self.layers = nn.ModuleList(BiLSTM(each, hidden) for each in widths)
        self.dropout = dropout
        self.heads = nn.ModuleDict(
            {
                kind: nn.Sequential(
                    nn.Linear(4 * hidden + features, hidden),
                    nn.Tanh(),
                    nn.Dropout(dropout),
                    nn.Linear(hidden, len(scheme.labels(kind))),
                )
                for kind in ("temporal", "causal")
            }
        )

    def _drop(self, states: torch.Tensor) -> torch.Tensor:
        """Dropout through `rand`, which a CPU draws several times faster than `bernoulli`."""
        if not self.training:
            return states
        return states * torch.rand_like(states).ge_(self.dropout).div_(1 - self.dropout)

    def forward(self, batch: Sequence[tempre.Example]) -> dict[str, torch.Tensor]:
        device = self.tags.weight.device
        windows: list[Window] = [example.inputs for example in batch]
        lengths = torch.tensor([len(window.tags) for window in windows], device=device)
        words = pad_sequence([w.vectors for w in windows], batch_first=True).to(device).float()
        tags = pad_sequence([w.tags for w in windows], batch_first=True).to(device)
        states = torch.cat([self._drop(words), self.tags(tags)], dim=2)
        for depth, layer in enumerate(self.layers):
            states = layer(self._drop(states) if depth else states, lengths)
        logits = {}
        for kind in dict.fromkeys(kind for window in windows for kind in window.ends):
            own = [(row, window) for row, window in enumerate(windows) if kind in window.ends]
            ends = torch.cat([window.ends[kind] + row * states.shape[1] for row, window in own])
            events = states.flatten(0, 1).index_select(0, ends.flatten().to(device))
            features = torch.cat([window.features[kind] for _, window in own]).to(device)
            pairs = torch.cat([self._drop(events.view(len(ends), -1)), features], dim=1)
            logits[kind] = self.heads[kind](pairs)
        return logits
