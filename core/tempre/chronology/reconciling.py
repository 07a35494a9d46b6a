"""One row from all the sources of a happening: its words, its date, and where they disagree."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from tempre.chronology.days import TOLD, has_date, meet, span_of
from tempre.chronology.rows import Conflict, Row, Source, Status, Version

_TRUST = {"pinned": 0, "stated": 1, "counted": 2, "inferred": 3, "between": 4, None: 5}
_STATUS_WORDS: dict[Status, str] = {"happened": "it happened", "not": "it did not happen"}


def row_of(sources: Sequence[Source]) -> Row:
    told = {source.status for source in sources}
    status: Status = "happened" if "happened" in told else "not" if "not" in told else "plan"
    dating = _dating(sources, status)
    lead = min(sources, key=lambda source: (source.status != status, *_fullness(source)))
    sources = [lead, *sorted((s for s in sources if s is not lead), key=_by_writing)]
    versions = _versions(dating)
    date = _common_date(versions[0]) if len(versions) == 1 else _either_date(versions)
    conflicts = []
    if len(versions) > 1 and dating[0].basis in TOLD:
        sides = [_version(sources, side, _common_date(side)) for side in versions]
        conflicts.append(Conflict(about="date", versions=tuple(sides)))
    if told >= _STATUS_WORDS.keys():
        sides = [
            _version(sources, side, replace(side[0], when=says))
            for claim, says in _STATUS_WORDS.items()
            for side in [[source for source in sources if source.status == claim]]
        ]
        conflicts.append(Conflict(about="status", versions=tuple(sides)))
    first = min(sources, key=_by_writing)
    return Row(
        id="r" + hashlib.sha256(ascii(tuple(first.location)).encode()).hexdigest()[:12],
        who=lead.who,
        what=lead.what,
        statement=lead.statement,
        when=date.when,
        earliest=date.earliest,
        latest=date.latest,
        until=date.until,
        clock=date.clock,
        basis=date.basis,
        status=status,
        sources=tuple(sources),
        conflicts=tuple(conflicts),
    )


def _by_writing(source: Source) -> tuple[object, ...]:
    return source.written or "~", source.location


def _fullness(source: Source) -> tuple[object, ...]:
    """Least for the source whose words stand best on their own."""
    pronoun = source.who.casefold() in ("i", "we", "you", "he", "she", "it", "they", "this")
    length = min(len(source.statement.split()), 9)
    return (
        not source.who,
        pronoun,
        source.basis not in ("pinned", *TOLD),
        -length,
        _by_writing(source),
    )


def _dating(sources: Sequence[Source], status: Status) -> list[Source]:
    """The sources that decide the date, the narrowest first.

    A pin beats all. What happened beats what was planned, and words beat a guess from the story.
    """

    def rank(source: Source) -> tuple[bool, ...]:
        planned = source.status == "plan" and status != "plan"
        shown = source.basis != "pinned", not has_date(source), not source.when
        return *shown, planned, source.basis not in TOLD

    def narrowness(source: Source) -> tuple[object, ...]:
        first, last = span_of(source)
        return last - first, not source.clock, _TRUST[source.basis], _by_writing(source)

    best = min(map(rank, sources))
    return sorted((source for source in sources if rank(source) == best), key=narrowness)


def _versions(dating: Sequence[Source]) -> list[list[Source]]:
    """Groups whose days all meet, the earliest first. A vague source may back several."""
    versions: list[list[Source]] = []
    for source in dating:
        span = span_of(source)
        fitting = [side for side in versions if all(meet(span, span_of(s)) for s in side)]
        for side in fitting:
            side.append(source)
        if not fitting:
            versions.append([source])
    return sorted(versions, key=lambda side: span_of(side[0]))


def _common_date(side: Sequence[Source]) -> Source:
    """The narrowest of these sources, within the days that all of them allow."""
    return replace(
        side[0],
        earliest=max(side, key=lambda source: span_of(source)[0]).earliest,
        latest=min(side, key=lambda source: span_of(source)[1]).latest,
        until=next((source.until for source in side if source.until), None),
    )


def _either_date(versions: Sequence[Sequence[Source]]) -> Source:
    dates = [_common_date(side) for side in versions]
    return replace(
        max(dates, key=lambda date: _TRUST[date.basis]),
        when=" or ".join(dict.fromkeys(date.when for date in dates if date.when)),
        earliest=min(dates, key=lambda date: span_of(date)[0]).earliest,
        latest=max(dates, key=lambda date: span_of(date)[1]).latest,
        until=None,
        clock=None,
    )


def _version(sources: Sequence[Source], side: Sequence[Source], said: Source) -> Version:
    return Version(
        says=said.when,
        earliest=said.earliest,
        latest=said.latest,
        status=said.status,
        sources=tuple(place for place, source in enumerate(sources) if source in side),
    )
