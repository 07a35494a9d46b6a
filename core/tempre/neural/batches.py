"""Running a neural scorer's module over batches of examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch

from tempre.arrays import Floats, Ints
from tempre.neural.examples import Example, Trainable
from tempre.scoring.scorer import faulty
from tempre.temporal.inference import score_width
from tempre.temporal.schemes import Scheme
from tempre.text.documents import KINDS, Document

SCORING_BATCH = 8


@dataclass(frozen=True)
class Indexed:
    """An example, and by kind the places of its pairs among all the documents' pairs."""

    example: Example
    rows: dict[str, list[int]]


def indexed(scorer: Trainable, documents: Sequence[Document]) -> Iterator[Indexed]:
    keys = ((id(document), pair.key) for document in documents for pair in document.pairs)
    places = {key: place for place, key in enumerate(keys)}
    for example in scorer.examples(documents):
        rows: dict[str, list[int]] = {}
        for pair in example.pairs:
            place = places.pop((id(example.document), pair.key), None)
            if place is None:
                raise faulty(scorer, f"made an example of {pair.key} twice, or unasked")
            rows.setdefault(pair.kind, []).append(place)
        if rows:
            yield Indexed(example, rows)
    if places:
        raise faulty(scorer, f"left {len(places)} pairs out of its examples")


def batched(items: Iterable[Indexed], size: int) -> Iterator[list[Indexed]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def training_batches(
    items: Sequence[Indexed], size: int, random: np.random.Generator
) -> list[list[Indexed]]:
    """In random order. Sorting a few batches' worth at a time leaves their members random too."""
    shuffled = (items[index] for index in random.permutation(len(items)))
    pools = (sorted(p, key=lambda item: item.example.length) for p in batched(shuffled, 16 * size))
    every = [batch for pool in pools for batch in batched(pool, size)]
    return [every[index] for index in random.permutation(len(every))]


def forward(
    scorer: Trainable, batch: Sequence[Indexed], penalties: list[torch.Tensor] | None = None
) -> Iterator[tuple[list[int], torch.Tensor]]:
    """For each kind in the batch: the places (N,) of its pairs, and their logits (N, L)."""
    logits = scorer.module([item.example for item in batch])
    if penalties is not None and isinstance(logits, dict) and "penalty" in logits:
        penalties.append(logits["penalty"])
    for kind in KINDS:
        if rows := [row for item in batch for row in item.rows.get(kind, ())]:
            wanted = len(rows), len(scorer.context.scheme.labels(kind))
            shape = (
                tuple(logits[kind].shape) if isinstance(logits, dict) and kind in logits else None
            )
            if shape != wanted:
                raise faulty(scorer, f"must return {{{kind!r}: logits {wanted}}}, and gave {shape}")
            yield rows, logits[kind].float()


def probabilities(
    scorer: Trainable, items: Iterable[Indexed], documents: Sequence[Document]
) -> Floats:
    """(pairs, width), without dropout."""
    scores = np.zeros((sum(len(d.pairs) for d in documents), score_width(scorer.context.scheme)))
    scorer.module.eval()
    with torch.no_grad():
        for batch in batched(items, SCORING_BATCH):
            for rows, logits in forward(scorer, batch):
                scores[rows, : logits.shape[1]] = logits.softmax(dim=1).cpu().numpy()
    return scores


def gold_indices(documents: Sequence[Document], scheme: Scheme) -> Ints:
    """(pairs,)"""
    numbers = {label: n for kind in KINDS for n, label in enumerate(scheme.labels(kind))}
    return np.array([numbers[str(p.label)] for d in documents for p in d.pairs], dtype=np.int64)


def trained_weights(module: torch.nn.Module, frozen: set[str]) -> dict[str, torch.Tensor]:
    """A copy of everything that training can change."""
    weights = module.state_dict().items()
    return {name: value.to("cpu", copy=True) for name, value in weights if name not in frozen}


def frozen_names(module: torch.nn.Module) -> set[str]:
    return {name for name, value in module.named_parameters() if not value.requires_grad}
