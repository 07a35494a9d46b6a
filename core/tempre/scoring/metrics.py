"""Precision, recall and F1 of predicted labels."""

from typing import Any

import numpy as np

from tempre.arrays import Bools, Ints
from tempre.temporal.awareness import precision_recall_f1
from tempre.temporal.schemes import VAGUE_AS_LABEL, VAGUE_DROPPED, Scheme


def micro_scores(gold: Ints, predicted: Ints, scheme: Scheme) -> dict[str, float]:
    """Micro-averaged percentages for label indices (N,), by the scheme's convention."""
    right, answered, asked = micro_counts(gold, predicted, scheme)
    return precision_recall_f1(right, answered, right, asked)


def micro_counts(gold: Ints, predicted: Ints, scheme: Scheme) -> tuple[int, int, int]:
    """The right answers, all answers, and the pairs that have one."""
    ignored = -1
    if scheme.convention != VAGUE_AS_LABEL and scheme.vague:
        ignored = scheme.labels().index(scheme.vague)
    asked, answered = gold != ignored, (predicted != ignored) & counted(gold, scheme)
    return int(np.sum((gold == predicted) & asked)), int(answered.sum()), int(asked.sum())


def counted(gold: Ints, scheme: Scheme) -> Bools:
    """Which pairs (N,) the scheme's convention keeps."""
    dropped = scheme.vague if scheme.convention == VAGUE_DROPPED else None
    kept: Bools = gold != (scheme.labels().index(dropped) if dropped else -1)
    return kept


def label_scores(gold: Ints, predicted: Ints, scheme: Scheme) -> dict[str, Any]:
    """Each label's figures, and the confusion matrix as {gold: {predicted: count}}."""
    labels = scheme.labels()
    confusion = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(confusion, (gold, predicted), counted(gold, scheme))
    counts = zip(
        confusion.diagonal().tolist(),
        confusion.sum(axis=0).tolist(),
        confusion.sum(axis=1).tolist(),
        strict=True,
    )
    return {
        "labels": {
            label: {**precision_recall_f1(right, answered, right, asked), "pairs": asked}
            for label, (right, answered, asked) in zip(labels, counts, strict=True)
        },
        "confusion": {
            label: dict(zip(labels, row, strict=True))
            for label, row in zip(labels, confusion.tolist(), strict=True)
        },
    }
