"""Transitivity, by the paper's table or the logically exact one."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import tempre
from tempre_plugins.constraints import placement

log = logging.getLogger(__name__)

B, A, S, V, IN, II = "BEFORE", "AFTER", "SIMULTANEOUS", "VAGUE", "INCLUDES", "IS_INCLUDED"

# If (i, j) has the outer label and (j, k) the inner one, then (i, k) has one of those listed.
# These are the 25 rules of Han et al. (2019) and four mirror images. A gap allows anything.
PAPER_RULES = {
    B: {B: [B], S: [B], V: [B, V, IN, II], IN: [B, V, IN], II: [B, V, II]},
    A: {A: [A], S: [A], V: [A, V, IN, II], IN: [A, V, IN], II: [A, V, II]},
    S: {B: [B], A: [A], S: [S], IN: [IN], II: [II]},
    V: {B: [B, V, IN, II], A: [A, V, IN, II], IN: [B, A, V, IN], II: [B, A, V, II]},
    IN: {B: [B, V, IN], A: [A, V, IN], S: [IN], V: [B, A, V, IN], IN: [IN]},
    II: {B: [B, V, II], A: [A, V, II], S: [II], V: [B, A, V, II], II: [II]},
}


class Transitivity(tempre.ConstraintSet):
    """The labels of (i, j) and (j, k) limit the label of (i, k)."""

    class Options(tempre.Options):
        table: Literal["auto", "paper", "exact"] = "auto"
        """The paper's rules, or those derived from the labels' meaning. auto takes the paper's
        where the scheme's labels are the paper's, in name and in meaning."""

    options: Options

    def review(self, documents: Sequence[Sequence[tempre.Pair]], scheme: tempre.Scheme) -> None:
        _table(scheme, self.options.table, False)
        if self.options.table == "paper" and not _is_the_papers(scheme):
            log.warning(
                "The labels of the scheme %s do not mean what the paper's do, so its table may "
                "rule out true labellings. --set trans.table=exact follows their meaning.",
                scheme.name,
            )

    def constraints(self, graph: tempre.PairGraph) -> Iterator[tempre.Table]:
        yield Triangles(graph, _table(graph.scheme, self.options.table, graph.symmetric))


class Triangles(tempre.Table):
    def __init__(self, graph: tempre.PairGraph, allowed: NDArray[np.bool_]) -> None:
        super().__init__(graph.triangles(), allowed)
        self.graph = graph

    def propose(self, task: tempre.SearchTask) -> Iterator[placement.Ints]:
        return placement.proposals(self.graph, task, loose=False)


@cache
def _table(scheme: tempre.Scheme, choice: str, symmetric: bool) -> NDArray[np.bool_]:
    foreign = [label for label in scheme.labels() if label not in PAPER_RULES]
    if choice == "paper" and foreign:
        raise tempre.TempreError(
            f"The paper's transitivity table lacks {', '.join(foreign)}. "
            "Use --set trans.table=exact."
        )
    by_paper = choice == "paper" or (choice == "auto" and _is_the_papers(scheme))
    table = _paper(scheme.labels()) if by_paper else _exact(scheme)
    return _in_every_order(table, scheme) if symmetric else table


def _is_the_papers(scheme: tempre.Scheme) -> bool:
    layouts = np.array([a + b for a, b in product(combinations(range(4), 2), repeat=2)])

    def truths(of: tempre.Scheme) -> set[tuple[str, bytes]]:
        return set(zip(of.labels(), map(np.ndarray.tobytes, of.holds(layouts).T), strict=True))

    return any(truths(scheme) <= truths(own) for own in (tempre.INTERVALS, tempre.START_POINTS))


def _paper(labels: Sequence[str]) -> NDArray[np.bool_]:
    outcomes = [PAPER_RULES[first].get(second, labels) for first in labels for second in labels]
    table = np.array([[third in allowed for third in labels] for allowed in outcomes])
    return table.reshape((len(labels),) * 3)


def _exact(scheme: tempre.Scheme) -> NDArray[np.bool_]:
    """Lay out three intervals in every way, and see which labels occur together.

    A vague premise says nothing. A vague conclusion is ruled out where a definite one must hold.
    """
    layouts = np.array(list(product(combinations(range(6), 2), repeat=3)))
    first, second, third = (
        scheme.holds(layouts[:, pair].reshape(-1, 4)).astype(float)
        for pair in ([0, 1], [1, 2], [0, 2])
    )
    table: NDArray[np.bool_] = np.einsum("na,nb,nc->abc", first, second, third) > 0
    if scheme.vague:
        vague = scheme.labels().index(scheme.vague)
        can_fail = np.einsum("na,nb,nc->abc", first, second, 1 - third) > 0
        table[:, :, vague] = np.delete(can_fail, vague, axis=2).all(axis=2)
    return table


def _in_every_order(table: NDArray[np.bool_], scheme: tempre.Scheme) -> NDArray[np.bool_]:
    """One table that stands for all six orders of a triangle, given symmetry."""
    inverse = scheme.inverse_indices()
    ij, jk, ik = np.indices(table.shape)
    ji, kj, ki = inverse[ij], inverse[jk], inverse[ik]
    orders = [(ij, jk, ik), (ik, kj, ij), (ji, ik, jk), (jk, ki, ji), (ki, ij, kj), (kj, ji, ki)]
    return np.logical_and.reduce([table[order] for order in orders])  # type: ignore[no-any-return]
