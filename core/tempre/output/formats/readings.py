"""A reading for each document, as it stands after decoding and corrections."""

import json
from dataclasses import replace

from tempre.data.formats.readings import WORKED_OUT, reading_row, strict_order
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.text.readings import DAY_OF_WRITING, Reading, When


def _line(prediction: LabelledText) -> str:
    spans, events = lookup_of(prediction).spans, {event.id for event in prediction.events}
    in_text = [name for name, (_, end) in spans.items() if end and name not in events]
    times = [_time(prediction, name) for name in in_text]
    known = {*in_text, DAY_OF_WRITING}
    told, pins = [], []
    for event in prediction.events:
        date = lookup_of(prediction).date_of(event.id)
        pointer = _telling_pointer(prediction, event.id)
        pointed = lookup_of(prediction).time_value(pointer and When.of(pointer).start).value
        if (
            date.basis == "pinned"
            and date.value
            and not (pointer and pointed == date.value and _within(pointer, known))
        ):
            # A reading points to words, and the text may have none for a user's date.
            same = [time for time in times if time.value == date.value]
            nearest = min(same, key=lambda time: abs(time.start - event.start), default=None)
            pointer = nearest.id if nearest else None
            if not nearest and not lookup_of(prediction).events[event.id].retells:
                pins.append({"source": event.id, "target": date.value, "label": "ON"})
        when = {pointer: 1.0} if pointer and _within(pointer, known) else {}
        told.append(replace(lookup_of(prediction).events[event.id], when=when))
    beliefs = (
        (r.source, r.target, r.label, 1.0 if r.pinned else r.probability)
        for r in prediction.relations
    )
    row = reading_row(
        prediction.document, Reading(told, times, strict_order(beliefs, prediction.scheme))
    )
    given = {time.id for time in prediction.reading.times if time.value}
    for time in row["times"]:
        if time["from"] and time["value"] and time["id"] not in given:
            time[WORKED_OUT] = time["value"]
    return json.dumps(row | ({"pins": pins} if pins else {})) + "\n"


def _within(pointer: str, times: set[str]) -> bool:
    return {*When.of(pointer)[1:]} <= {*times, None}


def _telling_pointer(prediction: LabelledText, event_id: str) -> str | None:
    """A telling has the date of its happening, but only the pointer that its own words give."""
    chosen, event = (
        lookup_of(prediction).date_of(event_id).when,
        lookup_of(prediction).events[event_id],
    )
    firsts = lookup_of(prediction).first_tellings
    others = (
        other
        for other in prediction.reading.events
        if other.id != event_id and firsts[other.id] == firsts.get(event_id)
    )
    borrowed = chosen not in event.when and any(chosen in other.when for other in others)
    return None if borrowed else chosen


def _time(prediction: LabelledText, name: str) -> Reading.Time:
    time = lookup_of(prediction).time_value(name)
    origin = time.origin and lookup_of(prediction).pointer_name(time.origin)
    usable = origin == DAY_OF_WRITING or lookup_of(prediction).spans.get(origin or "", (0, 0))[1]
    pointer = {origin: 1.0} if origin and usable else {}
    return Reading.Time(name, *lookup_of(prediction).spans[name], pointer, time.offset, time.value)


FORMAT = Format([".readings.jsonl"], _line)
