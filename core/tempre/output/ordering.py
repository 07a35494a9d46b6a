"""What a prediction's pictures share: the events' places in time, and the relations to draw."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from tempre.errors import TempreError
from tempre.output.labelled_text import LabelledText, Relation
from tempre.temporal.endpoints import Contradiction, PointOrder, definite, reduction
from tempre.temporal.schemes import Scheme
from tempre.text.documents import CAUSAL, Pair

MOST_DRAWN_EVENTS, MOST_DRAWN_RELATIONS = 1_000, 125_000
# Past so many edges for each event, a picture keeps the shortest.
EDGES_AN_EVENT = 3

Sense = Literal["before", "after", "same", "around", "within", "vague", "causes", "caused"]


def has_durations(scheme: Scheme) -> bool:
    """False for a scheme that compares start points alone."""
    return any(".end" in meaning for meaning in scheme.meanings.values())


def senses(scheme: Scheme) -> dict[str, Sense]:
    """Roughly what each label says of its source, so that any scheme can be drawn."""
    found: dict[str, Sense] = {"CAUSES": "causes", "CAUSED_BY": "caused"}
    end = int(has_durations(scheme))
    for label, forced in zip(scheme.labels(), scheme.entailments(), strict=True):
        before, after = forced[end, 2], forced[2 + end, 0]
        around, within = forced[0, 2] + forced[3, 1], forced[2, 0] + forced[1, 3]
        if label == scheme.vague:
            found[label] = "vague"
        elif before != after:
            found[label] = "before" if before else "after"
        else:
            found[label] = "same" if around == within else "around" if around > within else "within"
    return found


def time_spans(prediction: LabelledText) -> dict[str, tuple[int, int]]:
    """One timeline that fits the relations: (start, end) by event id, in order of start.

    Events without a definite relation are absent. Points on a contradictory cycle fall together.
    """
    spans = prediction.ordering.spans
    return (
        spans if has_durations(prediction.scheme) else {n: (at, at) for n, (at, _) in spans.items()}
    )


def drawable(prediction: LabelledText) -> bool:
    events, relations = len(prediction.events), len(prediction.relations)
    return events <= MOST_DRAWN_EVENTS and relations <= MOST_DRAWN_RELATIONS


def drawn_relations(prediction: LabelledText) -> tuple[list[Relation], bool]:
    """The edges of a picture, each pointing forward in time, and whether they fit a timeline.

    They are the reduced graph, the causal relations, and the definite ones that decoding changed
    unless those are too many.
    """
    if not drawable(prediction):
        raise TempreError(
            f"a picture takes up to {MOST_DRAWN_EVENTS:,} events and {MOST_DRAWN_RELATIONS:,} "
            f"relations, and this text has {len(prediction.events):,} and "
            f"{len(prediction.relations):,}. Split it, or choose another format."
        )
    scheme, sense = prediction.scheme, senses(prediction.scheme)
    relations = [r for r in prediction.relations if sense[r.label] != "vague"]
    consistent = False
    with suppress(Contradiction):
        ends = {(link.source, link.target) for link in _reduced(prediction)}
        few = sum(r.changed for r in relations) <= max(len(prediction.events), 20)
        relations = [
            r
            for r in relations
            if (r.changed and few) or r.kind == CAUSAL or (r.source, r.target) in ends
        ]
        consistent = True
    if len(relations) > (most := EDGES_AN_EVENT * max(len(prediction.events), 20)):
        ranks = {name: rank for rank, name in enumerate(time_spans(prediction))}
        relations.sort(key=lambda r: abs(ranks.get(r.source, 0) - ranks.get(r.target, 0)))
        del relations[most:]
    backward = ("after", "within", "caused")
    return [flipped(r, scheme) if sense[r.label] in backward else r for r in relations], consistent


def _reduced(prediction: LabelledText) -> list[Pair]:
    """Taken from the shortest up, most links are already implied, which spares the slow search."""
    scheme, order, kept = prediction.scheme, PointOrder(prediction.scheme), []
    ranks = {name: rank for rank, name in enumerate(time_spans(prediction))}
    links = definite(prediction.document.pairs, scheme)
    for link in sorted(links, key=lambda link: abs(ranks[link.source] - ranks[link.target])):
        if not order.implies(link):
            order.add(link)
            kept.append(link)
    return reduction(kept, scheme) if len(kept) <= 1_000 else kept


def flipped(relation: Relation, scheme: Scheme) -> Relation:
    """The relation from its target to its source, or as it is if a label has no inverse."""
    try:
        label, local = scheme.inverse(relation.label), scheme.inverse(relation.local)
    except TempreError:
        return relation
    source, target = relation.target, relation.source
    return replace(relation, source=source, target=target, label=label, local=local, scores={})
