"""Ruling out the labels that no allowed tuple of a table supports."""

import time
from collections.abc import Sequence

import numpy as np

from tempre.arrays import Bools, Floats, Ints, ranges
from tempre.structured.constraints import Table
from tempre.structured.merging import Merged

CHUNK = 20_000


class _Watcher:
    """One table, indexed by merged variable. A cell is a flat (merged variable, label) index."""

    def __init__(self, table: Table, merged: Merged) -> None:
        self.tuples = table.variables
        self.arity = table.allowed.ndim
        owners = merged.owners[self.tuples].ravel()
        self.by_owner = np.argsort(owners, kind="stable") // self.arity
        self.degrees = np.bincount(owners, minlength=len(merged.regrets))
        self.starts = np.cumsum(self.degrees) - self.degrees
        combinations = np.argwhere(table.allowed)
        combinations = combinations[(combinations < merged.width).all(axis=1)]
        one_hot = np.eye(merged.width, dtype=np.float32)[combinations]
        self.members = one_hot.reshape(len(combinations), self.arity * merged.width)

    def touching(self, variables: Ints) -> Ints:
        if len(variables) == len(self.degrees):
            return np.arange(len(self.tuples))
        found = self.by_owner[ranges(self.starts[variables], self.degrees[variables])]
        return np.unique(found) if len(variables) > 1 else found

    def unsupported(self, tuples: Ints, cells_of: Ints, is_open: Bools) -> Ints:
        cells = cells_of[self.tuples[tuples]].reshape(len(tuples), -1)
        domains = is_open[cells]
        # Two small matrix products test every allowed combination against every tuple.
        alive = domains.astype(np.float32) @ self.members.T == self.arity
        support = alive.astype(np.float32) @ self.members
        dead: Ints = cells[domains & (support == 0)]
        return dead


class Domains:
    """The labels still open to each merged variable (M, L), with a trail to undo removals."""

    def __init__(self, merged: Merged, tables: Sequence[Table], deadline: float) -> None:
        self.deadline = deadline
        self.regrets = merged.regrets
        self.width = merged.width
        self.open: Bools = np.ascontiguousarray(np.isfinite(merged.regrets))
        self.trail: list[Ints] = []
        self._flat = self.open.reshape(-1)
        self._cells = merged.owners[:, None] * self.width + np.argsort(merged.label_maps, axis=1)
        self._watchers = [_Watcher(table, merged) for table in tables]

    def remove(self, cells: Ints) -> bool:
        """Close these cells and all that follows. False if a variable is left without a label."""
        return self.propagate(self._close(cells))

    def propagate(self, changed: Ints) -> bool:
        while len(changed):
            if not self.open[changed].any(axis=1).all():
                return False
            dead = []
            for watcher in self._watchers:
                tuples = watcher.touching(changed)
                for start in range(0, len(tuples), CHUNK):
                    if time.monotonic() > self.deadline:
                        raise TimeoutError
                    some = tuples[start : start + CHUNK]
                    dead.append(watcher.unsupported(some, self._cells, self._flat))
            changed = self._close(np.concatenate(dead)) if dead else changed[:0]
        return True

    def _close(self, cells: Ints) -> Ints:
        if not len(cells):
            return cells
        self._flat[cells] = False
        self.trail.append(cells)
        return np.unique(cells // self.width)

    def changed_since(self, mark: int) -> Ints:
        return np.unique(np.concatenate(self.trail[mark:]) // self.width)

    def undo(self, mark: int) -> None:
        while len(self.trail) > mark:
            self._flat[self.trail.pop()] = True

    def open_regrets(self, variables: Ints) -> Floats:
        """(N, L), infinite where a label is closed."""
        return np.where(self.open[variables], self.regrets[variables], np.inf)
