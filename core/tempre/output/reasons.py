"""Each event's date for people, with the words that it rests on, and what cannot be true."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tempre.errors import TempreError, some_of
from tempre.output.date_words import days_words, offset_words, relative_words, value_words
from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.output.statements import quote_span, statement, words_at, words_of
from tempre.output.wording import printable
from tempre.temporal.calendar.dates import EventDate
from tempre.text.readings import DAY_OF_WRITING, When

WRITING = "the day of writing"


@dataclass(frozen=True)
class Reason:
    """Why an event has its date: its `basis`, or None, and the `chain` of the ids of the times and
    events that it rests on, from its own time to the anchor. `str` gives it all in words."""

    basis: str | None
    chain: Sequence[str]
    words: str

    def __str__(self) -> str:
        return self.words


def date_words(prediction: LabelledText, event_id: str) -> str:
    """Its date. That is empty where the order alone bounds it, since a bound is no date."""
    lookup = lookup_of(prediction)
    date, basis = lookup.date_of(event_id), lookup.basis_of(event_id)
    if basis in (None, "between"):
        return ""
    when = When.of(date.when) if date.when else When("", None, None)
    side = value_words(lookup.time_value(when.start).value) if when.sign in ("<", ">") else ""
    end = value_words(lookup.time_value(when.until).value) if date.until else ""
    start = value_words(date.value)
    if not start and side and basis != "pinned":
        start = f"by {side}" if when.sign == "<" else f"{side} or later"
    elif (
        not start and date.relative and not (date.earliest and date.latest and date.basis == basis)
    ):
        anchor, offset = date.relative
        start = relative_words(words_of(prediction, anchor), offset)
    elif not start and (when.start or not end):
        start = days_words(*shown_days(date))
    return printable(f"{start} until {end}" if end else start)


def shown_days(date: EventDate) -> tuple[str | None, str | None]:
    """A range that the user has left open stays open, although the order bounds it."""
    days = date.earliest, date.latest
    first, last = (None if by else day for day, by in zip(days, date.bounded_by, strict=True))
    is_open = date.basis == "pinned" and not date.value and (first or last)
    return (first, last) if is_open else days


def basis_words(prediction: LabelledText, event_id: str) -> str:
    """What its date rests on, in short. Of a bound, it is that bound."""
    lookup = lookup_of(prediction)
    date, basis = lookup.date_of(event_id), lookup.basis_of(event_id)
    if basis == "between":
        return _bound_words(date)
    if basis in (None, "pinned"):
        return ""
    sign, start, until = When.of(date.when) if date.when else ("", None, None)
    if date.chain and date.chain[0] not in (start, until):
        times = [name for name in date.chain if name not in lookup.events]
        return f"back through {_quoted(prediction, times[0])}" if times else ""
    words = " to ".join(_quoted(prediction, name) for name in (start, until) if name)
    if sign == "~":
        return f"from {words}"
    origin = lookup.time_value(start or until).origin
    return f"{words}, from {_quoted(prediction, origin)}" if origin else words


def _bound_words(date: EventDate) -> str:
    if date.earliest and date.latest and date.earliest != date.latest:
        return f"within {days_words(date.earliest, date.latest)}"
    if date.earliest and date.latest:
        return f"between events of {value_words(date.earliest)}"
    if date.earliest:
        return f"not before {value_words(date.earliest)}"
    return f"not after {value_words(date.latest)}" if date.latest else ""


def _quoted(prediction: LabelledText, name: str) -> str:
    if words := words_of(prediction, name):
        return f'"{words}"'
    if lookup_of(prediction).pointer_name(name) == DAY_OF_WRITING:
        return WRITING
    counted = (
        name in lookup_of(prediction).spans and "of" in prediction.document.event(name).attributes
    )
    return "a day that rules count" if counted else "a pinned date"


def reason(prediction: LabelledText, event_id: str) -> Reason:
    lookup = lookup_of(prediction)
    if event_id not in lookup.events:
        raise TempreError(f"{event_id!r} is no event here. Give an id: {some_of(lookup.events)}.")
    date, basis = lookup.date_of(event_id), lookup.basis_of(event_id)
    shown, chain = date_words(prediction, event_id), lookup.chain_of(event_id)
    subject = statement(prediction, event_id) or words_of(prediction, event_id)
    verdict = f"{shown}, {basis}" if shown else "no date"
    if shown and date.probability is not None and date.probability < 0.995:
        verdict += f" ({date.probability:.0%})"
    lines = [f"{subject} ({printable(event_id)}): {verdict}"]
    if (first := lookup.first_tellings[event_id]) != event_id:
        lines.append(f"it retells {_named(prediction, first)}")
    if basis == "pinned":
        lines.append("your pins give it that date")
    elif date.when and date.when.startswith("~"):
        lines.append("no words date it, but the story puts it at this time:")
    lines += (_step(prediction, name) for name in chain if name != event_id)
    lines += _bounds(prediction, date)
    if not shown and not chain:
        lines.append(_unused(prediction, event_id))
    return Reason(basis, tuple(chain), "\n  ".join(lines))


def _named(prediction: LabelledText, name: str) -> str:
    words = _quoted(prediction, name)
    return f"{words} ({printable(name)})" if words.startswith('"') else words


def _step(prediction: LabelledText, name: str) -> str:
    if name in lookup_of(prediction).events:
        first, shown = lookup_of(prediction).first_tellings[name], date_words(prediction, name)
        retold = f" retells {_named(prediction, first)}, which" * (first != name)
        known = (
            f"is dated {shown}, {lookup_of(prediction).basis_of(name)}" if shown else "has no date"
        )
        return f"{_named(prediction, name)}{retold} {known}"
    time = lookup_of(prediction).time_value(name)
    value = printable(value_words(time.value))
    if not time.origin:
        return f"{_named(prediction, name)} is {value or 'not known'}"
    link = offset_words(time.offset) if time.offset else "read from"
    told = f"{link} {_named(prediction, time.origin)}"
    return f"{_named(prediction, name)} is {f'{value}: ' * bool(value)}{told}"


def _bounds(prediction: LabelledText, date: EventDate) -> Iterator[str]:
    sides = zip(("before", "after"), (date.earliest, date.latest), date.bounded_by, strict=True)
    for side, day, name in sides:
        if day and (name or date.basis == "between"):
            source = f", because of {_named(prediction, name)}" if name else ""
            yield f"by the order, it does not start {side} {value_words(day)}{source}"


def _unused(prediction: LabelledText, event_id: str) -> str:
    """The reader's best guess, which the user may know to be right."""
    pointer = lookup_of(prediction).events[event_id].when
    if not pointer:
        return "the reader finds no time for it in the text"
    best = max(pointer, key=pointer.__getitem__)
    when = When.of(best)
    time = _named(prediction, str(when.start or when.until))
    return f"the likeliest time is {time} ({pointer[best]:.0%}), which gives no date to rely on"


def clash_quotes(prediction: LabelledText) -> list[tuple[Sequence[str], list[str]]]:
    """For each clash, its ids, and the sentences that hold them, in the text's order."""
    clashes = []
    for names in prediction.dates.clashes:
        spans = sorted(
            span for name in names if (span := lookup_of(prediction).spans.get(name)) and span[1]
        )
        around: list[tuple[int, int]] = []
        for start, end in spans:
            if not around or end > around[-1][1]:
                around.append(quote_span(prediction.text, start, end))
        clashes.append((names, [words_at(prediction, span) for span in around]))
    return clashes


def clash_words(prediction: LabelledText) -> list[str]:
    """A sentence for each clash."""
    sentences = []
    for names, quotes in clash_quotes(prediction):
        sides = [f'"{quote}"' for quote in quotes]
        for name in names:
            if not words_of(prediction, name):
                value = printable(value_words(lookup_of(prediction).time_value(name).value))
                sides.append(f"{_quoted(prediction, name)}, {value}".removesuffix(", "))
        verb = {1: "This cannot all be true", 2: "These cannot both be true"}
        sentences.append(
            f"{verb.get(len(sides), 'These cannot all be true')}: {' and '.join(sides)}"
        )
    return list(dict.fromkeys(sentences))
