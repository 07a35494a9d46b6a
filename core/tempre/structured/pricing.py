"""Lagrangian relaxation: a price on each broken row, raised until the argmax keeps the rows."""

import time
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, vstack

from tempre.arrays import Floats, Ints
from tempre.structured.constraints import TOLERANCE, row_keys, select_rows
from tempre.structured.merging import Merged

STEPS_A_ROUND = 12
# Each round's steps are this much shorter than the last one's.
COOLING = 0.8
MOST_ROWS = 60_000
MOST_RATCHETS = 400


class Pricing:
    """`regrets` (M, L) replace the problem's own, to find labels near a preferred labelling."""

    def __init__(self, merged: Merged, deadline: float, regrets: Floats | None = None) -> None:
        self.merged, self.deadline = merged, deadline
        self.regrets = merged.regrets if regrets is None else regrets
        self.least_loss = 0.0
        runners_up = np.sort(self.regrets, axis=1)[:, 1:]
        finite = runners_up[np.isfinite(runners_up) & (runners_up > 0)]
        self._unit = float(np.median(finite)) if len(finite) else 1.0
        self._random = np.random.default_rng(0)
        self._matrix = self._members = csr_array((0, self.regrets.size))
        self._upper, self._prices, self._sizes = np.zeros(0), np.zeros(0), np.zeros(0)
        self._keys: Ints = np.zeros(0, dtype=np.uint64)

    def labellings(self, rounds: int) -> Iterator[Ints]:
        """Consistent labellings (M,), ever nearer to the best. It raises `least_loss`."""
        step = 0.5 * self._unit
        for _ in range(rounds):
            if self._add_broken(choice := self.priced().argmin(axis=1)):
                yield choice
            if self._must_stop():
                return
            for _ in range(STEPS_A_ROUND):
                costs = self.priced()
                choice = costs.argmin(axis=1)
                least = costs[np.arange(len(choice)), choice].sum() - self._prices @ self._upper
                self.least_loss = max(self.least_loss, float(least))
                self._prices = np.maximum(self._prices + step * self._push(choice), 0)
            step *= COOLING
        yield from self._ratcheted(step)

    def priced(self) -> Floats:
        """The regrets (M, L) with each label's share of the prices."""
        priced: Floats = self.regrets + (self._prices @ self._matrix).reshape(self.regrets.shape)
        return priced

    def _ratcheted(self, step: float) -> Iterator[Ints]:
        """With prices that only rise, labels stop swapping back and forth."""
        for _ in range(MOST_RATCHETS):
            choice = self.priced().argmin(axis=1)
            if (push := self._push(choice)).max(initial=0) > 0:
                self._prices += step * np.maximum(push, 0)
                step = min(step * 1.04, self._unit)
            elif self._add_broken(choice):
                yield choice
                return
            if self._must_stop():
                return

    def _must_stop(self) -> bool:
        return len(self._upper) > MOST_ROWS or time.monotonic() > self.deadline

    def _push(self, choice: Ints) -> Floats:
        """How to move each price (R,): up for a broken row, and down for one with room."""
        chosen = np.zeros(self.regrets.size)
        chosen[np.arange(len(choice)) * self.merged.width + choice] = 1
        excess = self._matrix @ chosen - self._upper
        push = np.where(excess > TOLERANCE, np.maximum(excess, 1), np.minimum(excess, 0))
        # Unequal steps part tied labels. Rows that lean on the same labels share the work.
        active = (push > 0) | ((push < 0) & (self._prices > 0))
        crowding = self._members @ ((active @ self._members) * chosen) / self._sizes
        spread: Floats = self._random.uniform(0.5, 1.5, len(push)) / np.maximum(crowding, 1)
        spread *= np.clip(push, -1, 1)
        return spread

    def _add_broken(self, choice: Ints) -> bool:
        """Gives new broken rows a price. True if there is no broken row at all."""
        rows = self.merged.broken(choice)
        keys, firsts = np.unique(row_keys(rows), return_index=True)
        fresh = np.zeros(len(rows), dtype=bool)
        fresh[firsts[~np.isin(keys, self._keys)]] = True
        new, self._keys = select_rows(rows, fresh), np.union1d(self._keys, keys)
        terms, labels = np.nonzero(new.weights)
        weights, largest = new.weights[terms, labels], np.full(len(new), TOLERANCE)
        np.maximum.at(largest, new.rows[terms], np.abs(weights))
        places = new.rows[terms], new.variables[terms] * self.merged.width + labels
        block = csr_array((weights / largest[places[0]], places), (len(new), self.regrets.size))
        self._matrix = vstack([self._matrix, block], format="csr")
        self._members = abs(self._matrix)
        sizes = np.bincount(new.rows, minlength=len(new))
        self._sizes = np.r_[self._sizes, np.maximum(sizes, 1)]
        self._upper = np.r_[self._upper, (new.upper + TOLERANCE * (new.upper % 1 > 0)) / largest]
        self._prices = np.r_[self._prices, np.zeros(len(new))]
        return not len(rows)
