"""Precision, recall and F1 of predicted labels."""

from typing import Any

import numpy as np

from tempre.arrays import Ints
from tempre.temporal.awareness import precision_recall_f1
from tempre.temporal.schemes import Scheme


def micro_scores(gold: Ints, predicted: Ints, scheme: Scheme) -> dict[str, float]:
    """Micro-averaged percentages for label indices (N,), by the scheme's convention."""
    ignored = -1
    if scheme.convention == "vague-as-none" and scheme.vague:
        ignored = scheme.labels().index(scheme.vague)
    right = int(np.sum((gold == predicted) & (gold != ignored)))
    answered, asked = int(np.sum(predicted != ignored)), int(np.sum(gold != ignored))
    return precision_recall_f1(right, answered, right, asked)


def label_scores(gold: Ints, predicted: Ints, scheme: Scheme) -> dict[str, Any]:
    """Each label's figures, and the confusion matrix as {gold: {predicted: count}}."""
    labels = scheme.labels()
    confusion = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(confusion, (gold, predicted), 1)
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
