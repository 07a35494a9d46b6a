"""A labelled text as the heads' right answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

import tempre
from tempre_plugins.readers.tuned import shapes
from tempre_plugins.readers.tuned.nodes import Nodes
from tempre_plugins.readers.tuned.pointers import DAY_OF_WRITING, likeliest, parts_of
from tempre_plugins.readers.tuned.shapes import REACH, LinkScores
from tempre_plugins.readers.tuned.spans import with_tagged
from tempre_plugins.readers.tuned.words import Ints, Words

Answers = NDArray[np.bool_]
HEADS = frozenset({"event", "time", "stretches", *LinkScores._fields})


@dataclass(frozen=True)
class Lesson:
    """Answers mark the right columns of a row of scores. A row with none teaches nothing.

    `heads` are those that it teaches. Events marked by other guidelines teach their order alone.
    `unordered` has the pairs whose order the text does not tell, if not all that the reading lacks.
    """

    document: tempre.Document
    reading: tempre.Reading
    heads: frozenset[str] = HEADS
    unordered: frozenset[frozenset[str]] | None = None

    @classmethod
    def of_pairs(cls, document: tempre.Document, with_vague: bool = False) -> "Lesson":
        """From a corpus's start-point pairs between events, with all that follows from them.

        Corpora differ on when a text tells no order, so only `with_vague` is that learnt too.
        """
        numbers = {event.id: number for number, event in enumerate(document.events)}
        before = np.zeros((len(numbers),) * 2, dtype=bool)
        for pair in document.pairs_of():
            if pair.label in ("BEFORE", "AFTER") and {pair.source, pair.target} <= numbers.keys():
                first, second = (pair.source, pair.target)[:: 1 if pair.label == "BEFORE" else -1]
                before[numbers[first], numbers[second]] = True
        for middle in range(len(numbers)):
            before |= before[:, middle, None] & before[middle]
        names = list(numbers)
        order = {(names[a], names[b]): 1.0 for a, b in np.argwhere(before & ~before.T).tolist()}
        unordered = frozenset(
            frozenset((pair.source, pair.target))
            for pair in document.pairs_of()
            if with_vague and pair.label in ("VAGUE", "SIMULTANEOUS")
        )
        paired = {name for pairs in (order, unordered) for pair in pairs for name in pair}
        events = [
            tempre.Reading.Event(event.id, event.start, event.end)
            for event in document.events
            if event.id in paired
        ]
        heads = frozenset({"follows", "told"} if with_vague else {"follows"})
        return cls(document, tempre.Reading(events, (), order), heads, unordered)

    @cached_property
    def words(self) -> Words:
        return Words.of(self.document)

    @cached_property
    def events(self) -> dict[int, tempre.Reading.Event]:
        """By their first word, in text order."""
        events = sorted(self.reading.events, key=lambda event: event.start)
        firsts = self.words.within([(event.start, event.end) for event in events])[:, 0]
        return dict(zip(firsts.tolist(), events, strict=True))

    @cached_property
    def times(self) -> dict[tuple[int, int], tempre.Reading.Time]:
        spans = self.words.within([(time.start, time.end) for time in self.reading.times])
        return {
            (a, b): time for (a, b), time in zip(spans.tolist(), self.reading.times, strict=True)
        }

    @cached_property
    def time_spans(self) -> Ints:
        """(T, 2). The tagger's other dates are candidates too, as they are in reading."""
        return with_tagged(list(self.times), self.document, self.words)

    @cached_property
    def time_tags(self) -> Ints:
        tags = np.full(len(self.words), shapes.OUTSIDE)
        for first, last in self.times:
            tags[first : last + 1], tags[first] = shapes.LATER, shapes.FIRST
        return tags

    @cached_property
    def stretches(self) -> Answers:
        """(E, 4, 2 * REACH + 2)"""
        answers = np.zeros((len(self.events), 4, 2 * REACH + 2), dtype=bool)
        for row, (word, event) in enumerate(self.events.items()):
            for head, span in ((shapes.WHAT_FIRST, event.what), (shapes.WHO_FIRST, event.who)):
                if span:
                    first, last = self.words.within(span)[0] - word
                    around = first <= 0 <= last
                    if max(-first, last) <= REACH and around == (head == shapes.WHAT_FIRST):
                        answers[row, [head, head + 1], [first + REACH, last + REACH]] = True
            answers[row, shapes.WHO_FIRST :, -1] = event.what is not None and event.who is None
        return answers

    def nodes(self, event_words: Iterable[int]) -> Nodes:
        events = np.array(sorted(event_words), dtype=np.int64)
        return Nodes.of(self.words, np.stack([events, events], axis=1), self.time_spans)

    def answers(self, nodes: Nodes) -> LinkScores[Answers]:
        """A yes-or-no head has two columns, for no and yes. False events get no answers."""
        count, chain_of = nodes.event_count, self._chains
        events = [self.events.get(word) for word in nodes.spans[:count, 0].tolist()]
        times = [self.times.get((first, last)) for first, last in nodes.spans[count:].tolist()]
        names = [chain_of[event.id] if event else "" for event in events]
        names += [time.id if time else "" for time in times]
        # The last is the empty name, which NO_CANDIDATE indexes.
        named = np.array([*names, DAY_OF_WRITING, ""])
        real = np.array([event is not None for event in events], dtype=bool)

        pointers = [parts_of(likeliest(event.when) if event else None) for event in events]
        starts = _pointing(named[nodes.when.nodes], [pointer.start for pointer in pointers])
        signs = np.array([pointer.sign for pointer in pointers])[:, None] == shapes.SIGNS
        when = (starts[:, :-1, None] & signs[:, None]).reshape(count, -1)
        origins = [likeliest(time.origin) if time else None for time in times]
        origin = _pointing(named[nodes.origin.nodes], [chain_of.get(o or "", o) for o in origins])
        origin &= np.array([time is not None for time in times], dtype=bool)[:, None]

        earlier = named[nodes.earlier.nodes]
        both = (earlier != "") & real[:, None]
        same = both & (earlier == named[:count, None])
        follows = np.zeros((*earlier.shape, 2), dtype=bool)
        order, known = self.reading.order, both & ~same
        for row, column in np.argwhere(both & ~same).tolist():
            here, there = names[row], names[nodes.earlier.nodes[row, column]]
            follows[row, column] = (
                order.get((here, there), 0) > 0.5,
                order.get((there, here), 0) > 0.5,
            )
            known[row, column] = self.unordered is None or {here, there} in self.unordered
        told = follows.any(axis=2)
        aside = np.array([bool(event and event.retells) for event in events], dtype=bool)
        statuses = np.array([event.status if event else "" for event in events])
        return LinkScores(
            when=np.column_stack([when, starts[:, -1]]) & real[:, None],
            until=_pointing(named[nodes.when.nodes], [p.until for p in pointers]) & real[:, None],
            origin=origin,
            same=np.column_stack([same, real & ~same.any(axis=1)]),
            aside=np.column_stack([real & ~aside, aside]),
            follows=follows,
            told=np.dstack([known & ~told, told]),
            status=(statuses[:, None] == shapes.STATUSES) & ~aside[:, None],
        )

    @cached_property
    def _chains(self) -> dict[str, str]:
        return self.reading.first_tellings()


def _pointing(candidates: NDArray[np.str_], targets: Sequence[str | None]) -> Answers:
    """(A, K + 1): the candidates (A, K) with each row's target as their name, or else none."""
    wanted = np.array([target or "" for target in targets], dtype=str)[:, None]
    return np.column_stack([(candidates == wanted) & (wanted != ""), wanted == ""])
