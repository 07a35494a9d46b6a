"""A corpus's links between events and times, as pairs to learn and to score."""

from collections.abc import Collection

from tempre.temporal.schemes import Scheme
from tempre.text.documents import TEMPORAL, Document


def with_time_pairs(document: Document, scheme: Scheme) -> Document:
    """Each runs from its event to its time, where the scheme has the inverse for that."""
    events, times = ({each.id for each in own} for own in (document.events, document.times))
    labels: Collection[str | None] = scheme.labels()
    pairs = {pair.key: pair for pair in document.pairs}
    for link in document.links:
        if link.kind == TEMPORAL and link.label in labels:
            turned = link.source in times and link.label in scheme.inverses
            link = link.flipped(scheme) if turned else link
            if link.source in events and link.target in times:
                pairs.setdefault(link.key, link)
    return document.with_pairs(pairs.values())
