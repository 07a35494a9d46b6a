"""The rows of a timeline as people read them, which the list and a notebook's table share."""

from collections import defaultdict
from typing import NamedTuple

from tempre.output.date_words import value_words
from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.output.reasons import basis_words, date_words
from tempre.output.statements import statement, words_of
from tempre.output.wording import printable, remarks

STATUS_WORDS = {"happened": "", "plan": "planned", "not": "did not happen"}


class Row(NamedTuple):
    """`number` is its place, from 1, which is `open` if the order allows it others, and None if
    the event is not placed. `basis` is empty without a date, and `source` may then be a bound."""

    id: str
    number: int | None
    open: bool
    date: str
    basis: str
    statement: str
    status: str
    source: str
    notes: tuple[str, ...]


def has_statements(prediction: LabelledText) -> bool:
    return any(event.what for event in prediction.reading.events)


def rows_of(prediction: LabelledText) -> list[Row]:
    """The placed events, and then the others. A retelling that is not placed has no row."""
    places, lookup = prediction.ordering.places, lookup_of(prediction)
    numbers = {name: number for number, name in enumerate(places, start=1)}
    unplaced, retellings = [], defaultdict(list)
    for event in (event for event in prediction.events if event.id not in places):
        if (first := lookup.first_tellings[event.id]) == event.id:
            unplaced.append(event.id)
        else:
            retellings[first].append(words_of(prediction, event.id))
    rows, moved = [], set(prediction.moved)
    for name in (*places, *unplaced):
        number, first = numbers.get(name), lookup.first_tellings[name]
        word, date = words_of(prediction, name), date_words(prediction, name)
        others = {told.casefold(): f'"{told}"' for told in retellings[name]}
        others.pop(word.casefold(), None)
        notes = [f"also told as {', '.join(others.values())}"] * bool(others)
        notes += [f"retells {numbers[first]}"] if first != name and first in numbers else []
        rows.append(
            Row(
                name,
                number,
                open=name in places and places[name] != (number, number),
                date=date,
                basis=(lookup.basis_of(name) or "") if date else "",
                statement=statement(prediction, name) or word,
                status=STATUS_WORDS[lookup.events[name].status],
                source=basis_words(prediction, name) if date else _bounds(prediction, name),
                notes=(*notes, *["moved"] * (name in moved)),
            )
        )
    return rows


def _bounds(prediction: LabelledText, event_id: str) -> str:
    """A bound on one side says no more than the row's place does."""
    date = lookup_of(prediction).date_of(event_id)
    return (
        f"by the order, {basis_words(prediction, event_id)}"
        if date.earliest and date.latest
        else ""
    )


def heading(prediction: LabelledText, rows: list[Row]) -> str:
    written = f", written {value_words(prediction.date)}" * bool(prediction.date)
    if source := prediction.document.date_source:
        written += f" (from {source})"
    dated = sum(bool(row.date) for row in rows)
    counts = f"{len(rows)} event{'s' * (len(rows) != 1)}, {dated} dated"
    return printable(f"{prediction.id}{written}: {counts}{remarks(prediction)}")
