"""The seven measures of a timeline against a gold reading."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tempre.data.gold import DayRange, closed_order, likely_pairs, pairs_in, pointed_days
from tempre.text.readings import Reading

# Each measure, as the count that it is the share of and that of the whole.
MEASURES = {
    "event_recall": ("found", "events"),
    "event_precision": ("found", "rows"),
    "order": ("in_order", "pairs"),
    "order_of_found": ("in_order", "found_pairs"),
    "date_precision": ("right", "shown"),
    "date_recall": ("recalled", "stated"),
    "false_ranges": ("excluding", "bounded"),
}
SIZES = ("documents", "events", "pairs", "stated", "shown")
ALL = "all"
# A wider range is a bound, and no date.
MOST_DAYS_OF_A_DATE = 367
# A date that is so many times narrower than what can be known is a guess.
MOST_NARROWING = 7


class ListedRow(NamedTuple):
    """An event of a timeline: its offsets, and its first and last day as `YYYY-MM-DD`."""

    id: str
    start: int
    end: int
    earliest: str | None = None
    latest: str | None = None

    @property
    def days(self) -> DayRange:
        given = zip((self.earliest, self.latest), DayRange(), strict=True)
        return DayRange(
            *(int(np.datetime64(day).astype(int)) if day else far for day, far in given)
        )


def reading_counts(gold: Reading, date: str | None, rows: Sequence[ListedRow]) -> Counter[str]:
    """What the measures count in one document. `rows` are in the order in which they are listed."""
    pointed, stated = pointed_days(gold, date)
    pairs = pairs_in(closed_order(pointed, likely_pairs(gold)), [*pointed])
    true_days = _narrowed(pointed, pairs)
    places = _places(gold, rows)
    in_order = [places[a] < places[b] for a, b in pairs if a in places and b in places]
    counts = Counter(documents=1, rows=len(rows), events=len(pointed), found=len(places))
    counts.update(pairs=len(pairs), found_pairs=len(in_order), in_order=sum(in_order))
    counts["stated"] = len(stated)
    for happening, place in places.items():
        listed, truth = rows[place].days, true_days[happening]
        meets = listed.first <= truth.last and truth.first <= listed.last
        counts["bounded"] += listed != DayRange()
        counts["excluding"] += not meets
        if listed.length <= MOST_DAYS_OF_A_DATE:
            counts["shown"] += 1
            if meets and truth.length <= MOST_NARROWING * listed.length:
                counts["right"] += 1
                counts["recalled"] += (
                    happening in stated and listed.length <= stated[happening].length
                )
    return counts


def reading_measures(
    counted: Iterable[tuple[str | None, Mapping[str, int]]], digits: int = 1
) -> dict[str, dict[str, float | None]]:
    """From each document's genre and `reading_counts`: for `all` and each genre, the measures as
    percentages, which are None where nothing was counted, and the `SIZES` behind them."""
    totals: dict[str, Counter[str]] = defaultdict(Counter, {ALL: Counter()})
    for genre, counts in counted:
        for group in {ALL, genre or ALL}:
            totals[group].update(counts)

    def figures(total: Counter[str]) -> dict[str, float | None]:
        shares = {
            name: round(100 * total[part] / total[whole], digits) if total[whole] else None
            for name, (part, whole) in MEASURES.items()
        }
        return {**shares, **{size: total[size] for size in SIZES}}

    return {group: figures(totals[group]) for group in [ALL, *sorted(totals.keys() - {ALL})]}


def _narrowed(
    pointed: Mapping[str, DayRange], pairs: Iterable[tuple[str, str]]
) -> dict[str, DayRange]:
    """Nothing starts after what follows it has to, nor before what precedes it can."""
    days = dict(pointed)
    for earlier, later in pairs:
        days[earlier] = days[earlier]._replace(last=min(days[earlier].last, pointed[later].last))
        days[later] = days[later]._replace(first=max(days[later].first, pointed[earlier].first))
    return days


def _places(gold: Reading, rows: Sequence[ListedRow]) -> dict[str, int]:
    """For each happening that is found, the place of the row that the text has first.

    A row stands for one telling within whose `what` it lies: that of its own word if it is free,
    or else the nearest.
    """
    firsts = gold.first_tellings()
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(firsts.values()))}
    tellings = sorted(gold.events, key=lambda event: ranks[firsts[event.id]])
    candidates = []
    for number, telling in enumerate(tellings):
        start, end = telling.what or (telling.start, telling.end)
        for place, row in enumerate(rows):
            if row.start < end and start < row.end:
                other_word = row.end <= telling.start or telling.end <= row.start
                distance = abs(row.start - telling.start)
                candidates.append((other_word, distance, number, row.id, place))
    telling_at: dict[int, int] = {}
    for *_, number, _, place in sorted(candidates):
        if place not in telling_at and number not in telling_at.values():
            telling_at[place] = number
    from_last = sorted(telling_at, key=lambda place: (rows[place].start, place), reverse=True)
    return {firsts[tellings[telling_at[place]].id]: place for place in from_last}
