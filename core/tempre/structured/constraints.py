"""Constraints on labellings: the interface, linear rows and tables."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tempre.arrays import Bools, Floats, Ints, ranges
from tempre.errors import TempreError

TOLERANCE = 1e-6


class Constraint(ABC):
    """A set of linear rows, perhaps far too many to list."""

    @abstractmethod
    def broken(self, labels: Ints) -> "LinearRows":
        """Rows that the labelling (V,) breaks: at least one, unless it satisfies the constraint."""

    def violations(self, labels: Ints) -> int:
        """How often the labelling (V,) breaks the constraint, as reports count it."""
        return len(self.broken(labels))


class LinearRows(Constraint):
    """R rows made of N terms. A term adds `weights[n, label of variables[n]]` to its row.

    Shapes: `rows` (N,), `variables` (N,), `weights` (N, L), `upper` (R,). A row holds if its sum
    is at most `upper`, give or take 1e-6. For a lower bound, negate both sides.
    """

    def __init__(
        self, rows: ArrayLike, variables: ArrayLike, weights: ArrayLike, upper: ArrayLike
    ) -> None:
        self.rows: Ints = np.asarray(rows, dtype=np.intp)
        self.variables: Ints = np.asarray(variables, dtype=np.intp)
        self.weights: Floats = np.asarray(weights, dtype=float)
        self.upper: Floats = np.asarray(upper, dtype=float)
        terms = self.weights.shape[:-1]
        if not (self.rows.shape == self.variables.shape == terms and self.upper.ndim == len(terms)):
            raise TempreError(
                "LinearRows takes rows (N,), variables (N,), weights (N, L) and upper (R,), not "
                f"{self.rows.shape}, {self.variables.shape}, {self.weights.shape} and "
                f"{self.upper.shape}."
            )

    @classmethod
    def at_most(cls, variables: ArrayLike, weights: ArrayLike, bound: float) -> "LinearRows":
        """One row over `variables` (N,), whose `weights` are (N, L), or (L,) for all alike."""
        chosen, given = np.asarray(variables), np.asarray(weights)
        spread = np.broadcast_to(given, (len(chosen), given.shape[-1]))
        return cls(np.zeros(len(chosen)), chosen, spread, [bound])

    @classmethod
    def none(cls) -> "LinearRows":
        """No rows: what `broken` returns for a labelling that is in order."""
        return cls([], [], np.empty((0, 0)), [])

    def __len__(self) -> int:
        return len(self.upper)

    def broken(self, labels: Ints) -> "LinearRows":
        chosen = labels[self.variables]
        weighted = np.flatnonzero(chosen < self.weights.shape[1])
        terms = self.weights[weighted, chosen[weighted]]
        sums = np.bincount(self.rows[weighted], terms, minlength=len(self))
        return select_rows(self, sums > self.upper + TOLERANCE)


def select_rows(rows: LinearRows, keep: Bools) -> LinearRows:
    if keep.all():
        return rows
    terms = keep[rows.rows]
    numbers = (np.cumsum(keep) - 1)[rows.rows[terms]]
    return LinearRows(numbers, rows.variables[terms], rows.weights[terms], rows.upper[keep])


def join_rows(parts: Sequence[LinearRows], width: int) -> LinearRows:
    """All the rows, with their weights cut or padded to `width` labels."""
    if len(parts) == 1 and parts[0].weights.shape[1] == width:
        return parts[0]
    weights = np.zeros((sum(len(part.rows) for part in parts), width))
    numbers, first_row, first_term = [], 0, 0
    for part in parts:
        own = part.weights[:, :width]
        weights[first_term : first_term + len(own), : own.shape[1]] = own
        numbers.append(part.rows + first_row)
        first_row, first_term = first_row + len(part), first_term + len(own)
    return LinearRows(
        np.concatenate(numbers),
        np.concatenate([part.variables for part in parts]),
        weights,
        np.concatenate([part.upper for part in parts]),
    )


class Table(Constraint):
    """T tuples of K variables, each of which must take an allowed tuple of labels.

    Shapes: `variables` (T, K); `allowed` has K axes, one entry for each label that the variables
    in that position can take.
    """

    def __init__(self, variables: ArrayLike, allowed: ArrayLike) -> None:
        self.allowed: Bools = np.asarray(allowed, dtype=bool)
        tuples = np.asarray(variables, dtype=np.intp)
        self.variables: Ints = tuples if tuples.size else tuples.reshape(0, self.allowed.ndim)
        if self.variables.shape[1:] != (self.allowed.ndim,):
            raise TempreError(
                f"A Table with {self.allowed.ndim} axes takes variables of shape "
                f"(T, {self.allowed.ndim}), not {self.variables.shape}."
            )

    def _cells(self, labels: Ints) -> Ints:
        cells = labels[self.variables[:, 0]]
        for position in range(1, self.allowed.ndim):
            cells = cells * self.allowed.shape[position] + labels[self.variables[:, position]]
        return cells

    def violations(self, labels: Ints) -> int:
        return int(np.count_nonzero(~self.allowed.ravel()[self._cells(labels)]))

    def broken(self, labels: Ints) -> LinearRows:
        cells = self._cells(labels)
        bad = np.flatnonzero(~self.allowed.ravel()[cells])
        if not len(bad):
            return LinearRows.none()
        distinct, which = np.unique(cells[bad], return_inverse=True)
        table = self.allowed.tobytes()
        found = [_forbidden_boxes(table, self.allowed.shape, cell) for cell in distinct.tolist()]
        counts = np.array([len(boxes) for boxes in found])
        boxes = np.concatenate(found)[ranges((np.cumsum(counts) - counts)[which], counts[which])]
        count, arity, width = boxes.shape
        return LinearRows(
            np.repeat(np.arange(count), arity),
            np.repeat(self.variables[bad], counts[which], axis=0).ravel(),
            boxes.reshape(-1, width),
            np.full(count, arity - 1),
        )


@lru_cache(maxsize=8192)
def _forbidden_boxes(table: bytes, shape: tuple[int, ...], cell: int) -> Bools:
    """Maximal all-forbidden boxes around a forbidden cell, as label masks (B, K, L).

    "Not all K labels lie in the box" is one row that rules out every cell of the box, so it cuts
    far deeper than ruling out the one cell. Each position gets a turn at growing first.
    """
    allowed = np.frombuffer(table, dtype=bool).reshape(shape)
    arity = len(shape)
    boxes = np.zeros((arity, arity, max(shape)), dtype=bool)
    boxes[:, np.arange(arity), np.unravel_index(cell, shape)] = True
    for first, box in enumerate(boxes):
        for position in np.roll(np.arange(arity), -first):
            others = tuple(axis for axis in range(arity) if axis != position)
            slab = allowed
            for axis in others:
                slab = slab.compress(box[axis, : shape[axis]], axis=axis)
            box[position, : shape[position]] = ~slab.any(axis=others)
    return np.array(list({box.tobytes(): box for box in boxes}.values()))
