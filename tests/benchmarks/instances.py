"""Seeded decoding instances: noisy scores around the labels of a random timeline."""

from typing import NamedTuple

import numpy as np

import tempre

LABELS = list(tempre.INTERVALS.labels())


class Instance(NamedTuple):
    pairs: list[tuple[str, str]]
    scores: np.ndarray
    labels: list[str]


def _timeline(random, events, reach):
    """The pairs, and which label (P, L) a random timeline gives each."""
    starts = random.integers(0, 3 * events, events)
    spans = np.column_stack([starts, starts + random.geometric(2 / events, events)])
    ends = [(i, j) for i in range(events) for j in range(i + 1, min(i + reach + 1, events))]
    holds = tempre.INTERVALS.holds(spans[ends].reshape(-1, 4))
    holds[:, LABELS.index("VAGUE")] = holds.sum(axis=1) == 1
    return [(f"e{i}", f"e{j}") for i, j in ends], holds


def synthetic(seed, events, reach, signal):
    """Events up to `reach` apart are paired. The true label's logit gains `signal` over noise."""
    random = np.random.default_rng(seed)
    pairs, holds = _timeline(random, events, reach)
    odds = np.exp(random.normal(size=holds.shape) + signal * holds)
    return Instance(pairs, odds / odds.sum(axis=1, keepdims=True), LABELS)


def votes(seed, events, count, wrong):
    """Votes on every pair, of which a share are for any label. Also the true timeline's score."""
    random = np.random.default_rng(seed)
    pairs, holds = _timeline(random, events, events)
    scores = random.multinomial(count, (1 - wrong) * holds + wrong / len(LABELS)).astype(float)
    return Instance(pairs, scores, LABELS), scores[holds].sum()


def ring(events):
    """Each event seems BEFORE the next, and the last before the first. Its optimum, too."""
    scores = np.column_stack([np.linspace(1, 2, events), np.zeros((events, 3))])
    scores[:, 2] = 0.5
    pairs = [(f"e{n}", f"e{(n + 1) % events}") for n in range(events)]
    return Instance(pairs, scores, LABELS[:4]), scores[1:, 0].sum()
