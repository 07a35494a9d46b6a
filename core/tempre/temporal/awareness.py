"""The TempEval-3 temporal awareness score."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from tempre.errors import unknown
from tempre.temporal.endpoints import Contradiction, PointOrder, definite
from tempre.temporal.schemes import TIMEML, VAGUE_AS_LABEL, VAGUE_AS_NONE, Convention, Scheme
from tempre.text.documents import TEMPORAL, Pair


def precision_recall_f1(
    right: float, predicted: float, found: float, gold: float
) -> dict[str, float]:
    """As percentages. `right` of the `predicted` are correct, and `found` of the `gold` found."""
    precision = 100 * right / predicted if predicted else 0.0
    recall = 100 * found / gold if gold else 0.0
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}


class _Graph:
    """One side's links, reduced by dropping each that earlier ones imply or contradict."""

    def __init__(self, links: Sequence[Pair], scheme: Scheme) -> None:
        self.order, self.stated = PointOrder(scheme), set()
        self.reduced: list[Pair] = []
        vague = (p for p in links if p.kind == TEMPORAL and p.label and p.label == scheme.vague)
        self.vague = {frozenset((link.source, link.target)) for link in vague}
        for link in definite(links, scheme):
            self.stated.add(frozenset(self.order.claims(link)))
            if not self.order.implies(link):
                with suppress(Contradiction):
                    self.order.add(link)
                    self.reduced.append(link)

    def supports(self, link: Pair) -> bool:
        """As in the official scorer, a link counts if it is stated, even if it was dropped."""
        return self.order.implies(link) or frozenset(self.order.claims(link)) in self.stated


def awareness(
    documents: Iterable[tuple[Sequence[Pair], Sequence[Pair]]],
    scheme: Scheme = TIMEML,
    *,
    convention: Convention = VAGUE_AS_NONE,
) -> dict[str, float]:
    """Precision, recall and F1 over each document's (gold links, system links).

    Precision is the share of the system's reduced links that follow from gold, and recall the
    share of gold's reduced links that follow from the system's. Under `vague-as-label`, as in the
    official scorer, a vague link counts too, and is right if the other side has it.
    """
    if convention not in (VAGUE_AS_LABEL, VAGUE_AS_NONE):
        raise unknown("convention", convention, (VAGUE_AS_LABEL, VAGUE_AS_NONE))
    right = predicted = found = gold = 0
    for gold_links, system_links in documents:
        truth, system = _Graph(gold_links, scheme), _Graph(system_links, scheme)
        right += sum(map(truth.supports, system.reduced))
        found += sum(map(system.supports, truth.reduced))
        predicted += len(system.reduced)
        gold += len(truth.reduced)
        if convention == VAGUE_AS_LABEL:
            shared = len(truth.vague & system.vague)
            right, found = right + shared, found + shared
            predicted, gold = predicted + len(system.vague), gold + len(truth.vague)
    return precision_recall_f1(right, predicted, found, gold)
