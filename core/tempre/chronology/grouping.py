"""Sorting tellings into happenings, by their likeness and the user's merges and splits."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tempre.arrays import Floats, Ints
from tempre.chronology.circumstances import RULED_OUT
from tempre.chronology.lexicon import entry
from tempre.chronology.likeness import Likeness
from tempre.chronology.partition import APART, SAME, components, decoded, grouped, merging_problem
from tempre.chronology.rows import Location
from tempre.chronology.tellings import ReadDocument, Telling
from tempre.errors import TempreError

# Up to so many tellings that might be one happening are all compared with each other.
MOST_COMPARED = 60


class MergePin(NamedTuple):
    """The user's word that two mentions tell the `same` happening, or two different ones."""

    first: Location
    second: Location
    same: bool = True


def happenings(
    documents: Sequence[ReadDocument],
    originals: Sequence[int],
    pins: Sequence[MergePin] = (),
    weights: Mapping[str, float] | None = None,
) -> list[list[int]]:
    """Each happening's tellings, as indices into those of all the documents in turn.

    `originals` says which are copies of which.
    """
    tellings = [telling for document in documents for telling in document.tellings]
    if not tellings:
        return []
    merges, splits = _pinned_pairs(tellings, pins)
    units = _units(tellings, originals, merges, splits)
    count = int(units.max()) + 1
    scored = np.union1d(np.array(originals), splits)
    subjects = {document.name: document.subject for document in documents}
    likeness = Likeness([tellings[index] for index in scored], subjects, weights)
    unit_of = units[scored]
    pairs, odds = _best_of_each(unit_of[likeness.candidates], likeness.candidate_odds)
    tangles = _tangles(count, pairs, odds, units[merges])
    compared = _pairs_within(tangles[unit_of], likeness.candidates)
    labels = dict.fromkeys(map(tuple, np.sort(units[merges]).tolist()), SAME)
    for first, second in np.sort(units[splits]).tolist():
        if tangles[first] == tangles[second]:
            labels[first, second] = APART
    pinned = np.array([*labels], dtype=np.intp).reshape(-1, 2)
    pairs, odds = _best_of_each(
        np.r_[unit_of[compared], pinned],
        np.r_[likeness.odds(compared), np.full(len(pinned), RULED_OUT)],
    )
    held = {n: labels[a, b] for n, (a, b) in enumerate(pairs.tolist()) if (a, b) in labels}
    groups = components(count, pairs[decoded(merging_problem(count, pairs, odds, held)) == SAME])
    return list(_members(_with_objects(tellings, originals, groups[units], np.r_[merges, splits])))


def _with_objects(
    tellings: Sequence[Telling], originals: Sequence[int], groups: Ints, pinned: Ints
) -> Ints:
    """The groups (N,), where one that is only ever told inside another's words has joined that.

    "A leak" beside "reported a leak" would be a second row that says nothing more.
    """
    joined, spared = groups.copy(), set(groups[pinned.ravel()].tolist())
    for members in _members(groups):
        told = {originals[index] for index in members}
        hosts = {int(groups[index - 1]) if tellings[index].is_object else -1 for index in told}
        if len(hosts) == 1 and -1 not in hosts and groups[members[0]] not in spared:
            joined[members] = hosts.pop()
    return joined


def _members(numbers: Ints) -> Iterable[list[int]]:
    """The indices that have each number."""
    members = defaultdict(list)
    for index, number in enumerate(numbers.tolist()):
        members[number].append(index)
    return members.values()


def _pinned_pairs(tellings: Sequence[Telling], pins: Sequence[MergePin]) -> tuple[Ints, Ints]:
    """The merges (M, 2) and the splits (S, 2), which must be able to hold together."""
    places = {telling.source.location: index for index, telling in enumerate(tellings)}
    for doc, start, end in (spot for pin in pins for spot in pin[:2] if spot not in places):
        raise TempreError(f"{doc} has no event at {start} to {end}. Remove that merge or split.")
    pairs = np.array([[places[pin.first], places[pin.second]] for pin in pins], dtype=np.intp)
    pairs, same = pairs.reshape(-1, 2), np.array([pin.same for pin in pins], dtype=bool)
    joined = components(len(tellings), pairs[same])
    for pair in (pair for pair in pairs[~same] if joined[pair[0]] == joined[pair[1]]):
        one, other = (tellings[index].source for index in pair)
        raise TempreError(
            f'"{one.words}" in {one.doc} and "{other.words}" in {other.doc} are both merged and '
            "split. Remove one of those corrections."
        )
    return pairs[same], pairs[~same]


def _units(
    tellings: Sequence[Telling], originals: Sequence[int], merges: Ints, splits: Ints
) -> Ints:
    """A number for each telling, which it shares with its copies and its document's retellings.

    Such a link gives way to a split.
    """
    places = {(t.source.doc, t.source.event): index for index, t in enumerate(tellings)}
    links = [(index, original) for index, original in enumerate(originals) if index != original]
    # Where a mail's quotes are read differently, the mail itself counts.
    for index, telling in enumerate(tellings):
        first = places.get((telling.source.doc, telling.retells or ""))
        if first is not None and originals[index] == index and _credible(telling, tellings[first]):
            links.append((index, first))
    pairs = np.array(links, dtype=np.intp).reshape(-1, 2)
    joined = components(len(tellings), np.r_[pairs, merges])
    torn = np.isin(joined[pairs[:, 0]], [joined[a] for a, b in splits if joined[a] == joined[b]])
    kept = pairs[~torn]
    for link in pairs[torn]:
        ends = components(len(tellings), np.r_[kept, merges, [link]])[splits]
        kept = np.r_[kept, [link]] if (ends[:, 0] != ends[:, 1]).all() else kept
    return components(len(tellings), kept)


def _credible(retelling: Telling, first: Telling) -> bool:
    """A reader's slip would hide a fact. So two whole statements need some word in common."""
    if not (retelling.source.who and first.source.who):
        return True
    ours, theirs = ({*t.wording.head, *t.wording.core} for t in (retelling, first))
    near = {other for word in retelling.wording.head for other in entry(word).near}
    return bool(ours & theirs or near & first.wording.head.keys())


def _best_of_each(pairs: Ints, odds: Floats) -> tuple[Ints, Floats]:
    """Each pair (P, 2) of two units once, the lower first, with the best of its odds (P,)."""
    pairs = np.sort(pairs, axis=1).astype(np.int64)
    order = np.argsort(-odds, kind="stable")
    order = order[pairs[order, 0] != pairs[order, 1]]
    _, firsts = np.unique((pairs[order, 0] << 32) + pairs[order, 1], return_index=True)
    return pairs[order[firsts]], odds[order[firsts]]


def _tangles(count: int, pairs: Ints, odds: Floats, merges: Ints) -> Ints:
    """A number (count,) for each unit, which those share that likely pairs join. No best answer
    merges across two tangles. A large one is first cut up greedily."""
    likely = odds > 0
    tangles = components(count, pairs[likely])
    first, second = tangles[pairs].T
    large = (first == second) & (np.bincount(tangles)[first] > MOST_COMPARED)
    if large.any():
        ends = grouped(count, pairs[large], odds[large])[pairs]
        likely &= ~large | (ends[:, 0] == ends[:, 1])
    return components(count, np.r_[pairs[likely], merges])


def _pairs_within(tangles: Ints, candidates: Ints) -> Ints:
    """Every pair (P, 2) inside a tangle, or in a large one the candidates and an even sample.

    Otherwise a chain of likely pairs could join two tellings that have nothing in common.
    """
    first, second = tangles[candidates].T
    found = [candidates[(first == second) & (np.bincount(tangles)[first] > MOST_COMPARED)]]
    small: list[tuple[int, int]] = []
    for nodes in _members(tangles):
        if len(nodes) <= MOST_COMPARED:
            small += combinations(nodes, 2)
            continue
        for step in np.linspace(1, len(nodes) // 2, MOST_COMPARED // 2, dtype=int):
            found.append(np.stack([nodes, np.roll(nodes, step)], axis=1))
    return np.concatenate([*found, np.array(small, dtype=np.intp).reshape(-1, 2)])
