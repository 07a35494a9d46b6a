"""Seeded decoding instances: noisy scores around the labels of a random timeline."""

from typing import NamedTuple

import numpy as np

import tempre

LABELS = list(tempre.INTERVALS.labels())


class Instance(NamedTuple):
    pairs: list[tuple[str, str]]
    scores: np.ndarray
    labels: list[str]


def synthetic(seed, events, reach, signal):
    """Events up to `reach` apart are paired. The true label's logit gains `signal` over noise."""
    random = np.random.default_rng(seed)
    starts = random.integers(0, 3 * events, events)
    spans = np.column_stack([starts, starts + random.geometric(2 / events, events)])
    ends = [(i, j) for i in range(events) for j in range(i + 1, min(i + reach + 1, events))]
    holds = tempre.INTERVALS.holds(spans[ends].reshape(-1, 4))
    vague = LABELS.index("VAGUE")
    holds[:, vague] = holds.sum(axis=1) == 1
    odds = np.exp(random.normal(size=holds.shape) + signal * holds)
    pairs = [(f"e{i}", f"e{j}") for i, j in ends]
    return Instance(pairs, odds / odds.sum(axis=1, keepdims=True), LABELS)
