"""Improving a consistent labelling by changes of single labels."""

import time

import numpy as np

from tempre.arrays import Bools, Ints
from tempre.structured.constraints import Table
from tempre.structured.merging import Merged

# Each round reads every tuple, so a large problem gets few rounds or none.
MOST_ROUNDS, TUPLE_READS = 8, 200_000
MOST_RETREATS = 6
# A proposal keeps to a narrower rule than its table, so its first round gains about 1.5%.
MOST_TUPLES_FOR_A_PROPOSAL = 600_000


def polished(
    merged: Merged, choice: Ints, effort: float, deadline: float, proposed: bool = False
) -> Ints:
    tables = [each for each in merged.constraints if isinstance(each, Table)]
    tuples = sum(len(table.variables) for table in tables)
    joint = any(table.allowed.ndim > 1 for table in tables)
    least = proposed and joint and effort >= 1 and tuples <= MOST_TUPLES_FOR_A_PROPOSAL
    # Any other constraint is taken to cost as much as this many tuples for each variable.
    tuples += 100 * len(choice) * (len(merged.constraints) - len(tables))
    every = np.arange(len(choice))
    rounds = min(effort * MOST_ROUNDS, effort**2 * TUPLE_READS / (tuples + 1))
    for _ in range(max(int(rounds), least)):
        if time.monotonic() > deadline:
            break
        options = np.where(_open_labels(merged, tables, choice), merged.regrets, np.inf)
        wanted = options.argmin(axis=1)
        gains = merged.regrets[every, choice] - options[every, wanted]
        trial = np.where(gains > 0, wanted, choice)
        # Changes that are fine alone can clash, and then the one that gains least gives way.
        for retreat in range(MOST_RETREATS):
            if not len(rows := merged.broken(trial)):
                break
            moved = np.flatnonzero((trial != choice)[rows.variables])
            moved = moved[np.argsort(gains[rows.variables[moved]], kind="stable")]
            if retreat < MOST_RETREATS // 2:
                moved = moved[np.unique(rows.rows[moved], return_index=True)[1]]
            trial[rows.variables[moved]] = choice[rows.variables[moved]]
        if len(rows) or (trial == choice).all():
            break
        choice = trial
    return choice


def _open_labels(merged: Merged, tables: list[Table], choice: Ints) -> Bools:
    """The labels (M, L) that the tables let each variable take, if the others keep theirs."""
    labels = merged.expand(choice)
    closed = np.zeros((len(labels), merged.width), dtype=bool)
    for table in tables:
        size = table.allowed.size
        for position, width in enumerate(table.allowed.shape):
            # For each cell, the labels that its tuple forbids in this position.
            line = np.expand_dims(np.moveaxis(~table.allowed, position, -1), position)
            forbidden = np.broadcast_to(line, (*table.allowed.shape, width)).reshape(size, width)
            kinds, kind_of = np.unique(forbidden[:, : merged.width], axis=0, return_inverse=True)
            met = np.zeros((len(labels), len(kinds)), dtype=bool)
            for tuples, cells in table._pieces(labels):
                met[tuples[:, position], kind_of.ravel().take(cells)] = True
            closed[:, :width] |= met.astype(np.float32) @ kinds > 0
    variables, shut = np.nonzero(np.take_along_axis(closed, merged.label_maps, axis=1))
    is_open = np.ones(merged.regrets.shape, dtype=bool)
    is_open[merged.owners[variables], shut] = False
    return is_open
