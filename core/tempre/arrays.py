"""Array types, and index arithmetic that numpy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Doubles: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every `range(start, start + length)`, end to end: (N,), (N,) -> (sum of lengths,)."""
    offsets = np.cumsum(lengths) - lengths
    joined: Ints = np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())
    return joined
