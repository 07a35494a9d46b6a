"""A prediction without the dates that only the story or the order gives."""

from dataclasses import replace
from typing import TypeVar

from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.temporal.calendar.dates import EventDate
from tempre.temporal.periods import FOREVER, day_of, period_of

SOURCED = ("pinned", "stated", "counted")

Labelled = TypeVar("Labelled", bound=LabelledText)


def only_stated(prediction: Labelled) -> Labelled:
    dates = {event.id: _sourced(prediction, event.id) for event in prediction.events}
    guessed = {(name, time) for name, time in prediction.anchors.items() if not dates[name].basis}
    links = [p for p in prediction.document.links if (p.source, p.target) not in guessed]
    return replace(
        prediction,
        document=replace(prediction.document, links=tuple(links)),
        time_relations=[
            r for r in prediction.time_relations if (r.source, r.target) not in guessed
        ],
        days={name: (dates[name].earliest, dates[name].latest) for name in prediction.days},
        # The order stays as it was, although the links that are gone helped to make it.
        preferred=list(prediction.ordering.spans) if guessed else prediction.preferred,
        dates=replace(prediction.dates, events=dates),
    )


def _sourced(prediction: LabelledText, event_id: str) -> EventDate:
    """Its date by its own words, which the order no longer narrows."""
    date = lookup_of(prediction).date_of(event_id)
    if lookup_of(prediction).basis_of(event_id) not in SOURCED:
        return EventDate()
    if date.basis not in SOURCED:
        return EventDate(when=date.when, value=date.value, relative=date.relative)
    if date.basis == "pinned" or not any(date.bounded_by):
        return date
    period = period_of(date.value) if date.value else None
    edges = (period.start, period.end - 1) if period and period.frame == "calendar" else ()
    first, last = [day_of(edge) if abs(edge) < FOREVER - 1 else None for edge in edges] or [
        None
    ] * 2
    sign = (date.when or "")[:1]
    return replace(
        date,
        earliest=date.earliest if not date.bounded_by[0] else None if sign in ("<", ".") else first,
        latest=date.latest if not date.bounded_by[1] else None if sign == ">" else last,
        bounded_by=(None, None),
    )
