"""Finding labels that no timeline fits."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from tempre.arrays import Ints
from tempre.temporal.schemes import Scheme


def contradictory_cycle(sources: Ints, targets: Ints, labels: Ints, scheme: Scheme) -> list[int]:
    """Which of the pairs (P,) lie on one short cycle of <= that holds a <. Empty if none does."""
    forced = scheme.entailments()[labels]
    pairs, cells = np.divmod(np.flatnonzero(forced > 0), 16)
    earlier, later = cells >> 2, cells & 3
    points = np.array([2 * sources, 2 * sources + 1, 2 * targets, 2 * targets + 1])
    tails, heads = points[earlier, pairs], points[later, pairs]
    count = int(points.max(initial=0)) + 1
    # Every decode pays for this, and scipy takes longer to sort the steps itself.
    steps = np.sort(tails * count + heads)
    steps = np.concatenate([steps[:1], steps[1:][steps[1:] > steps[:-1]]])
    firsts = np.searchsorted(steps, count * np.arange(count + 1)).astype(np.int32)
    matrix = csr_array((np.ones(len(steps)), np.int32(steps % count), firsts), shape=(count, count))
    parts, part = connected_components(matrix, connection="strong")
    if parts == count:
        return []
    across = earlier // 2 != later // 2
    culprits = (part[tails] == part[heads]) & (forced[pairs, earlier, later] == 2) & across
    if not culprits.any():
        return []
    first = culprits.argmax()
    _, previous = breadth_first_order(matrix, heads[first])
    steps = np.flatnonzero(across & (previous[heads] == tails))
    pair_into = dict(zip(heads[steps].tolist(), pairs[steps].tolist(), strict=True))
    path, point = [], int(tails[first])
    while point != heads[first]:
        path += [pair_into[point]] if point in pair_into else []
        point = int(previous[point])
    return list(dict.fromkeys([int(pairs[first]), *reversed(path)]))
