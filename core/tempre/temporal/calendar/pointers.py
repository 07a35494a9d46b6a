"""Following a reading's pointers to values, from the surest on.

A node is a time, a first telling, or a day of writing. Once it has a value, it votes with that in
each node that points to it. So no value rests on itself, however the pointers run.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import inf
from typing import NamedTuple, Protocol, TypeAlias

from tempre.temporal.calendar.arithmetic import Offset, Span, offset_of, shifted, span_of
from tempre.temporal.calendar.pinning import Claim
from tempre.temporal.periods import DAY
from tempre.text.readings import DAY_OF_WRITING, Reading, When

# A wider value may gather the votes for those within it, if it has this share of the best's own.
LEAST_SHARE = 0.3
_ROUNDING = 1e-9

Mention: TypeAlias = Reading.Event | Reading.Time


class Meaning(Protocol):
    """What the calendar needs of a `TimeTagger.Meaning`."""

    @property
    def value(self) -> Callable[[str | None], str | None]: ...
    @property
    def offset(self) -> str | None: ...
    @property
    def side(self) -> int: ...
    def in_context(
        self, events: Sequence[Reading.Event], origin: Sequence[Mention]
    ) -> "Meaning": ...


class Sense(NamedTuple):
    """A time's meaning, with what the reading itself says of it put first."""

    value: Callable[[str | None], str | None]
    offset: Offset | None
    side: int

    @classmethod
    def of(cls, time: Reading.Time, meaning: Meaning | None) -> "Sense":
        tagged = offset_of(meaning.offset) if meaning else None
        offset = offset_of(time.offset) or tagged

        @cache
        def value(reference: str | None) -> str | None:
            if time.value:
                return time.value
            found = meaning.value(reference) if meaning else None
            if offset and (not found or (offset != tagged and reference)):
                # A complete date stays what it is, however far it is said to be from another.
                return (
                    found if span_of(found) and found == value(None) else shifted(reference, offset)
                )
            return found

        return cls(value, offset, meaning.side if meaning else 0)


class Candidate(NamedTuple):
    """One of a pointer's. `teller` is the id of the time or telling that has the pointer."""

    target: str
    chance: float
    teller: str
    written: str
    sign: str = ""
    until: str | None = None


class Vote(NamedTuple):
    candidate: Candidate
    value: str
    span: Span
    weight: float


class Found(NamedTuple):
    """A node's value, the `span` that it starts in, and the candidates that led to it."""

    value: str
    span: Span
    probability: float = 1.0
    votes: Sequence[Vote] = ()
    pin: Claim | None = None


@dataclass
class Nodes:
    """A reading's pointers between nodes. `days` has each day of writing's value, if known."""

    firsts: dict[str, str]
    senses: dict[str, Sense]
    days: dict[str, str | None]
    candidates: dict[str, list[Candidate]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        reading: Reading,
        meanings: Mapping[str, Meaning],
        date: str | None,
        date_at: Callable[[int], str | None] | None,
    ) -> "Nodes":
        firsts = reading.first_tellings()
        meanings = {**meanings, **_in_context(reading, firsts, meanings)}
        senses = {time.id: Sense.of(time, meanings.get(time.id)) for time in reading.times}
        nodes = cls(firsts, senses, {DAY_OF_WRITING: date})

        def node(name: str, place: int) -> str:
            if name == DAY_OF_WRITING and date_at and (day := date_at(place)) != date:
                nodes.days[name := f"{DAY_OF_WRITING} {day}"] = day
            return nodes.firsts.get(name, name)

        for time in reading.times:
            nodes.candidates[time.id] = [
                Candidate(node(name, time.start), chance, time.id, name)
                for name, chance in time.origin.items()
                if chance > 0
            ]
        for event in reading.events:
            listed = nodes.candidates.setdefault(nodes.firsts[event.id], [])
            for written, chance in event.when.items():
                sign, start, until = When.of(written)
                until = until and node(until, event.start)
                target, sign = (node(start, event.start), sign) if start else (str(until), "<")
                listed += [Candidate(target, chance, event.id, written, sign, until)] * (chance > 0)
        return nodes

    def name(self, node: str) -> str:
        """As the reading knows it."""
        return DAY_OF_WRITING if node in self.days else node


class Values:
    """`found` has the nodes whose value is at least `threshold` likely, in the order of finding.

    `links` has the candidate that each node follows, also where that leads to no value, with the
    probability of its target.
    """

    def __init__(
        self,
        nodes: Nodes,
        candidates: Mapping[str, Sequence[Candidate]],
        claims: Sequence[Claim],
        threshold: float,
    ) -> None:
        self.nodes, self.candidates, self.threshold = nodes, candidates, threshold - _ROUNDING
        self.found: dict[str, Found] = {}
        self.votes: dict[str, list[Vote]] = defaultdict(list)
        self._pinned: dict[str, Found] = {}
        self._pins_to_times: dict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            if claim.relation == "in" and claim.other in nodes.senses:
                self._pins_to_times[claim.other].append(claim)
            if claim.relation == "in" and claim.other not in candidates:
                value = nodes.days.get(claim.other, claim.other)
                held = self._pinned.get(claim.subject)
                if value and (span := span_of(value)) and (not held or span.within(held.span)):
                    self._pinned[claim.subject] = Found(value, span, pin=claim)
        self._settle()
        self.links = {name: link for name in candidates if (link := self._link(name))}

    def _settle(self) -> None:
        pointing = defaultdict(list)
        for name, listed in self.candidates.items():
            for candidate in listed:
                pointing[candidate.target].append((name, candidate))
        alone = {name: sense.value(None) for name, sense in self.nodes.senses.items()}
        best = {
            name: Found(value, span)
            for name, value in {**self.nodes.days, **alone}.items()
            if value and (span := span_of(value))
        }
        best |= self._pinned
        fixed = {name for name in best if name in alone or name in self.nodes.days}
        ranks = {name: rank for rank, name in enumerate([*self.nodes.days, *self.candidates])}

        def entry(name: str) -> tuple[float, int, str]:
            # A pin to a month waits for the day in it that the text may give.
            waits = best[name].pin and best[name].span.last - best[name].span.first >= DAY
            urgency = self.threshold if waits and name not in fixed else best[name].probability
            return -urgency, ranks[name], name

        queue = sorted(map(entry, best))
        while queue:
            if (target := heapq.heappop(queue)[2]) in self.found:
                continue
            self.found[target] = found = best[target]
            for claim in self._pins_to_times.get(target, ()):
                if (name := claim.subject) not in best:
                    self._pinned[name] = best[name] = Found(*found[:3], pin=claim)
                    heapq.heappush(queue, entry(name))
            for name, candidate in pointing[target]:
                if name in fixed or not (vote := self._vote(name, candidate, found)):
                    continue
                self.votes[name].append(vote)
                if name not in self.found and (chosen := self._elected(name)):
                    best[name] = chosen
                    heapq.heappush(queue, entry(name))

    def _vote(self, name: str, candidate: Candidate, found: Found) -> Vote | None:
        value, span = found.value, found.span
        if sense := self.nodes.senses.get(name):
            own_value = sense.value(value) if span.closed else None
            if not own_value or not (own_span := span_of(own_value)):
                return None
            value, span = own_value, own_span
        elif candidate.sign in ("<", ">"):
            span = Span(-inf, span.last) if candidate.sign == "<" else Span(span.first, inf)
        weight = candidate.chance * found.probability
        return Vote(candidate, value, span, weight) if span != Span() else None

    def _elected(self, name: str) -> Found | None:
        """The narrowest days that are likely enough, with the votes for all days within them."""
        groups: dict[Span, list[Vote]] = defaultdict(list)
        for vote in self.votes[name]:
            groups[vote.span.whole_days()].append(vote)
        weights = {days: sum(vote.weight for vote in votes) for days, votes in groups.items()}
        top = max(groups, key=lambda days: (round(weights[days], 9), days.first - days.last))
        for days in sorted(groups, key=lambda days: (days.last - days.first, -weights[days])):
            if weights[days] < LEAST_SHARE * min(weights[top], 1) or not (
                days.within(top) or top.within(days)
            ):
                continue
            inside = [vote for vote in self.votes[name] if vote.span.within(days)]
            surest = max(self.found[vote.candidate.target].probability for vote in inside)
            if (probability := min(sum(vote.weight for vote in inside), surest)) >= self.threshold:
                votes = _by_strength(groups[days])
                value, span = votes[0].value, votes[0].span
                if sum(vote.weight for vote in inside if vote.span.within(span)) < self.threshold:
                    value, span = days.as_value(), days
                pinned = self._pinned.get(name)
                if pinned and (span == pinned.span or not span.within(pinned.span)):
                    return pinned
                return Found(value, span, probability, votes)
        return self._pinned.get(name)

    def _link(self, name: str) -> Candidate | None:
        found = self.found.get(name)
        if found and found.votes:
            chosen = found.votes[0].candidate
            return chosen._replace(chance=_chances(self.candidates[name])[_kind(chosen)])
        if not (chances := _chances(self.candidates[name])):
            return None
        kind = max(chances, key=chances.__getitem__)
        chosen = max((c for c in self.candidates[name] if _kind(c) == kind), key=lambda c: c.chance)
        heard = [vote for vote in self.votes.get(name, ()) if vote.candidate == chosen]
        # A value in reach that was not taken is too unlikely, or a pin has overruled it.
        refused = heard and not (found and found.span.meets(heard[0].span))
        if refused or chances[kind] < self.threshold:
            return None
        return chosen._replace(chance=chances[kind])


def _in_context(
    reading: Reading, firsts: Mapping[str, str], meanings: Mapping[str, Meaning]
) -> dict[str, Meaning]:
    """For each time that has an origin, its meaning under the likeliest pointers to and from it."""
    mentions: dict[str, Mention] = {time.id: time for time in reading.times}
    tellings: dict[str, list[Reading.Event]] = defaultdict(list)
    starting: dict[str | None, list[Reading.Event]] = defaultdict(list)
    for event in reading.events:
        mentions[event.id] = event
        tellings[firsts[event.id]].append(event)
        if event.when:
            starting[When.of(max(event.when, key=event.when.__getitem__)).start].append(event)
    adapted: dict[str, Meaning] = {}
    for time in reading.times:
        if time.origin and (meaning := meanings.get(time.id)):
            name = max(time.origin, key=time.origin.__getitem__)
            others = (event for event in tellings.get(firsts.get(name, ""), ()) if event.id != name)
            origin = [mentions[name], *others] if name in mentions else []
            adapted[time.id] = meaning.in_context(starting[time.id], origin)
    return adapted


def _kind(candidate: Candidate) -> tuple[str, str]:
    return candidate.target, candidate.sign.strip("~")


def _chances(candidates: Sequence[Candidate]) -> dict[tuple[str, str], float]:
    chances: dict[tuple[str, str], float] = defaultdict(float)
    for candidate in candidates:
        kind = _kind(candidate)
        chances[kind] = min(chances[kind] + candidate.chance, 1.0)
    return chances


def _by_strength(votes: Sequence[Vote]) -> list[Vote]:
    """First that of the likeliest target. Of two as likely, words go before the story."""
    totals: dict[str, float] = defaultdict(float)
    for vote in votes:
        totals[vote.candidate.target] += vote.weight
    return sorted(
        votes,
        key=lambda vote: (-totals[vote.candidate.target], -vote.weight, vote.candidate.sign == "~"),
    )
