"""A record for each event."""

from collections.abc import Iterator
from typing import Any

from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.output.reasons import basis_words, clash_quotes, date_words
from tempre.output.rows import has_statements
from tempre.output.statements import quote_span, statement, who_and_what
from tempre.text.inline_marks import without_marks

SENTENCE_REACH = 1_000
COLUMNS = (
    *("doc", "position", "first_place", "last_place", "id", "text", "start", "end", "sentence"),
    *("date", "earliest", "latest", "confidence", "tense", "polarity", "hypothetical"),
    *("statement", "who", "what", "status", "retells"),
    *("day", "until", "date_words", "basis", "basis_words", "clash"),
)


def event_records(prediction: LabelledText) -> list[dict[str, Any]]:
    document, places = prediction.document, prediction.ordering.places
    positions = {name: position for position, name in enumerate(places, start=1)}
    sentences = dict(_sentences(prediction))
    clashes = {name: quotes for names, quotes in clash_quotes(prediction) for name in names}
    records = []
    for name in dict.fromkeys([*places, *(event.id for event in document.events)]):
        event = document.event(name)
        belief, told = prediction.confidence.get(name), lookup_of(prediction).events[name]
        date = lookup_of(prediction).date_of(name)
        lies_in = date.value or (date.latest and not any(date.bounded_by))
        values = (
            *(document.id, positions.get(name), *places.get(name, (None, None))),
            *(
                name,
                document.event_text(name),
                event.start,
                event.end,
                " ".join(sentences[name].split()),
            ),
            *(date.value, date.earliest, date.latest),
            None if belief is None else round(belief, 4),
            *(event.attributes.get(key) for key in ("tense", "polarity")),
            event.attributes.get("hypothetical") == "true",
            statement(prediction, name),
            *(words or None for words in who_and_what(prediction, name)),
            *(told.status, told.retells),
            *(
                _loadable(date.earliest) if lies_in and date.basis != "between" else None,
                date.until,
            ),
            *(date_words(prediction, name) or None, date.basis),
            basis_words(prediction, name) or None,
            " | ".join(clashes.get(name, ())) or None,
        )
        records.append(dict(zip(COLUMNS, values, strict=True)))
    return records


def _sentences(prediction: LabelledText) -> Iterator[tuple[str, str]]:
    """A reader has needed no tokens, and loading the tokenizer takes seconds."""
    read = without_marks(prediction.document)
    by_stops = has_statements(prediction) and read.sentence_starts is None
    for event in read.events:
        if by_stops:
            start, end = quote_span(read.text, event.start, event.end, SENTENCE_REACH)
        else:
            sentence = read.sentences[read.sentence_of(event.id)]
            start, end = read.tokens[sentence[0]].start, read.tokens[sentence[-1]].end
        yield event.id, read.text[start:end]


def _loadable(day: str | None) -> str | None:
    """One day before the year 1 would make a data frame take its whole column for text."""
    return day if day and day >= "0001" else None
