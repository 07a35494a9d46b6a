"""Between a reading and its document: the events and times that both have."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from tempre.output.labelled_text import Relation
from tempre.prediction.attributes import described
from tempre.prediction.stages import Read
from tempre.temporal.calendar.dates import Dates
from tempre.text.documents import Document, Mention, creation_time, free_ids, in_text
from tempre.text.readings import DAY_OF_WRITING, WORKED_OUT, Reading, When

_LABEL_OF_SIGN = {"": "IS_INCLUDED", "~": "IS_INCLUDED", "<": "BEFORE", ">": "AFTER"}
_NO_DATES = ("DURATION", "SET")


def with_given_values(reading: Reading, given: Document) -> Reading:
    """A full date that the user has given a time stands, whatever the tagger makes of its words.

    One that tempre counted, and that the user has left as it was, is counted afresh.
    """
    values = {
        (time.start, time.end): value
        for time in given.times
        if (value := time.attributes.get("value", ""))[:1].isdigit() and "X" not in value
        if value != time.attributes.get(WORKED_OUT)
    }
    times = [replace(t, value=values.get((t.start, t.end), t.value)) for t in reading.times]
    return replace(reading, times=times)


def with_mentions_of(document: Document, reading: Reading) -> Document:
    """The document with the reading's events and times, and those of its own times that the
    reading leaves, such as durations. The reading keeps its ids."""
    events = document.events or [Mention(e.id, e.start, e.end) for e in reading.events]
    written = creation_time(document)
    found = {(time.start, time.end): time for time in document.times if time is not written}
    read = sorted(reading.times, key=lambda time: time.start)
    times = [
        Mention(time.id, time.start, time.end, same.attributes if same else {"type": "DATE"})
        for time in read
        for same in [found.get((time.start, time.end))]
    ]
    starts, reach = [time.start for time in read], [0, *accumulate((t.end for t in read), max)]
    left = [
        time
        for time in document.times
        if time is written or reach[bisect_left(starts, time.end)] <= time.start
    ]
    taken = {mention.id for mention in (*events, *times)}
    new_ids = free_ids(Document("", document.text, events, times=[*times, *left]), "t")
    left = [replace(time, id=next(new_ids)) if time.id in taken else time for time in left]
    times = sorted([*left, *times], key=lambda time: (in_text(time), time.start))
    ids = {event.id for event in events}
    pairs = [pair for pair in document.pairs if {pair.source, pair.target} <= ids]
    return replace(document, events=tuple(events), times=tuple(times), pairs=tuple(pairs))


def with_durations(dates: Dates, document: Document) -> Dates:
    """A duration that was counted to no date keeps its own value."""
    times = dict(dates.times)
    for time in document.times:
        is_length = time.attributes.get("type") in _NO_DATES
        if is_length and time.id in times and not times[time.id].value:
            times[time.id] = replace(times[time.id], value=time.attributes.get("value"))
    return replace(dates, times=times)


def described_by(document: Document, reading: Reading, dates: Dates) -> Document:
    """Times get the calendar's values. An event's status gives its tense and its polarity."""
    statuses = {event.id: event.status for event in reading.events}
    events = [
        described(
            event,
            tense="FUTURE" if statuses[event.id] == "plan" else "PAST",
            polarity="NEG" if statuses[event.id] == "not" else "POS",
            hypothetical=False,
        )
        for event in document.events
    ]
    times = [
        _with_value(time, dates.times[time.id].value) if time.id in dates.times else time
        for time in document.times
    ]
    return replace(document, events=tuple(events), times=tuple(times), pairs=())


def _with_value(time: Mention, value: str | None) -> Mention:
    attributes = {key: given for key, given in time.attributes.items() if key != "value"}
    if value and value != time.attributes.get("value"):
        attributes["type"] = "TIME" if "T" in value else "DATE"
    return replace(time, attributes={**attributes, "value": value} if value else attributes)


def time_relations(text: Read, dates: Dates) -> list[Relation]:
    """In TimeML's labels: each listed event to its time, and to the document's date where its
    days tell. A pin with a time takes the place of either."""
    document, written = text.document, creation_time(text.document)
    relations = {}
    for name in text.listed_events:
        for time, label, chance in _claims(name, text, dates):
            if target := written and written.id if time == DAY_OF_WRITING else time:
                scores = {label: chance, "VAGUE": 1 - chance}
                relations[name, target] = Relation(
                    name, target, label, chance, label, scores=scores
                )
    times = {time.id for time in document.times}
    for pin in document.pins:
        if {pin.source, pin.target} & times:
            ends, label = (pin.source, pin.target), str(pin.label)
            relations[ends] = Relation(*ends, label, 1.0, label, scores={label: 1.0}, pinned=True)
    return list(relations.values())


def _claims(name: str, text: Read, dates: Dates) -> Iterator[tuple[str, str, float]]:
    date, today = dates.events[name], text.document.date or ""
    chance = 1.0 if date.probability is None else date.probability
    # The document's date may be a month or a year, so days are cut to its length.
    size = min(len(today), 10)
    if today and date.latest and date.latest[:size] < today[:size]:
        yield DAY_OF_WRITING, "BEFORE", chance
    elif today and date.earliest and date.earliest[:size] > today[:size]:
        yield DAY_OF_WRITING, "AFTER", chance
    elif today and date.earliest and date.latest and date.earliest[:size] == date.latest[:size]:
        yield DAY_OF_WRITING, "IS_INCLUDED", chance
    # In a quoted message, the day of writing is not the document's.
    quoted = text.document.date_at(text.document.event(name).start) != (today or None)
    when = When.of(date.when) if date.when else None
    if when and when.start and not (quoted and when.start == DAY_OF_WRITING):
        yield when.start, _LABEL_OF_SIGN[when.sign], chance
