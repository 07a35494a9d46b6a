"""Support vector machines with a linear, polynomial or radial kernel."""

import logging
from itertools import combinations
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from tempre_plugins.scorers.features.scorer import (
    Array,
    Arrays,
    Examples,
    FeatureScorer,
    GroupNames,
)

log = logging.getLogger(__name__)

# Log odds for a unit of margin. A run calibrates its probabilities further on dev.
SLOPE = 2.0
ROWS_AT_ONCE = 64


class SVM(FeatureScorer):
    """A support vector machine on linguistic features. It trains in seconds."""

    class Options(FeatureScorer.Options):
        features: GroupNames = "all"
        """Feature groups, or the sets base, paper, syntax and all, separated by commas."""
        kernel: Literal["linear", "polynomial", "radial"] = "linear"
        """With s as the share of features on which two pairs agree: s, ((1 + s) / 2) ** degree,
        or exp(-gamma * (1 - s))."""
        cost: PositiveFloat = 2.0
        """The price of a margin error, known as C."""
        degree: Annotated[int, Field(ge=1, le=20)] = 3
        """The polynomial kernel's degree."""
        gamma: PositiveFloat = 2.0
        """How fast the radial kernel falls."""
        most_pairs: Annotated[int, Field(ge=100, le=40_000)] = 10_000
        """The polynomial and radial kernels learn from a sample of at most this many pairs. They
        need 8 bytes for its square."""

    options: Options

    def learn(self, examples: Examples, seed: int) -> Arrays:
        if self.options.kernel == "linear":
            return self._linear(examples, seed)
        codes, labels = examples.codes, examples.labels
        if len(labels) > (most := self.options.most_pairs):
            log.info("Learning from %d of %d pairs: see scorer.most_pairs.", most, len(labels))
            order = np.random.default_rng(seed).permutation(len(labels))
            _, firsts = np.unique(labels[order], return_index=True)  # No label may get lost.
            rows = np.concatenate([order[firsts], np.delete(order, firsts)])[:most]
            codes, labels = codes[rows], labels[rows]
        return self._one_against_one(codes, labels)

    def _linear(self, examples: Examples, seed: int) -> Arrays:
        from scipy.sparse import csr_matrix
        from sklearn.svm import LinearSVC

        codes, width = examples.codes, len(examples.sizes)
        rows = csr_matrix((np.ones(codes.size), codes.ravel(), np.arange(len(codes) + 1) * width))
        model = LinearSVC(C=self.options.cost / width, tol=0.01, dual=True, random_state=seed)
        model.fit(rows, examples.labels)
        weights, bias = model.coef_.T, model.intercept_
        if len(bias) == 1:
            weights, bias = np.hstack([-weights, weights]) / 2, np.hstack([-bias, bias]) / 2
        return {"weights": SLOPE * weights, "bias": SLOPE * bias}

    def _one_against_one(self, codes: Array, labels: Array) -> Arrays:
        """`support` (S, F), and `duals` (S, L, L) and `offsets` (L, L) for label i against j."""
        from sklearn.svm import SVC

        model = SVC(C=self.options.cost, kernel="precomputed", tol=0.01)
        model.fit(self._kernel(codes, codes), labels)
        count, own = len(model.classes_), labels[model.support_]
        duals, offsets = np.zeros((len(own), count, count)), np.zeros((count, count))
        sign = -1 if count == 2 else 1  # scikit-learn reverses LIBSVM's sign for two labels.
        for (i, j), offset in zip(combinations(range(count), 2), model.intercept_, strict=True):
            dual = model.dual_coef_[j - 1] * (own == i) + model.dual_coef_[i] * (own == j)
            duals[:, i, j], offsets[i, j] = sign * dual, sign * offset
        return {"support": codes[model.support_], "duals": duals, "offsets": offsets}

    def _kernel(self, codes: Array, others: Array) -> Array:
        """(N, F), (M, F) -> (N, M)"""
        shares = np.linspace(0, 1, codes.shape[1] + 1)
        by_matches = (
            ((1 + shares) / 2) ** self.options.degree
            if self.options.kernel == "polynomial"
            else np.exp(-self.options.gamma * (1 - shares))
        )
        kernel, columns = np.empty((len(codes), len(others))), np.ascontiguousarray(others.T)
        for first in range(0, len(codes), ROWS_AT_ONCE):
            equal = codes[first : first + ROWS_AT_ONCE, :, None] == columns
            matches = equal.view(np.uint8).sum(axis=1, dtype=np.uint8)
            kernel[first : first + ROWS_AT_ONCE] = by_matches[matches]
        return kernel

    def logits(self, arrays: Arrays, codes: Array) -> Array:
        from scipy.special import logsumexp

        if "weights" in arrays:
            return super().logits(arrays, codes)
        margins = arrays["offsets"] + np.concatenate(
            [
                np.tensordot(self._kernel(some, arrays["support"]), arrays["duals"], axes=1)
                for some in np.array_split(codes, len(codes) // 1024 + 1)
            ]
        )
        # If each margin is a log odds, 1 / P(i) is the sum over j of the odds of j against i.
        logits: Array = -logsumexp(SLOPE * (margins.transpose(0, 2, 1) - margins), axis=2)
        return logits
