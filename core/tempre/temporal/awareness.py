"""The TempEval-3 temporal awareness score."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from tempre.data.documents import Pair
from tempre.temporal.endpoints import Contradiction, PointOrder, definite
from tempre.temporal.schemes import TIMEML, Scheme


def precision_recall_f1(
    right: float, predicted: float, found: float, gold: float
) -> dict[str, float]:
    """As percentages. `right` of the `predicted` are correct, and `found` of the `gold` found."""
    precision = 100 * right / predicted if predicted else 0.0
    recall = 100 * found / gold if gold else 0.0
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}


def _reduced(links: Sequence[Pair], scheme: Scheme) -> tuple[list[Pair], PointOrder]:
    """As the official scorer does it: drop each link that earlier ones imply or contradict."""
    kept, order = [], PointOrder(scheme)
    for link in definite(links, scheme):
        if not order.implies(link):
            with suppress(Contradiction):
                order.add(link)
                kept.append(link)
    return kept, order


def awareness(
    documents: Iterable[tuple[Sequence[Pair], Sequence[Pair]]], scheme: Scheme = TIMEML
) -> dict[str, float]:
    """Precision, recall and F1 over each document's (gold links, system links).

    Precision is the share of the system's reduced links that follow from gold, and recall the
    share of gold's reduced links that follow from the system's.
    """
    right = predicted = found = gold = 0
    for gold_links, system_links in documents:
        gold_kept, gold_order = _reduced(gold_links, scheme)
        system_kept, system_order = _reduced(system_links, scheme)
        right += sum(map(gold_order.implies, system_kept))
        found += sum(map(system_order.implies, gold_kept))
        predicted += len(system_kept)
        gold += len(gold_kept)
    return precision_recall_f1(right, predicted, found, gold)
