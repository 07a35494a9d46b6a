"""The pairs that a scorer of whole documents, or of times, is asked about."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np

from tempre.arrays import Floats
from tempre.errors import TempreError
from tempre.temporal.dating import time_periods
from tempre.temporal.graph import MOST_PAIRS
from tempre.temporal.schemes import Scheme
from tempre.text.documents import Document, Mention, Pair, creation_time, has_time, with_times

# In a longer text, an event is paired with the next few, and then at ever greater distances.
MOST_FULLY_PAIRED, NEXT, LEAPS = 120, 12, (16, 24, 40, 64, 128, 256, 512, 1024, 2048, 4096)
MOST_TIME_PAIRS, NEAREST_TIMES = 3_000, 2
# How many times an event's other pairs a sure link to a date outweighs.
ANCHOR_WEIGHT = 2.0


def document_pairs(document: Document) -> list[Pair]:
    ids = [event.id for event in sorted(document.events, key=lambda event: event.start)]
    steps = range(1, len(ids)) if len(ids) <= MOST_FULLY_PAIRED else [*range(1, NEXT + 1), *LEAPS]
    if len(ids) * (len(steps) + 2 * NEAREST_TIMES + 1) > MOST_PAIRS:
        raise TempreError(
            f"the text has {len(ids):,} events, which is too many to order. Split it."
        )
    return [
        Pair(a, ids[n + step]) for n, a in enumerate(ids) for step in steps if n + step < len(ids)
    ]


def time_pairs(document: Document) -> list[Pair]:
    """Each event with the date and the times that have a value, unless it is paired already."""
    periods, date = time_periods(document), creation_time(document)
    times = sorted((t for t in document.times if t.id in periods and t.end), key=lambda t: t.start)
    starts, listed = [time.start for time in times], {(p.source, p.target) for p in document.pairs}
    reach = len(times) if len(times) * len(document.events) <= MOST_TIME_PAIRS else NEAREST_TIMES
    inferred = (time for time in document.times if time.id in periods and not time.end)
    events = {event.id for event in document.events}
    pairs = [Pair(t.attributes["of"], t.id) for t in inferred if t.attributes.get("of") in events]
    pairs = [pair for pair in pairs if (pair.source, pair.target) not in listed]
    for event in document.events:
        place = bisect_left(starts, event.start)
        near = [
            *times[max(place - reach, 0) : place + reach],
            *([date] if date and date.id in periods else []),
        ]
        pairs += [
            Pair(event.id, t.id) for t in near if not {(event.id, t.id), (t.id, event.id)} & listed
        ]
    return pairs


def with_inferred_days(document: Document, days: Mapping[str, str]) -> Document:
    taken = {each.id for each in (*document.events, *document.times)}
    names = (name for number in count(1) if (name := f"t{number}") not in taken)
    added = (
        Mention(next(names), 0, 0, {"type": "DATE", "value": day, "of": of})
        for of, day in days.items()
    )
    return with_times(document, [*document.times, *added]) if days else document


def pair_weights(document: Document, scores: Floats, scheme: Scheme) -> Floats:
    """(P,). An event has one link to its date and many to other events, which must not outvote it.

    So a link to a time in the event's own sentence weighs more, the surer the scorer is of it.
    """
    weights, timed = np.ones(len(scores)), np.flatnonzero(has_time(document))
    if not len(timed) or (scores < 0).any():
        return weights
    pairs: Sequence[Pair] = [document.pairs[index] for index in timed.tolist()]
    definite = [n for n, label in enumerate(scheme.labels()) if label != scheme.vague]
    sureness = scores[timed][:, definite].max(axis=1) / np.maximum(scores[timed].sum(axis=1), 1e-30)
    together = [
        "of" in target.attributes
        or (target.end and document.sentence_of(p.source) == document.sentence_of(p.target))
        for p in pairs
        for target in [document.event(p.target)]
    ]
    others = min(len(document.events), MOST_FULLY_PAIRED)
    weights[timed] += (
        ANCHOR_WEIGHT * others * np.array(together, bool) * np.clip(2 * sureness - 1, 0, 1) ** 2
    )
    return weights
