"""The paired difference between two systems, with an interval over seeds and documents."""

import numpy as np
from scipy import stats

from tempre.arrays import Floats

DRAWS = 4000


def paired_difference(first: Floats, second: Floats) -> tuple[float, float]:
    """The mean of first minus second in points, and half the width of its 95% interval.

    Each is (seeds, documents, 2): the two sides of a fraction, which add up over documents. A
    bootstrap draws seeds and documents at once, the same for both systems. Either are so few that
    its percentiles would be too narrow, so its spread is taken with Student's t.
    """
    seeds, documents, _ = first.shape
    random = np.random.default_rng(0)

    def drawn(count: int) -> Floats:
        return random.multinomial(count, np.full(count, 1 / count), DRAWS) / count

    def differences(weights: Floats) -> Floats:
        """(draws, seeds), for the documents' `weights` (draws, documents)."""
        sums = np.einsum("nd,ksdc->cnks", weights, np.stack([first, second]))
        shares = 100 * sums[0] / np.maximum(sums[1], 1e-9)
        by_seed: Floats = shares[:, 0] - shares[:, 1]
        return by_seed

    mean = float(differences(np.ones((1, documents))).mean())
    if (fewest := min(seeds, documents)) < 2:
        return mean, np.nan
    spread = (differences(drawn(documents)) * drawn(seeds)).sum(axis=1).std()
    return mean, float(stats.t.ppf(0.975, fewest - 1) * spread * np.sqrt(fewest / (fewest - 1)))
