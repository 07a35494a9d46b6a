"""What the page shows of a text, as plain data. A chronology's view has the same shape."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from tempre.data.formats.pins import pin_row
from tempre.output.date_words import value_words
from tempre.output.formats.html.relations import relations_data
from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.output.ordering import drawable
from tempre.output.reasons import basis_words, clash_words, date_words, shown_days
from tempre.output.rows import Row, rows_of
from tempre.output.statements import quote_span, statement, who_and_what, words_of
from tempre.output.wording import printable
from tempre.text.documents import in_text
from tempre.text.parts import page_at
from tempre.text.pins import PlacedPin

# Below these probabilities, a row is offered for checking.
SURE_DATE, SURE_EVENT = 0.8, 0.7


def text_view(prediction: LabelledText) -> dict[str, Any]:
    rows, tellings = rows_of(prediction), defaultdict(list)
    listed = {row.id for row in rows}
    for name, first in lookup_of(prediction).first_tellings.items():
        if name not in listed:
            tellings[first].append(name)
    corrections = (replace(pin, doc=prediction.id) for pin in prediction.corrections)
    return {
        "title": printable(prediction.id),
        "about": written_words(prediction),
        "docs": [document_data(prediction.id, prediction, drawable(prediction))],
        "rows": [_row(prediction, row, tellings[row.id]) for row in rows],
        "unread": [],
        "corrections": correction_rows(corrections),
    }


def _row(prediction: LabelledText, row: Row, retellings: list[str]) -> dict[str, Any]:
    sources = [source_data(prediction, name, 0) for name in (row.id, *retellings)]
    date = lookup_of(prediction).date_of(row.id)
    return {
        **{key: sources[0][key] for key in ("who", "says", "when", "basis", "status")},
        **{key: sources[0][key] for key in ("earliest", "latest")},
        "until": date.until,
        "why": row.source,
        "placed": row.number is not None,
        "sources": sources,
        "conflicts": [],
        "unsure": sources[0]["unsure"],
    }


def source_data(prediction: LabelledText, event_id: str, doc: int) -> dict[str, Any]:
    """`doc` is its document's place in the view. `rests` has the spans behind its date."""
    lookup, when = lookup_of(prediction), date_words(prediction, event_id)
    (start, end), date = lookup.spans[event_id], lookup.date_of(event_id)
    basis = lookup.basis_of(event_id) if when else None
    chain = [*lookup.chain_of(event_id), (date.when or "").partition("..")[2]] if when else []
    rests = (lookup.spans.get(name) for name in chain if name != event_id and basis != "pinned")
    return {
        "doc": doc,
        "start": start,
        "end": end,
        "quote": quote_span(prediction.text, start, end),
        "page": page_at(prediction.document.parts, start),
        "who": who_and_what(prediction, event_id)[0],
        "says": statement(prediction, event_id) or words_of(prediction, event_id),
        "when": when,
        **dict(zip(("earliest", "latest"), shown_days(date), strict=True)),
        "basis": basis,
        "why": basis_words(prediction, event_id),
        "rests": [span for span in rests if span and span[1]],
        "status": lookup.events[event_id].status,
        "unsure": [*_doubts(prediction, event_id, dated=basis not in (None, "pinned"))],
    }


def _doubts(prediction: LabelledText, event_id: str, dated: bool) -> Iterator[str]:
    lookup = lookup_of(prediction)
    of_date, of_event = lookup.date_of(event_id).probability, lookup.events[event_id].probability
    if dated and of_date is not None and of_date < SURE_DATE:
        yield f"Its date has a probability of {of_date:.0%}."
    if of_event < SURE_EVENT:
        yield f"That it is an event has a probability of {of_event:.0%}."
    if prediction.document.event(event_id).attributes.get("hypothetical") == "true":
        yield "The text may only suppose it."


def document_data(name: str, prediction: LabelledText, with_relations: bool) -> dict[str, Any]:
    """Each of the `clashes` has the starts of the events that it is about."""
    lookup, clashes = lookup_of(prediction), []
    for names in prediction.dates.clashes:
        [words] = clash_words(replace(prediction, dates=replace(prediction.dates, clashes=[names])))
        about = [e.start for e in prediction.events if {e.id, *lookup.chain_of(e.id)} & {*names}]
        clashes.append({"words": words, "starts": about})
    return {
        "name": name,
        "about": written_words(prediction),
        "text": prediction.text,
        "marks": lookup.has_marks,
        "times": [
            (time.start, time.end, value_words(time.attributes.get("value")) or "unresolved")
            for time in prediction.document.times
            if in_text(time)
        ],
        "clashes": [*{clash["words"]: clash for clash in clashes}.values()],
        "relations": relations_data(prediction) if with_relations else None,
    }


def written_words(prediction: LabelledText) -> str:
    source = prediction.document.date_source
    written = f"written {value_words(prediction.date)}" if prediction.date else ""
    return f"{written} (from {source})" if written and source else written


def correction_rows(corrections: Iterable[PlacedPin]) -> list[dict[str, Any]]:
    return [pin_row(pin) | {"place": pin.place, "fault": pin.fault} for pin in corrections]
