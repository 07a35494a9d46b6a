"""What corrections do to a chronology's rows, beyond what they do within each document."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from tempre.chronology.days import has_date, meet, span_of
from tempre.chronology.grouping import MergePin
from tempre.chronology.rows import Location, Row, Source, Version
from tempre.chronology.tellings import ReadDocument
from tempre.output.statements import statement, who_and_what


class Link(NamedTuple):
    """A merge, a split or an order of two tellings. `place` is its place among the corrections."""

    place: int
    label: str
    source: Location
    target: Location


class Grouping:
    """The user's merges and splits, and then as much of the `rows` as those leave together.

    `pins` say the same to a merge. `faults` are by the place of a link that cannot hold.
    """

    def __init__(self, links: Iterable[Link], rows: Iterable[Row]) -> None:
        self.pins: list[MergePin] = []
        self.faults: dict[int, str] = {}
        self._joined, self._splits = DisjointSet(), list[MergePin]()
        for link in (link for link in links if link.label in ("MERGE", "SPLIT")):
            if not self._add(MergePin(link.source, link.target, link.label == "MERGE")):
                self.faults[link.place] = "Its rows are both merged and split. Remove one of those."
        for row in rows:
            copies = [(source.location, copy) for source in row.sources for copy in source.copies]
            for ends in (*copies, *combinations((source.location for source in row.sources), 2)):
                if self.group_of(ends[0]) != self.group_of(ends[1]):
                    self._add(MergePin(*ends))

    def group_of(self, location: Location) -> Hashable:
        self._joined.add(location)
        root: Location = self._joined[location]
        return root

    def _add(self, pin: MergePin) -> bool:
        groups = {*map(self.group_of, pin[:2])}
        if not pin.same and len(groups) == 1:
            return False
        if not pin.same:
            self._splits.append(pin)
        elif any({*map(self.group_of, split[:2])} == groups for split in self._splits):
            return False
        else:
            self._joined.merge(pin.first, pin.second)
        self.pins.append(pin)
        return True


def settled(
    rows: Sequence[Row], links: Sequence[Link], documents: Mapping[str, ReadDocument]
) -> tuple[list[Row], dict[int, str]]:
    """The rows in the user's words and order, and by their place the faults of links."""
    merges = [link for link in links if link.label == "MERGE"]
    # A row keeps its words when another is merged into it.
    kept = {link.target for link in merges} - {link.source for link in merges}
    listed, faults = [_worded(row, documents, kept) for row in rows], {}
    ids = {
        location: row.id
        for row in rows
        for s in row.sources
        for location in (s.location, *s.copies)
    }

    def places(link: Link) -> list[int]:
        order = [row.id for row in listed]
        return [order.index(ids[location]) for location in link[2:]]

    def holds(link: Link) -> bool:
        source, target = places(link)
        return source == target or (source < target) == (link.label == "BEFORE")

    moves = [link for link in links if link.label in ("BEFORE", "AFTER")]
    for link in (link for link in moves if not holds(link)):
        if fault := _move(listed, *places(link)):
            faults[link.place] = fault
    for link in (link for link in moves if link.place not in faults and not holds(link)):
        faults[link.place] = "Other moves put its rows the other way round. Remove one of them."
    for link in merges:
        pinned = [s for s in listed[places(link)[0]].sources if s.basis == "pinned"]
        for one, other in combinations(pinned, 2):
            if not meet(span_of(one), span_of(other)):
                faults[link.place] = (
                    f"You dated one row {one.when} and the other {other.when}. Change one date."
                )
    return listed, faults


def _worded(row: Row, documents: Mapping[str, ReadDocument], kept: Collection[Location]) -> Row:
    """The user's words stand, and else those of a `kept` source, whichever tells it best by now."""
    for source in row.sources:
        if source.event in (prediction := documents[source.doc].prediction).wordings:
            who, what = who_and_what(prediction, source.event)
            said = statement(prediction, source.event) or what
            return replace(_led_by(row, source), who=who, what=what, statement=said)
    leads = (s for s in row.sources if s.location in kept and s.status == row.status)
    return _led_by(row, lead) if (lead := next(leads, None)) else row


def _led_by(row: Row, lead: Source) -> Row:
    sources = (lead, *(source for source in row.sources if source is not lead))
    places = [*map(sources.index, row.sources)]

    def renumbered(side: Version) -> Version:
        return replace(side, sources=tuple(places[place] for place in side.sources))

    conflicts = tuple(replace(c, versions=(*map(renumbered, c.versions),)) for c in row.conflicts)
    worded = replace(row, who=lead.who, what=lead.what, statement=lead.statement)
    return replace(worded, sources=sources, conflicts=conflicts)


def _move(rows: list[Row], start: int, goal: int) -> str | None:
    """Moves a row past others, or gives the reason why their dates forbid it."""
    row, upward = rows[start], goal < start
    passed = rows[goal:start] if upward else rows[start + 1 : goal + 1]
    for other in filter(has_date, passed):
        first, second = (row, other) if upward else (other, row)
        if span_of(first)[0] <= span_of(second)[1]:
            continue
        if has_date(row):
            side = "before" if upward else "after"
            return f"{row.when} is not {side} {other.when}. Change one of the dates instead."
        # Its bounds were only guessed from an order that the user has now overruled.
        row = replace(row, earliest=None, latest=None, basis=row.basis if row.when else None)
    placed = rows[goal].placed
    del rows[start]
    rows.insert(goal, replace(row, placed=placed))
    return None
