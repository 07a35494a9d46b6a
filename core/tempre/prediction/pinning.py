"""A user's pins, as pairs of the document."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace

from tempre.errors import TempreError, some_of
from tempre.temporal.dating import parse_date
from tempre.temporal.document_problem import PinConflict
from tempre.temporal.schemes import Scheme, parse_label, spelled
from tempre.text.documents import CAUSAL, Document, Mention, Pair, creation_time, with_times

# What people write for an event's date, and the name by which pins and JSON know the document's.
ON, OWN_DATE = ("ON", "IN", "AT"), "date"


def with_pins_resolved(document: Document, scheme: Scheme) -> Document:
    """Each end is then an id of the document. A date becomes a time outside the text."""
    if not document.pins:
        return document
    times, date = list(document.times), creation_time(document)
    known = {each.id: each.id for each in (*document.events, *times)}
    known = {OWN_DATE: date.id, **known} if date else known

    def resolved(name: str, pin: Pair) -> str:
        if name not in known:
            if not re.search(r"(?<![a-z\d])\d{4}", name, re.IGNORECASE):
                raise _fault(
                    pin,
                    f"{name!r} is no event, time or date. The events are "
                    f"{some_of(e.id for e in document.events) or 'none'}.",
                )
            value = parse_date(name)
            known[name] = next(own for n in range(1, 10**6) if (own := f"t{n}") not in known)
            known[known[name]] = known[name]
            times.append(Mention(known[name], 0, 0, {"type": "DATE", "value": value}))
        return known[name]

    pins = []
    for pin in document.pins:
        try:
            source, target = resolved(pin.source, pin), resolved(pin.target, pin)
            label = spelled(pin.label or "")
            if label in ON or (label == "IS_INCLUDED" and label not in scheme.labels()):
                label = "IS_INCLUDED" if "IS_INCLUDED" in scheme.labels() else "SIMULTANEOUS"
            if source == target:
                raise TempreError("It joins something to itself. Correct it.")
            pins.append(
                replace(
                    pin,
                    source=source,
                    target=target,
                    label=parse_label(label, scheme.labels(pin.kind)),
                )
            )
        except PinFault:
            raise
        except TempreError as error:
            raise _fault(pin, str(error)) from None
    return replace(with_times(document, times), pins=tuple(pins))


class PinFault(TempreError):
    pass


def _fault(pin: Pair, why: str) -> PinFault:
    place = f" ({own})" if (own := getattr(pin, "place", "")) else ""
    return PinFault(f"the pin {pin.source} {pin.label} {pin.target}{place} cannot be used. {why}")


def pinned_pairs(document: Document, scheme: Scheme) -> tuple[list[Pair], dict[int, str]]:
    """The pairs that only pins name, and each pin by its pair's place, with those at the end."""
    places = {pair.key: index for index, pair in enumerate(document.pairs)}
    added, labels = list[Pair](), dict[int, str]()
    for pin in document.pins:
        own = Pair(pin.source, pin.target, pin.label, pin.kind)
        if own.key not in places and (own.label in scheme.inverses or own.kind == CAUSAL):
            own = turned if (turned := own.flipped(scheme)).key in places else own
        if own.key not in places:
            places[own.key] = len(document.pairs) + len(added)
            added.append(replace(own, label=None))
        if labels.setdefault(index := places[own.key], str(own.label)) != own.label:
            raise in_words(
                PinConflict({0: replace(own, label=labels[index]), 1: own}, ""), document
            )
    return added, labels


def in_words(conflict: PinConflict, document: Document) -> TempreError:
    def named(name: str) -> str:
        words = " ".join(document.event_text(name).split())
        return f'{name} "{words}"' if words else document.event(name).attributes.get("value", name)

    claims = "; ".join(
        f"{named(p.source)} {p.label} {named(p.target)}" for p in conflict.pins.values()
    )
    return TempreError(
        f"these pins cannot all hold: {claims}. Remove or correct one.{conflict.sets}"
    )


def moved(before: Sequence[str], after: Sequence[str], pinned: Collection[str]) -> list[str]:
    """The fewest events whose moving turns one order into the other, with those pinned first."""
    ranks = {name: rank for rank, name in enumerate(before)}
    staying: list[str] = []
    # The longest run that keeps its order: among the others, and then with each pinned one tried.
    tails: list[int] = []
    chains: list[tuple[str, int]] = []
    ends: list[int] = []
    for name in (own for own in after if own in ranks and own not in pinned):
        length = bisect_left(tails, ranks[name])
        chains.append((name, ends[length - 1] if length else -1))
        tails[length : length + 1], ends[length : length + 1] = [ranks[name]], [len(chains) - 1]
    link = ends[-1] if ends else -1
    while link >= 0:
        name, link = chains[link]
        staying.append(name)
    places = {name: place for place, name in enumerate(after)}
    for name in (own for own in reversed(after) if own in ranks and own in pinned):
        if all((ranks[name] < ranks[own]) == (places[name] < places[own]) for own in staying):
            staying.append(name)
    return [name for name in after if name not in set(staying)]
