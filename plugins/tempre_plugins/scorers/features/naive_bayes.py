"""Naive Bayes, with feature addition and removal."""

from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from tempre_plugins.scorers.features.scorer import Array, Arrays, Examples, FeatureScorer

INNER_FOLDS = 5


class NaiveBayes(FeatureScorer):
    """Naive Bayes on linguistic features. It trains in seconds, and can be inspected."""

    class Options(FeatureScorer.Options):
        smoothing: PositiveFloat = 1.0
        """What is added to the count of each value with each label."""
        selection: Literal["best", "addition", "removal", "none"] = "best"
        """Greedy feature selection, by cross-validation within the training data. best tries
        both ways and keeps the better."""

    options: Options

    def learn(self, examples: Examples, seed: int) -> Arrays:
        weights, bias = self._estimated(examples, np.ones(len(examples.labels), dtype=bool))
        kept = np.ones(len(examples.sizes), dtype=bool)
        if self.options.selection != "none" and len(np.unique(examples.units)) > 1:
            evidence, priors = self._held_out(examples, seed)
            ways = {"removal": kept, "addition": ~kept}
            starts = [on for way, on in ways.items() if self.options.selection in (way, "best")]
            results = [select(evidence, priors, examples.labels, start) for start in starts]
            _, kept = max(results, key=lambda result: result[0])
        return {"weights": weights * np.repeat(kept, examples.sizes)[:, None], "bias": bias}

    def _estimated(self, examples: Examples, rows: Array) -> tuple[Array, Array]:
        """Log likelihoods (V, L) and log priors (L,). A value that the rows lack counts nothing."""
        from sklearn.naive_bayes import CategoricalNB

        codes, sizes, labels, _ = examples
        model = CategoricalNB(alpha=self.options.smoothing, min_categories=sizes)
        with np.errstate(divide="ignore"):  # An inner fold may lack a label.
            model.partial_fit(
                codes[rows] - (sizes.cumsum() - sizes), labels[rows], np.unique(labels)
            )
        seen = np.hstack(model.category_count_).any(axis=0)
        return (np.hstack(model.feature_log_prob_) * seen).T, model.class_log_prior_

    def _held_out(self, examples: Examples, seed: int) -> tuple[Array, Array]:
        """Each feature's evidence (F, N, L) and the priors (N, L), from the other inner folds."""
        codes, sizes, labels, units = examples
        distinct, numbers = np.unique(units, return_inverse=True)
        folds = np.random.default_rng(seed).permutation(len(distinct))[numbers] % INNER_FOLDS
        evidence = np.zeros((len(sizes), len(labels), labels.max() + 1), dtype=np.float32)
        priors = np.zeros_like(evidence[0])
        for fold in np.unique(folds):
            held = folds == fold
            weights, priors[held] = self._estimated(examples, ~held)
            evidence[:, held] = weights[codes[held].T]
        return evidence, priors


def select(evidence: Array, priors: Array, labels: Array, start: Array) -> tuple[int, Array]:
    """Switch one feature of `start` (F,) at a time, the best first, while accuracy rises.

    Evidence adds up, so no candidate needs training. Returns the pairs right and the features on.
    """

    def right(logits: Array) -> int:
        return int((logits.argmax(axis=1) == labels).sum())

    on, sign = start.copy(), -1 if start.all() else 1
    logits = priors + evidence[on].sum(axis=0)
    best = right(logits)
    while len(unswitched := np.flatnonzero(on == start)):
        trials = [right(logits + sign * evidence[feature]) for feature in unswitched]
        if max(trials) <= best:
            break
        best, feature = max(trials), unswitched[np.argmax(trials)]
        on[feature] = not on[feature]
        logits += sign * evidence[feature]
    return best, on
