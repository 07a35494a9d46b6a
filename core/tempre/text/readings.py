"""A reading: what happened in a text, what each date rests on, and in what order."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from tempre.errors import TempreError

Span: TypeAlias = tuple[int, int]

# The name by which a pointer knows the day of writing.
DAY_OF_WRITING = "date"
STATUSES = ("happened", "plan", "not")
# A time's key for the value that tempre counted for it, by which an edited value is told apart.
WORKED_OUT = "worked_out"

_WHEN = re.compile(r"(?P<sign>[~<>]?)(?P<start>[^~<>]*?)(?:\.\.(?P<until>[^~<>]+))?", re.DOTALL)


class When(NamedTuple):
    """An event's pointer, taken apart: `~t1..t2` has the sign `~`, the start t1 and until t2."""

    sign: str
    start: str | None
    until: str | None

    @classmethod
    def of(cls, pointer: str) -> "When":
        found = _WHEN.fullmatch(pointer)
        if not found or not (found["start"] or (found["until"] and not found["sign"])):
            raise TempreError(f"{pointer!r} is none of t1, ~t1, <t1, >t1, t1..t2 and ..t2")
        return cls(found["sign"], found["start"] or None, found["until"])


@dataclass(frozen=True)
class Reading:
    """What a reader makes of one text. All guessing is in here, and all that follows is exact.

    A pointer maps each candidate to its probability. What is left of 1 is that of no candidate.
    `order[a, b]` is the probability that event a starts before event b. What is left of 1 beside
    `order[b, a]` is that the text does not tell. `notices` are shown to the user.
    """

    @dataclass(frozen=True)
    class Event:
        """`text[start:end]` names it, and `who` and `what` are (start, end) too.

        `when` points to the time in which it starts: `t1`; `~t1` if only the story says so; `<t1`
        or `>t1` for by and after; `t1..t2` or `..t2` with its end. `date` is the day of writing.
        `retells` is the id of the event that it tells again. `probability` is that of its being
        an event at all.
        """

        id: str
        start: int
        end: int
        who: Span | None = None
        what: Span | None = None
        when: Mapping[str, float] = field(default_factory=dict, hash=False)
        status: Literal["happened", "plan", "not"] = "happened"
        retells: str | None = None
        probability: float = 1.0

    @dataclass(frozen=True)
    class Time:
        """`origin` points to what it is counted from: a time, an event, or `date`.

        `offset`, such as `-P2W`, and `value`, in TIMEX3 or as a range like `1990/1994`, are best
        left out. The tagger then works them out from the words.
        """

        id: str
        start: int
        end: int
        origin: Mapping[str, float] = field(default_factory=dict, hash=False)
        offset: str | None = None
        value: str | None = None

    events: Sequence[Event] = ()
    times: Sequence[Time] = ()
    order: Mapping[tuple[str, str], float] = field(default_factory=dict, hash=False, repr=False)
    notices: Sequence[str] = ()

    def first_tellings(self) -> dict[str, str]:
        """For each event's id, that of the event which stands for it: itself, unless it retells."""
        retold = {event.id: event.retells for event in self.events}
        firsts: dict[str, str] = {}
        for name in retold:
            path = [name]
            while path[-1] not in firsts and (onward := retold[path[-1]]) and onward not in path:
                path.append(onward)
            firsts |= dict.fromkeys(path, firsts.get(path[-1], path[-1]))
        return firsts


def faults_in(reading: Reading, text: str) -> Iterator[str]:
    """Each way in which the reading does not fit the text, or itself."""
    events, times = ({node.id for node in nodes} for nodes in (reading.events, reading.times))
    seen = {DAY_OF_WRITING}
    nodes: list[Reading.Event | Reading.Time] = [*reading.events, *reading.times]
    for node in nodes:
        if node.id in seen:
            yield f"the id {node.id} is taken"
        seen.add(node.id)
        spans = [(node.start, node.end)]
        spans += filter(None, (node.who, node.what)) if isinstance(node, Reading.Event) else ()
        for start, end in spans:
            if not 0 <= start < end <= len(text) or text[start:end].isspace():
                yield f"{node.id} spans {start} to {end}, which is no word of the text"
        pointer = node.when if isinstance(node, Reading.Event) else node.origin
        if any(not chance >= 0 for chance in pointer.values()) or sum(pointer.values()) > 1.001:
            yield f"the probabilities of {node.id} are negative, or add up to more than 1"
    for event in reading.events:
        if event.status not in STATUSES:
            yield f"{event.id} has the status {event.status!r}, not one of {', '.join(STATUSES)}"
        if event.retells and (event.retells not in events or event.retells == event.id):
            yield f"{event.id} retells {event.retells}, which is no other event"
        for candidate in event.when:
            try:
                named = {*When.of(candidate)[1:]} - {None, DAY_OF_WRITING} - times
            except TempreError as error:
                yield f"{event.id} has a faulty when: {error}"
            else:
                yield from (f"{event.id} points to {name}, which is no time" for name in named)
    for time in reading.times:
        for name in time.origin:
            if name not in seen or name == time.id:
                yield f"{time.id} is counted from {name}, which is no other time or event"
    for (first, second), chance in reading.order.items():
        if first == second or first not in events or second not in events:
            yield f"the order names {first} and {second}, which are not two events"
        elif not chance >= 0 or chance + reading.order.get((second, first), 0) > 1.001:
            yield f"the order of {first} and {second} has no probabilities that add up to 1 or less"
