"""A reading as one JSON Lines object: a document's keys, with pointers and chains of order."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from typing import Annotated, Any, Literal

import numpy as np
import pydantic

from tempre.data import gold
from tempre.data.formats.corpus_header import VERSION
from tempre.data.formats.part_rows import part_keys
from tempre.data.formats.sources import Entry
from tempre.errors import TempreError, some_of
from tempre.temporal.dating import parse_date
from tempre.temporal.ordering import start_signs
from tempre.temporal.periods import period_of
from tempre.temporal.schemes import START_POINTS, Scheme
from tempre.text.documents import Document, Mention, Pair, creation_time
from tempre.text.readings import Reading, faults_in

log = logging.getLogger(__name__)

KEYS = ("genre", "order", "source", "licence")
# Closing the order takes time in the cube of this count.
MOST_EVENTS = 2_000
_OFFSET = re.compile(r"[+-]P(?=.*\d)([\d.]+[YMWD])*(T([\d.]+[HMS])+)?")
_OF_EVENTS = (
    *("who", "what", "status", "retells", "when"),
    *("basis", "until", "relative", "date_words", "basis_words"),
)
_OF_TIMES = ("from", "offset")


def _trimmed(value: Any) -> Any:
    """People and data frames write an empty string for null, and a number for a year or an id."""
    whole = type(value) is int or (type(value) is float and value.is_integer())
    return str(int(value)) if whole else value.strip() or None if isinstance(value, str) else value


def _as_pointer(value: Any) -> Any:
    value = _trimmed(value)
    return {re.sub(r"(?<=[~<>]) +| *(\.\.) *", r"\1", value): 1.0} if type(value) is str else value


def _as_status(value: Any) -> Any:
    return (_trimmed(value) or "happened").lower() if isinstance(value, str | None) else value


_Words = Annotated[str | None, pydantic.BeforeValidator(_trimmed)]
_Pointer = Annotated[dict[str, float] | None, pydantic.BeforeValidator(_as_pointer)]
_Status = Annotated[Literal["happened", "plan", "not"], pydantic.BeforeValidator(_as_status)]
_Id = Annotated[str, pydantic.BeforeValidator(_trimmed)]
_Group = Annotated[list[_Id], pydantic.BeforeValidator(lambda x: x if type(x) is list else [x])]


class _Event(pydantic.BaseModel, defer_build=True):
    who: tuple[int, int] | None = None
    what: tuple[int, int] | None = None
    when: _Pointer = None
    status: _Status = "happened"
    retells: _Words = None


class _Time(pydantic.BaseModel, defer_build=True):
    start: int | None = None
    origin: _Pointer = pydantic.Field(None, alias="from")
    offset: _Words = None
    value: _Words = None


class _Row(pydantic.BaseModel, defer_build=True):
    genre: _Words = None
    events: list[_Event] | None = None
    times: list[_Time] | None = None
    order: list[list[_Group]] | None = None


@dataclass(frozen=True)
class ReadingEntry(Entry):
    """Its document has the reading's events and the date, and no other time."""

    reading: Reading = field(default_factory=Reading)
    genre: str | None = None


def recognises(row: Mapping[str, Any]) -> bool:
    chains = row.get("order")
    return type(chains) is list and all(type(c) is list for c in chains) and "relations" not in row


def is_prediction(row: Mapping[str, Any]) -> bool:
    return "order" not in row and row.keys() >= {"relations", "status", "scheme"}


def without_reading(prediction: Mapping[str, Any]) -> dict[str, Any]:
    """A row of JSON predictions without the keys that the next prediction works out anew."""

    def bare(mention: Any, sign: str, keys: Collection[str]) -> Any:
        if not isinstance(mention, dict) or sign not in mention:
            return mention
        return {key: value for key, value in mention.items() if key not in keys}

    row = dict(prediction)
    for kind, sign, keys in (("events", "basis", _OF_EVENTS), ("times", "from", _OF_TIMES)):
        if isinstance(row.get(kind), list):
            row[kind] = [bare(mention, sign, keys) for mention in row[kind]]
    return row


def with_reading(entry: Entry, row: Mapping[str, Any]) -> ReadingEntry:
    """`entry` is the row as a plain document, which has checked its ids and offsets."""
    try:
        given = _Row.model_validate(row)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        key = "".join(f"[{part}]" if type(part) is int else f".{part}" for part in first["loc"])
        raise TempreError(f"{key[1:]} cannot be {first['input']!r:.60}: {first['msg']}.") from None
    document, date = entry.document, creation_time(entry.document)
    if len(document.events) > MOST_EVENTS:
        raise TempreError(f"A reading has at most {MOST_EVENTS:,} events. Split the text.")
    events = tuple(
        Reading.Event(at.id, at.start, at.end, e.who, e.what, e.when or {}, e.status, e.retells)
        for at, e in zip(document.events, given.events or (), strict=True)
    )
    # A date that the row gives is put in front of its times.
    listed = zip(reversed(document.times), reversed(given.times or ()), strict=False)
    times = tuple(_time(at, time) for at, time in listed if at is not date or at.end)[::-1]
    reading = Reading(events, times)
    if fault := next(faults_in(reading, document.text), None):
        raise TempreError(f"In the reading of {document.id}, {fault}. Correct it.")
    reading = _ordered(reading, given.order or (), document)
    bare = replace(
        document,
        events=tuple(map(_without_labels, document.events)),
        times=(date,) if date else (),
    )
    unused = {*entry.unused} - {*KEYS}
    return ReadingEntry(
        *(bare, entry.place, start_pairs(reading), entry.split, START_POINTS, entry.notice),
        unused=unused, position=entry.position, reading=reading, genre=given.genre,
    )  # fmt: skip


def _without_labels(event: Mention) -> Mention:
    """Scorers and readers see an event's attributes, which must not give its reading away."""
    kept = {key: value for key, value in event.attributes.items() if key not in _OF_EVENTS}
    return replace(event, attributes=kept)


def _time(at: Mention, time: _Time) -> Reading.Time:
    offset = time.offset and re.sub("^P", "+P", time.offset.upper().replace("\u2212", "-"))
    offset = offset if _OFFSET.fullmatch(offset or "") else time.offset
    if time.start is None:
        raise TempreError(f"The time {at.id} has no start. Give the offsets of its words.")
    value = time.value
    if value and re.search(r" |^\d+[./]\d+[./]\d+$", value):
        value = parse_date(value)
    return checked_time(Reading.Time(at.id, at.start, at.end, time.origin or {}, offset, value))


def checked_time(time: Reading.Time) -> Reading.Time:
    if time.offset and not _OFFSET.fullmatch(time.offset):
        raise TempreError(
            f"The offset of {time.id} cannot be {time.offset!r:.60}. Write it like -P2W or +PT3H."
        )
    if time.value:
        period_of(time.value)
    return time


def _ordered(
    reading: Reading, chains: Sequence[Sequence[Sequence[str]]], document: Document
) -> Reading:
    """The reading with the order that follows from its chains and its dates."""
    firsts = reading.first_tellings()
    if absent := {name for chain in chains for group in chain for name in group} - firsts.keys():
        raise TempreError(f"The order names {min(absent)}, which is no event. Correct the id.")
    steps = [
        (firsts[earlier], firsts[later])
        for chain in chains
        for groups in pairwise(filter(None, chain))
        for earlier, later in product(*groups)
    ]
    days, _ = gold.pointed_days(reading, document.date)
    before = gold.closed_order(days, steps)
    if clashing := [name for name, cyclic in zip(days, before.diagonal(), strict=True) if cyclic]:
        before = gold.closed_order(dict.fromkeys(days, gold.DayRange()), steps)
        if cycle := [name for name, cyclic in zip(days, before.diagonal(), strict=True) if cyclic]:
            raise TempreError(f"The order runs in a circle, through {some_of(cycle)}. Correct it.")
        log.warning(
            "In the reading of %s, the order and the dates of %s cannot both hold.",
            *(document.id, some_of(clashing)),
        )
    return replace(reading, order=dict.fromkeys(gold.pairs_in(before, [*days]), 1.0))


def start_pairs(reading: Reading) -> list[Pair]:
    """The order as labelled pairs, each from the event that the text has first."""
    places = {event.id: (event.start, number) for number, event in enumerate(reading.events)}
    pairs = [
        Pair(a, b, "BEFORE") if places[a] < places[b] else Pair(b, a, "AFTER")
        for a, b in gold.likely_pairs(reading)
        if a != b
    ]
    return sorted(pairs, key=lambda pair: (places[pair.source], places[pair.target]))


def strict_order(
    relations: Iterable[tuple[str, str, str, float]], scheme: Scheme
) -> dict[tuple[str, str], float]:
    """A reading's order, from each relation's source, target, label and probability."""
    signs = dict(zip(scheme.labels(), start_signs(scheme).tolist(), strict=True))
    return {
        (source, target) if signs[label] > 0 else (target, source): probability
        for source, target, label, probability in relations
        if signs.get(label)
    }


def reading_row(document: Document, reading: Reading, genre: str | None = None) -> dict[str, Any]:
    """What `with_reading` reads back. Of each pointer, it keeps the likeliest candidate."""

    def mention(node: Reading.Event | Reading.Time) -> dict[str, Any]:
        words = document.text[node.start : node.end]
        return {"id": node.id, "start": node.start, "end": node.end, "text": words}

    pins = [{"source": p.source, "target": p.target, "label": p.label} for p in document.pins]
    return {
        "id": document.id,
        "format": VERSION,
        **({"genre": genre} if genre else {}),
        "text": document.text,
        "date": document.date,
        "times": [
            mention(time)
            | {"from": gold.likeliest(time.origin), "offset": time.offset, "value": time.value}
            for time in reading.times
        ],
        "events": [
            mention(event)
            | {"who": event.who, "what": event.what, "when": gold.likeliest(event.when)}
            | {"status": event.status, "retells": event.retells}
            for event in reading.events
        ],
        "order": [[[name] for name in chain] for chain in _chains(reading)],
        **({"pins": pins} if pins else {}),
        **part_keys(document),
    }


def _chains(reading: Reading) -> Iterator[list[str]]:
    """Paths that cover the steps of the order which follow from no others."""
    days = dict.fromkeys(reading.first_tellings().values(), gold.DayRange())
    before = gold.closed_order(days, gold.likely_pairs(reading))
    # What a cycle joins has no order.
    before &= ~before.T
    counts = before.astype(np.float32)
    steps, names = before & (counts @ counts == 0), [*days]
    for first in np.argsort(before.sum(axis=0), kind="stable").tolist():
        while steps[first].any():
            chain = [first]
            while steps[chain[-1]].any():
                chain.append(int(steps[chain[-1]].argmax()))
                steps[chain[-2], chain[-1]] = False
            yield [names[number] for number in chain]
