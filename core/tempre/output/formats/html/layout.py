"""A layered drawing of a graph, from top to bottom, which needs no Graphviz."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

# A narrow drawing scrolls one way only, however many events it has.
LAYER_WIDTH = 320.0
GAP, LANE = 10.0, 9.0
SWEEPS = 12


class Layout(NamedTuple):
    """Each node's (x, layer), and for each edge the (x, layer) of every layer that it meets."""

    places: list[tuple[float, int]]
    routes: list[list[tuple[float, int]]]
    width: float
    depth: int


def lay_out(widths: Sequence[float], edges: Sequence[tuple[int, int]]) -> Layout:
    """Nodes are numbered in time order, and of an edge's two ends the later lies lower."""
    downward = [(min(edge), max(edge)) for edge in edges]
    sizes = [width + GAP for width in widths]
    layers = _layers(sizes, downward)
    # A long edge gets a narrow node of its own in each layer, and so runs through no word.
    chains = []
    for upper, lower in downward:
        between = range(layers[upper] + 1, layers[lower])
        chains.append([upper, *range(len(layers), len(layers) + len(between)), lower])
        layers += between
        sizes += [LANE] * len(between)
    xs = _positions(layers, sizes, [step for chain in chains for step in pairwise(chain)])
    left = min((x - size / 2 for x, size in zip(xs, sizes, strict=True)), default=0)
    right = max((x + size / 2 for x, size in zip(xs, sizes, strict=True)), default=0)
    places = [(x - left, layer) for x, layer in zip(xs, layers, strict=True)]
    routes = [
        [places[node] for node in (chain if chain[0] == edge[0] else chain[::-1])]
        for chain, edge in zip(chains, edges, strict=True)
    ]
    return Layout(places[: len(widths)], routes, right - left, max(layers, default=-1) + 1)


def _layers(sizes: Sequence[float], edges: Sequence[tuple[int, int]]) -> list[int]:
    above, below = defaultdict(list), defaultdict(list)
    for upper, lower in edges:
        above[lower].append(upper)
        below[upper].append(lower)
    layers: list[int] = []
    filled: dict[int, float] = defaultdict(float)

    def has_room(layer: int, node: int) -> bool:
        return not filled[layer] or filled[layer] + sizes[node] <= LAYER_WIDTH

    for node, size in enumerate(sizes):
        # A node that follows nothing starts beside the last, so that the text's order shows.
        layer = max((layers[upper] + 1 for upper in above[node]), default=layers[-1] if node else 0)
        while not has_room(layer, node):
            layer += 1
        layers.append(layer)
        filled[layer] += size
    for node in reversed(range(len(sizes))):
        if len(below[node]) > len(above[node]):
            own = layers[node]
            lower_ones = range(own + 1, min(layers[lower] for lower in below[node]))
            layers[node] = max(
                (layer for layer in lower_ones if has_room(layer, node)), default=own
            )
            filled[own] -= sizes[node]
            filled[layers[node]] += sizes[node]
    ranks = {layer: rank for rank, layer in enumerate(sorted(set(layers)))}
    return [ranks[layer] for layer in layers]


def _positions(
    layers: Sequence[int], sizes: Sequence[float], steps: Sequence[tuple[int, int]]
) -> list[float]:
    """Sweeps down and up, moving each node as near to its neighbours as its row allows."""
    rows: list[list[int]] = [[] for _ in range(max(layers, default=-1) + 1)]
    for node, layer in enumerate(layers):
        rows[layer].append(node)
    above, below = defaultdict(list), defaultdict(list)
    for upper, lower in steps:
        above[lower].append(upper)
        below[upper].append(lower)
    xs = [0.0] * len(layers)
    for sweep in range(SWEEPS):
        guides, settling = below if sweep % 2 else above, sweep >= SWEEPS // 2
        for row in reversed(rows) if sweep % 2 else rows:
            near = {n: above[n] + below[n] if settling else guides[n] for n in row}
            wanted = {n: fmean(xs[other] for other in near[n] or [n]) for n in row}
            row.sort(key=wanted.__getitem__)
            own = np.array([sizes[node] for node in row])
            packed = own.cumsum() - own / 2
            # Without a pull to the middle, a long story drifts sideways.
            slack = 0.9 * np.array([wanted[node] for node in row]) - packed
            for node, x in zip(row, isotonic_regression(slack).x + packed, strict=True):
                xs[node] = float(x)
    return xs
