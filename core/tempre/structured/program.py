"""The small 0-1 programs that the exact method hands to a solver."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from tempre.arrays import Bools, Doubles, Floats, Ints
from tempre.structured.constraints import TOLERANCE, LinearRows

LARGEST_COST = 1e4


@dataclass(frozen=True)
class Program:
    """Minimise `costs @ x` over x in {0, 1}^C, subject to `matrix @ x <= upper`.

    Shapes: `costs` (C,), between 0 and 10,000; `matrix` (R, C), a SciPy CSR array; `upper` (R,).
    There is at least one column and one row.
    """

    costs: Doubles
    matrix: csr_array
    upper: Doubles
    stoppers: list[Callable[[], object]] = field(default_factory=list, compare=False, repr=False)
    """`solve` may add functions that end it early. Another thread calls them, as at Ctrl-C."""

    def holds(self, x: Bools) -> bool:
        """Whether `x` (C,) satisfies every row."""
        return bool((self.matrix @ x <= self.upper + TOLERANCE).all())


def formulate(rows: LinearRows, regrets: Floats, best: Ints) -> tuple[Program, Ints, Ints]:
    """The program for these rows, and the variable (C,) and label (C,) of each of its columns.

    A column means "leave the best label for this one", so x = 0 is the argmax. A label that helps
    no row is never worth moving to and gets no column.
    """
    variables, local = np.unique(rows.variables, return_inverse=True)
    at_best = rows.weights[np.arange(len(local)), best[rows.variables]]
    changes = rows.weights - at_best[:, None]
    upper = rows.upper - np.bincount(rows.rows, at_best, minlength=len(rows))

    useful = np.zeros((len(variables), regrets.shape[1]), dtype=bool)
    terms, labels = np.nonzero(changes < 0)
    useful[local[terms], labels] = True
    useful &= np.isfinite(regrets[variables])
    owners, column_labels = np.nonzero(useful)
    columns = np.cumsum(useful).reshape(useful.shape) - 1

    terms, labels = np.nonzero((changes != 0) & useful[local])
    contested = np.bincount(owners, minlength=len(variables)) > 1
    rivals = np.flatnonzero(contested[owners])
    one_label_rows = len(rows) + (np.cumsum(contested) - 1)[owners[rivals]]
    bounds = np.concatenate([upper, np.ones(np.count_nonzero(contested))], dtype=np.float64)
    entries = np.concatenate([changes[terms, labels], np.ones(len(rivals))])
    places = (
        np.concatenate([rows.rows[terms], one_label_rows]).astype(np.int32),
        np.concatenate([columns[local[terms], labels], rivals]).astype(np.int32),
    )
    costs = regrets[variables[owners], column_labels].astype(np.float64, copy=False)
    if largest := costs.max(initial=0.0):
        costs /= largest
        costs *= LARGEST_COST
    matrix = csr_array((entries, places), shape=(len(bounds), len(costs)))
    return Program(costs, matrix, bounds), variables[owners], column_labels
