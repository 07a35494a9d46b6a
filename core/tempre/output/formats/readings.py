"""A reading for each document, as it stands after decoding and corrections."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tempre.data.formats.readings import reading_row, strict_order
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.output.statements import statement, who_and_what
from tempre.text.documents import Pair
from tempre.text.readings import DAY_OF_WRITING, WORKED_OUT, Reading, When


def _line(prediction: LabelledText) -> str:
    lookup = lookup_of(prediction)
    in_text = [name for name, (_, end) in lookup.spans.items() if end and name not in lookup.events]
    times = [_time(prediction, name) for name in in_text]
    told = [_event(prediction, event.id, times) for event in prediction.events]
    beliefs = (
        (r.source, r.target, r.label, 1.0 if r.pinned else r.probability)
        for r in prediction.relations
    )
    row = reading_row(
        replace(prediction.document, pins=(*_pins(prediction), *_wordings(prediction))),
        Reading(told, times, strict_order(beliefs, prediction.scheme)),
    )
    for time in row["times"]:
        if time["from"] and lookup.is_worked_out(time["id"]):
            time[WORKED_OUT] = time["value"]
    return json.dumps(row) + "\n"


def _event(prediction: LabelledText, name: str, times: Sequence[Reading.Time]) -> Reading.Event:
    lookup, known = lookup_of(prediction), {DAY_OF_WRITING, *(time.id for time in times)}
    event, date = lookup.events[name], lookup.date_of(name)
    pointer = _telling_pointer(prediction, name)
    if pointer and not {*When.of(pointer)[1:]} <= {*known, None}:
        pointer = None
    pointed = lookup.time_value(pointer and When.of(pointer).start).value
    if date.basis == "pinned" and date.value and pointed != date.value:
        # A reading points to words, and the text may have none for a user's date.
        same = [time for time in times if time.value == date.value]
        nearest = min(same, key=lambda time: abs(time.start - event.start), default=None)
        pointer = nearest.id if nearest else None
    return replace(event, when={pointer: 1.0} if pointer else {})


def _pins(prediction: LabelledText) -> Iterator[Pair]:
    """Each that was applied, with the value in place of a time that has no words."""
    lookup = lookup_of(prediction)

    def named(end: str) -> str:
        name = lookup.pointer_name(end)
        has_no_words = name != DAY_OF_WRITING and not lookup.spans[name][1]
        return (has_no_words and lookup.time_value(name).value) or name

    for pin in prediction.document.pins:
        # Where labels compare only starts, lying in a time is SIMULTANEOUS.
        lies_in = pin.label == "IS_INCLUDED" or (
            pin.label == "SIMULTANEOUS" and "IS_INCLUDED" not in prediction.scheme.labels()
        )
        label = "ON" if lies_in and pin.target not in lookup.events else pin.label
        yield Pair(named(pin.source), named(pin.target), label, pin.kind)


def _wordings(prediction: LabelledText) -> Iterator[Pair]:
    """The user's words, where spans of the text do not give them."""
    unworded = replace(prediction, wordings={})
    for name in prediction.wordings:
        if statement(prediction, name) != statement(unworded, name):
            parts = zip(("WHO", "WHAT"), who_and_what(prediction, name), strict=True)
            yield from (Pair(name, words, label) for label, words in parts if words)


def _telling_pointer(prediction: LabelledText, event_id: str) -> str | None:
    """A telling has the date of its happening, but only the pointer that its own words give."""
    lookup = lookup_of(prediction)
    chosen, event = lookup.date_of(event_id).when, lookup.events[event_id]
    firsts = lookup.first_tellings
    others = (
        other
        for other in prediction.reading.events
        if other.id != event_id and firsts[other.id] == firsts.get(event_id)
    )
    borrowed = chosen not in event.when and any(chosen in other.when for other in others)
    return None if borrowed else chosen


def _time(prediction: LabelledText, name: str) -> Reading.Time:
    lookup = lookup_of(prediction)
    time = lookup.time_value(name)
    origin = time.origin and lookup.pointer_name(time.origin)
    usable = origin == DAY_OF_WRITING or lookup.spans.get(origin or "", (0, 0))[1]
    pointer = {origin: 1.0} if origin and usable else {}
    return Reading.Time(name, *lookup.spans[name], pointer, time.offset, time.value)


FORMAT = Format([".readings.jsonl"], _line)
