"""From documents that have been read to their chronology. This step is quick, and reads nothing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from tempre.chronology.copies import originals
from tempre.chronology.grouping import MergePin, happenings
from tempre.chronology.placing import in_order
from tempre.chronology.reconciling import row_of
from tempre.chronology.result import Chronology
from tempre.chronology.rows import ListedDocument, Location, NotRead, Source
from tempre.chronology.tellings import ReadDocument, Telling


def merged(
    documents: Sequence[ReadDocument], unread: Iterable[NotRead] = (), pins: Sequence[MergePin] = ()
) -> Chronology:
    """One row for each happening. The order of the documents makes no difference."""
    return _assembled(documents, unread, lambda read, copied: happenings(read, copied, pins))


def regrouped(
    documents: Sequence[ReadDocument],
    unread: Iterable[NotRead],
    group_of: Callable[[Location], Hashable],
) -> Chronology:
    """As `merged`, where it is known already which tellings belong together."""

    def groups(read: Sequence[ReadDocument], _: Sequence[int]) -> list[list[int]]:
        members = defaultdict(list)
        for index, telling in enumerate(t for document in read for t in document.tellings):
            members[group_of(telling.source.location)].append(index)
        return [*members.values()]

    return _assembled(documents, unread, groups)


def _assembled(
    documents: Sequence[ReadDocument],
    unread: Iterable[NotRead],
    grouped: Callable[[Sequence[ReadDocument], Sequence[int]], list[list[int]]],
) -> Chronology:
    documents = sorted(documents, key=lambda document: document.name)
    tellings = [telling for document in documents for telling in document.tellings]
    copied = originals(tellings, {d.name: d.prediction.text for d in documents})
    groups = grouped(documents, copied)
    row_numbers = {
        (tellings[index].source.doc, tellings[index].source.event): number
        for number, group in enumerate(groups)
        for index in group
    }
    order = (
        (row_numbers[document.name, first], row_numbers[document.name, second])
        for document in documents
        for first, second in document.order
        if (document.name, first) in row_numbers and (document.name, second) in row_numbers
    )
    rows = [row_of(_sources(tellings, copied, group)) for group in groups]
    likely_days = {
        number: day
        for number, group in enumerate(groups)
        for index in group
        if (day := tellings[index].likely_day) is not None
    }
    return Chronology(
        rows=tuple(in_order(rows, order, likely_days)),
        documents=tuple(
            ListedDocument(
                name=d.name, date=d.prediction.date, date_source=d.prediction.document.date_source
            )
            for d in documents
        ),
        unread=tuple(unread),
        predictions={document.name: document.prediction for document in documents},
    )


def _sources(tellings: Sequence[Telling], copied: Sequence[int], group: list[int]) -> list[Source]:
    """Each with its copies. A copy that a split or a pin sets apart is a source of its own."""
    copies, inside = defaultdict(list), set(group)
    for index in group:
        apart = copied[index] not in inside or tellings[index].source.basis == "pinned"
        copies[index if apart else copied[index]].append(index)
    return [
        replace(tellings[first].source, copies=locations) if locations else tellings[first].source
        for first, indices in copies.items()
        for locations in [
            tuple(tellings[index].source.location for index in indices if index != first)
        ]
    ]
