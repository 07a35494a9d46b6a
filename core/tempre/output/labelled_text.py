"""A text with its events and their relations, which is all that a format is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tempre.output.lookup import Lookup, dates_of_days
from tempre.structured.problem import Status
from tempre.temporal.calendar.dates import Dates
from tempre.temporal.dating import Days
from tempre.temporal.ordering import Ordering, start_signs
from tempre.temporal.schemes import Scheme
from tempre.text.documents import TEMPORAL, Document, Mention, Pair, creation_time
from tempre.text.pins import PlacedPin
from tempre.text.readings import Reading

# The share of a scorer's belief above which an event's lying in a time is more than a guess.
LEAST_SHARE = 0.6


@dataclass(frozen=True)
class Relation:
    """Two events' ids and their label. BEFORE means that the source comes first in time.

    `probability` is the scorer's calibrated belief in `label`, and `local` the label that it liked
    best before decoding. `scores` is what the decoder saw, by label.
    """

    source: str
    target: str
    label: str
    probability: float
    local: str
    kind: str = TEMPORAL
    scores: Mapping[str, float] = field(default_factory=dict, repr=False, hash=False)
    pinned: bool = False

    @property
    def changed(self) -> bool:
        """Whether decoding overruled the scorer."""
        return self.label != self.local


@dataclass(frozen=True, repr=False)
class LabelledText:
    """The fields of a `Prediction`.

    `document` has the events, and the relations as labelled pairs. `status` is the decoder's.
    """

    document: Document
    scheme: Scheme
    relations: Sequence[Relation] = ()
    status: Status = Status.OPTIMAL
    time_relations: Sequence[Relation] = ()
    """Relations between an event and one of `times`, or the document's date."""
    days: Mapping[str, Days] = field(default_factory=dict)
    """By event, the first and the last day on which it can start, or None for either."""
    preferred: Sequence[str] = ()
    """The order that the scores lean to, which decides where the relations leave it open."""
    moved: Sequence[str] = ()
    """The events that pins moved."""
    reading: Reading = field(default_factory=Reading)
    """What the reader made of the text, with the ids and offsets of `document`."""
    dates: Dates = field(default_factory=Dates)
    """Each event's days with their basis, and each time's value."""
    corrections: Sequence[PlacedPin] = ()
    """The user's pins and corrections. One that is not applied has a `fault`."""
    wordings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By event, who and what in the user's own words."""

    @cached_property
    def ordering(self) -> Ordering:
        """The timeline, with each event's span on it and the places that it could take."""
        return Ordering(self.document, self.scheme, self.preferred)

    @cached_property
    def _lookup(self) -> Lookup:
        dates = self.dates
        if not dates.events:
            sure = {
                Pair(r.source, r.target, r.label): r.pinned
                for r in self.time_relations
                if r.pinned
                or (
                    not r.changed
                    and r.scores.get(r.label, 0) > LEAST_SHARE * sum(r.scores.values())
                )
            }
            events = dates_of_days(self.document, self.scheme, self.days, sure)
            dates = replace(dates, events=events)
        return Lookup(self.document, self.reading, dates)

    @cached_property
    def anchors(self) -> Mapping[str, str]:
        """By event, the time with a value in which it starts."""
        found = ((event.id, self._lookup.anchor_of(event.id)) for event in self.events)
        return {name: time for name, time in found if time}

    @cached_property
    def confidence(self) -> Mapping[str, float]:
        """By event, the scorer's mean belief that it is on the right side of each paired one."""
        ranks = {name: rank for rank, name in enumerate(self.ordering.spans)}
        signs = dict(zip(self.scheme.labels(), start_signs(self.scheme).tolist(), strict=True))
        beliefs: dict[str, list[float]] = {}
        for r in self.relations:
            if r.kind == TEMPORAL and r.source in ranks and r.target in ranks:
                total = sum(r.scores.values())
                if total > 0 and min(r.scores.values()) >= 0:
                    leaning = sum(signs[label] * score for label, score in r.scores.items()) / total
                else:
                    leaning = signs[r.label] * r.probability
                leaning *= 1 if ranks[r.source] < ranks[r.target] else -1
                for end in (r.source, r.target):
                    beliefs.setdefault(end, []).append(1.0 if r.pinned else (1 + leaning) / 2)
        return {name: sum(found) / len(found) for name, found in beliefs.items()}

    @property
    def date(self) -> str | None:
        """The document's date."""
        return self.document.date

    @property
    def times(self) -> Sequence[Mention]:
        """The time expressions, with `type` and `value` among their attributes."""
        return [time for time in self.document.times if time is not creation_time(self.document)]

    @property
    def id(self) -> str:
        """The document's id."""
        return self.document.id

    @property
    def text(self) -> str:
        """The text as it was given, which the events' offsets index."""
        return self.document.text

    @property
    def events(self) -> Sequence[Mention]:
        """Every event, with `tense` and `polarity` among its attributes."""
        return self.document.events

    def event_text(self, event_id: str) -> str:
        """The event's words."""
        return self.document.event_text(event_id)


def lookup_of(prediction: LabelledText) -> Lookup:
    """For the formats: what the reading and the dates say, by id. It is no part of the API."""
    return prediction._lookup
