"""What a prediction's reading and dates say of each event and time."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress

from tempre.output.date_words import value_words
from tempre.temporal.calendar.dates import Basis, Dates, EventDate, TimeValue
from tempre.temporal.dating import Days, time_periods
from tempre.temporal.schemes import Scheme
from tempre.text.documents import Document, Mention, Pair, creation_time
from tempre.text.inline_marks import without_marks
from tempre.text.readings import DAY_OF_WRITING, Reading, When


class Lookup:
    """By id: the `spans` of events and times, the `events` as the reading has them, and for each
    the one of its `first_tellings`. What the reading or the dates lack comes from the document."""

    def __init__(self, document: Document, reading: Reading, dates: Dates) -> None:
        self._document, self._dates = document, dates
        self._date = creation_time(document)
        nodes: list[Mention | Reading.Time] = [*document.times, *reading.times, *document.events]
        self.spans = {node.id: (node.start, node.end) for node in nodes}
        self.events = {event.id: _as_read(event) for event in document.events}
        self.events |= {event.id: event for event in reading.events}
        self.first_tellings = {name: name for name in self.events} | reading.first_tellings()
        self._tagged = {time.id: TimeValue(time.attributes.get("value")) for time in document.times}
        self._times = {**self._tagged, **dates.times, DAY_OF_WRITING: TimeValue(document.date)}
        self._given = {(time.id, time.value) for time in reading.times}
        self._given |= {(pin.source, self.time_value(pin.target).value) for pin in document.pins}

    def date_of(self, event_id: str) -> EventDate:
        known = self._dates.events
        return known.get(event_id) or known.get(self.first_tellings[event_id], EventDate())

    def time_value(self, time_id: str | None) -> TimeValue:
        return self._times.get(time_id or "", TimeValue())

    def is_worked_out(self, time_id: str) -> bool:
        """Whether its value was counted from its origin, and not given by the reading or a pin."""
        time = self.time_value(time_id)
        return bool(time.origin and time.value) and (time_id, time.value) not in self._given

    def anchor_of(self, event_id: str) -> str | None:
        """The id of the document's time in which the event starts, if that has a value."""
        date = self.date_of(event_id)
        sign, start, _ = When.of(date.when) if date.when else ("", None, None)
        start = self._date.id if self._date and start == DAY_OF_WRITING else start
        return start if date.value and sign in ("", "~") and start in self._tagged else None

    def chain_of(self, event_id: str) -> Sequence[str]:
        """The times and events that its date rests on, also where they lead to no day."""
        if chain := self.date_of(event_id).chain:
            return chain
        path = [event_id]
        while True:
            if path[-1] not in self.events:
                onward = self.time_value(path[-1]).origin
            else:
                when = self.date_of(path[-1]).when
                onward = When.of(when).start if when else None
            if not onward or onward in path:
                return path[1:]
            path.append(onward)

    def basis_of(self, event_id: str) -> Basis | None:
        """Also for a date that has no days, such as "14 March" or "admission + 3 days"."""
        date = self.date_of(event_id)
        if date.basis not in (None, "between") or not (date.relative or value_words(date.value)):
            return date.basis
        chain = [event_id, *self.chain_of(event_id)]
        if any("~" in (self.date_of(name).when or "") for name in chain if name in self.events):
            return "inferred"
        return "counted" if any(self.time_value(name).offset for name in chain) else "stated"

    def pointer_name(self, name: str) -> str:
        """The id as pointers and JSON write it, which for the document's date is `date`."""
        return DAY_OF_WRITING if self._date and name == self._date.id else name

    @cached_property
    def has_marks(self) -> bool:
        """Whether the text marks its events, like <e>this</e>."""
        return without_marks(self._document) is not self._document


def _as_read(event: Mention) -> Reading.Event:
    denied = event.attributes.get("polarity") == "NEG"
    return Reading.Event(event.id, event.start, event.end, status="not" if denied else "happened")


def dates_of_days(
    document: Document, scheme: Scheme, days: Mapping[str, Days], sure: Mapping[Pair, bool]
) -> dict[str, EventDate]:
    """For a prediction that a program has built with `days` and no `dates`.

    `sure` has the likely relations from events to times, and whether each is pinned.
    """
    found = {name: EventDate(*ends, basis="between") for name, ends in days.items() if any(ends)}
    periods, forced = time_periods(document), scheme.entailments()
    inside = set(compress(scheme.labels(), (forced[:, 2, 0] > 0) & (forced[:, 0, 3] > 0)))
    links = [link for link in sure if link.label in inside and link.target in periods]
    # The last one wins: a pin, or else the shortest time.
    links.sort(key=lambda p: (sure[p], periods[p.target].start - periods[p.target].end))
    for link in links:
        found[link.source] = EventDate(
            *days.get(link.source, (None, None)),
            # A relation does not say whether words state it.
            basis="pinned" if sure[link] else "inferred",
            when=link.target if sure[link] else f"~{link.target}",
            value=document.event(link.target).attributes.get("value"),
            chain=(link.target,),
        )
    return found
