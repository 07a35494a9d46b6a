"""Making a prediction of a document's decoded relations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from tempre.output.labelled_text import Relation
from tempre.output.prediction import Prediction
from tempre.temporal.dating import Days, node_periods, start_days
from tempre.temporal.document_problem import Decoded
from tempre.temporal.schemes import Scheme
from tempre.text.documents import TEMPORAL, Document, Pair, has_time

# What an earlier prediction said of an event, which this one works out anew.
_DERIVED = ("earliest", "latest", "place")
SURE = 0.5


def assembled(
    given: Document,
    read: Document,
    relations: Sequence[Relation],
    decoded: Decoded,
    scheme: Scheme,
    preferred: Sequence[str],
) -> Prediction:
    """`given` has the user's text and offsets, and `read` the text without marks."""
    events = []
    for event in given.events:
        own = {key: value for key, value in event.attributes.items() if key not in _DERIVED}
        attributes = {**own, "tense": read.tense(event.id), "polarity": read.polarity(event.id)}
        attributes |= {"hypothetical": "true"} if read.hypothetical(event.id) else {}
        events.append(replace(event, attributes=attributes))
    timed = has_time(read)
    between_events = [r for r, own in zip(relations, timed, strict=True) if not own]
    to_times = list(compress(relations, timed))
    pairs, links = (
        [Pair(r.source, r.target, r.label, r.kind) for r in own]
        for own in (between_events, to_times)
    )
    document = replace(
        given, events=tuple(events), pairs=tuple(pairs), links=(*links, *decoded.between_dates)
    )
    days = _days(document, relations, scheme) if decoded.days else {}
    return Prediction(document, scheme, between_events, decoded.status, to_times, days, preferred)


def _days(document: Document, relations: Sequence[Relation], scheme: Scheme) -> dict[str, Days]:
    """A reader takes a day for a fact, so none rests on a label that is more likely wrong."""
    sure = [r for r in relations if r.kind == TEMPORAL and (r.pinned or r.probability >= SURE)]
    names = [each.id for each in (*document.events, *document.times)]
    numbers, labels = ({name: n for n, name in enumerate(own)} for own in (names, scheme.labels()))
    rows = [(numbers[r.source], numbers[r.target], labels[r.label]) for r in sure]
    sources, targets, chosen = np.array(rows, dtype=int).reshape(-1, 3).T
    days = start_days(sources, targets, chosen, scheme, node_periods(names, document))
    return dict(zip(names[: len(document.events)], days, strict=False))
