"""The paper's decoder: one ILP a document with every row in it, on HiGHS.

It shares no code with tempre's decoders, so the tests also use it as an oracle. It is built from
arrays, which is far quicker than the modelling layer that the paper's own code uses.
"""

import time
from collections import defaultdict

import highspy
import numpy as np
from scipy.sparse import csr_array

import tempre
from tempre_plugins.constraints.trans import PAPER_RULES


def solve(pairs, scores, labels):
    """(objective, seconds building, seconds solving) under symmetry and transitivity."""
    started = time.perf_counter()
    numbers = {pair: number for number, pair in enumerate(pairs)}
    for source, target in pairs:
        numbers.setdefault((target, source), len(numbers))
    width, column = len(labels), labels.index
    costs = np.zeros((len(numbers), width))
    costs[: len(pairs)] = scores
    onward = defaultdict(list)
    for source, target in numbers:
        onward[source].append(target)
    triples = [
        (number, numbers[j, k], numbers[i, k])
        for (i, j), number in numbers.items()
        for k in onward[j]
        if (i, k) in numbers
    ]
    ij, jk, ik = np.array(triples, dtype=int).reshape(-1, 3).T * width
    every = np.arange(len(numbers)) * width
    reverse = np.array([numbers[target, source] for source, target in numbers]) * width

    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("mip_rel_gap", 0.0)
    solver.addVars(costs.size, np.zeros(costs.size), np.ones(costs.size))
    solver.changeColsCost(costs.size, np.arange(costs.size), -costs.ravel())
    solver.changeColsIntegrality(costs.size, np.arange(costs.size), np.ones(costs.size, np.uint8))

    def add(columns, weights, lower, upper):
        indices = np.column_stack(columns)
        count, starts = len(indices), np.arange(len(indices) + 1) * len(weights)
        rows = csr_array((np.tile(weights, count), indices.ravel(), starts), (count, costs.size))
        bounds = np.full(count, lower), np.full(count, upper)
        solver.addRows(count, *bounds, rows.nnz, rows.indptr, rows.indices, rows.data)

    add([every + label for label in range(width)], np.ones(width), 1, 1)
    for first in labels:
        inverse = column(tempre.INTERVALS.inverse(first))
        add([every + column(first), reverse + inverse], [1, -1], 0, 0)
        for second, allowed in PAPER_RULES[first].items():
            if second in labels:
                thirds = [ik + column(third) for third in allowed if third in labels]
                columns = [ij + column(first), jk + column(second), *thirds]
                add(columns, [1, 1, *[-1] * len(thirds)], -np.inf, 1)
    built = time.perf_counter()
    solver.run()
    assert solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return -solver.getObjectiveValue(), built - started, time.perf_counter() - built
