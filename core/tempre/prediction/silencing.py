"""No event comes from a header, a signature or another part that gives none."""

from collections.abc import Sequence, Set
from dataclasses import replace

from tempre.text.documents import Document, Mention
from tempre.text.parts import is_silent
from tempre.text.readings import Reading


def _is_silent(document: Document, offset: int) -> bool:
    return any(map(is_silent, document.parts_at(offset)))


def told_events(document: Document, events: Sequence[Mention]) -> list[Mention]:
    return [event for event in events if not _is_silent(document, event.start)]


def told_reading(document: Document, reading: Reading) -> Reading:
    """Events that the user gave all stay."""
    silent = {event.id for event in reading.events if _is_silent(document, event.start)}
    return reading if document.events else without_events(reading, silent)


def without_events(reading: Reading, silent: Set[str]) -> Reading:
    """Each gives way to its next telling."""
    if not silent:
        return reading
    firsts = reading.first_tellings()
    heirs = {first: first for first in firsts.values() if first not in silent}
    for event in reading.events:
        if event.id not in silent:
            heirs.setdefault(firsts[event.id], event.id)

    def heir(name: str) -> str | None:
        return heirs.get(firsts[name]) if name in silent else name

    events = [
        replace(event, retells=None if (first := heirs[firsts[event.id]]) == event.id else first)
        for event in reading.events
        if event.id not in silent
    ]
    times = []
    for time in reading.times:
        origin: dict[str, float] = {}
        for name, chance in time.origin.items():
            if kept := heir(name):
                origin[kept] = origin.get(kept, 0) + chance
        times.append(replace(time, origin=origin))
    order = {ends: chance for ends, chance in reading.order.items() if silent.isdisjoint(ends)}
    return replace(reading, events=events, times=times, order=order)
