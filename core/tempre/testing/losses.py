"""Losses are held to leading a model towards gold, on any document that training can meet."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from tempre.arrays import Floats
from tempre.neural.loss import LossTask
from tempre.temporal.document_problem import DEFAULT_DECODER
from tempre.temporal.inference import DEFAULT_CONSTRAINTS, Inference
from tempre.temporal.schemes import INTERVALS
from tempre.testing.suite import Suite, require
from tempre.text.documents import CAUSAL, Pair

CHAIN = [Pair(*ends) for ends in combinations("abcd", 2)]
BEFORE, AFTER = 0, 1
WIDTH = len(INTERVALS.labels())


def _favouring(label: int) -> Floats:
    noise = np.random.default_rng(0).normal(scale=0.3, size=(len(CHAIN), WIDTH))
    logits: Floats = noise + 2 * np.eye(WIDTH)[label]
    return logits


class LossSuite(Suite):
    def check_prefers_scores_that_favour_gold(self) -> None:
        right, wrong = (self._probe(_favouring(label))[0] for label in (BEFORE, AFTER))
        require(right < wrong, f"Right scores cost {right:.3f}, and wrong ones only {wrong:.3f}.")

    def check_a_small_step_lowers_it(self) -> None:
        logits = _favouring(AFTER)
        before, gradient = self._probe(logits)
        require(gradient.any(), "For wrong scores its gradient is 0, so nothing would be learnt.")
        after, _ = self._probe(logits - 1e-3 * gradient / np.abs(gradient).max())
        require(after < before, f"A step against its gradient takes it from {before} to {after}.")

    def check_repeats_itself(self) -> None:
        first, _, again = (self._probe(_favouring(label))[0] for label in (AFTER, BEFORE, AFTER))
        require(first == again, "The same scores cost something else. Draw chance from torch.")

    def check_takes_any_document(self) -> None:
        logits = _favouring(AFTER)
        with_causal = logits.copy()
        with_causal[-1, 2:] = -np.inf
        cases = {
            "one pair": self._probe(logits[:1], CHAIN[:1]),
            "gold that has a cycle": self._probe(logits, gold=[BEFORE, AFTER, *[BEFORE] * 4]),
            "a causal pair": self._probe(with_causal, [*CHAIN[:-1], Pair("a", "b", kind=CAUSAL)]),
            "probabilities of 0 and 1": self._probe(1000 * logits),
            "no constraints": self._probe(logits, constraints="none"),
        }
        for case, (_, gradient) in cases.items():
            require(np.isfinite(gradient).all(), f"With {case}, its gradient is not finite.")

    def _probe(
        self,
        logits: Floats,
        pairs: Sequence[Pair] = CHAIN,
        gold: Sequence[int] = (),
        constraints: str = DEFAULT_CONSTRAINTS,
    ) -> tuple[float, Floats]:
        from tempre.neural.probing import value_and_gradient

        self.plugin.review(INTERVALS)
        task = LossTask(pairs, INTERVALS, Inference.build(DEFAULT_DECODER, constraints, {}))
        return value_and_gradient(
            self.plugin, logits, np.array(gold or [BEFORE] * len(pairs)), task
        )
