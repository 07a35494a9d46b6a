"""What stage one is to learn of each pair."""

from collections.abc import Sequence

import numpy as np
import torch

from tempre.scoring.class_weights import label_weights
from tempre.scoring.options import TrainOptions
from tempre.temporal.inference import score_width
from tempre.temporal.schemes import Scheme
from tempre.temporal.translation import EITHER
from tempre.text.documents import KINDS, Document


class Targets:
    """The labels of the documents' pairs, and then of those from other corpora.

    Another corpus's label leaves a choice of labels. It says nothing about the vague one, since
    corpora differ in when they use that.
    """

    def __init__(
        self,
        own: Sequence[Document],
        also: Sequence[Document],
        scheme: Scheme,
        options: TrainOptions,
        device: torch.device,
    ) -> None:
        numbers = {label: n for kind in KINDS for n, label in enumerate(scheme.labels(kind))}
        labels, which = np.unique(
            [str(p.label) for d in (*own, *also) for p in d.pairs], return_inverse=True
        )
        choices = np.zeros((len(labels), score_width(scheme)), dtype=bool)
        for row, label in enumerate(labels.tolist()):
            choices[row, [numbers[each] for each in label.split(EITHER)]] = True
        right, rivals = choices[which], np.ones((len(which), choices.shape[1]), dtype=bool)
        if scheme.vague:
            rivals[sum(len(d.pairs) for d in own) :, numbers[scheme.vague]] = False
        sizes = np.array([len(d.pairs) for d in (*own, *also)])
        weights = np.repeat(np.maximum(sizes, 1.0) ** -options.balance, sizes)
        stated = [str(pair.label) for document in own for pair in document.pairs]
        if by_label := label_weights(options.class_weights, scheme, stated):
            weights[: len(stated)] *= [by_label.get(label, 1) for label in stated]
        self._plain = not (also or options.balance or by_label)
        self._right, self._rivals, self._gold, self._weights = (
            torch.from_numpy(each).to(device)
            for each in (right, rivals, right.argmax(axis=1), np.float32(weights / weights.mean()))
        )

    def __len__(self) -> int:
        return len(self._gold)

    def loss(self, rows: list[int], logits: torch.Tensor) -> torch.Tensor:
        """The summed cross-entropy of these pairs' logits (N, L)."""
        if self._plain:
            return torch.nn.functional.cross_entropy(logits, self._gold[rows], reduction="sum")
        places = torch.tensor(rows, device=logits.device)
        rivals, right = (
            logits.masked_fill(~mask[places, : logits.shape[1]], -torch.inf).logsumexp(dim=1)
            for mask in (self._rivals, self._right)
        )
        return ((rivals - right) * self._weights[places]).sum()
