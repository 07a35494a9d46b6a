"""The text's own words for people to read: an event as a sentence, and quotes."""

import re

from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.output.wording import printable
from tempre.text.abbreviations import sentence_ends
from tempre.text.readings import Span

# The most characters that a quote has on either side of its words.
QUOTE_REACH = 120

_HELPER = (
    r"(?:am|is|are|was|were|be|been|being|has|have|had|do|does|did|will|would|shall|should|can"
    r"|could|cannot|may|might|must|not|never|also|then|[a-z]+n['\u2019]t|[a-z]{4,}ly)"
)
_HELPERS_AT_END = re.compile(rf"(?<![\w'\u2019])(?:{_HELPER}\s+)+\Z")
_PASSIVE = re.compile(r"\s+(?:was|were|is|are|ha[sd] been|have been)\s")
_STOP = re.compile(
    r"(?<!\b[A-Z])(?<!\bv)(?<!\bSt)[.!?][\"'\u201d\u2019)]*(?=\s+[^a-z\s]|\s*\Z)|\n\s*\n"
)
_MARK = re.compile("</?e>", re.IGNORECASE)


def words_at(prediction: LabelledText, span: Span | None) -> str:
    """On one line, and without the marks by which a user gave the events."""
    words = prediction.text[span[0] : span[1]] if span else ""
    return printable(_MARK.sub("", words) if lookup_of(prediction).has_marks else words)


def words_of(prediction: LabelledText, name: str) -> str:
    """Those of an event or a time. They are empty for a time outside the text."""
    return words_at(prediction, lookup_of(prediction).spans.get(name))


def who_and_what(prediction: LabelledText, event_id: str) -> tuple[str, str]:
    """The user's words, or else the text's. Either may be empty."""
    event = lookup_of(prediction).events[event_id]
    in_text = words_at(prediction, event.who), words_at(prediction, event.what)
    who, what = prediction.wordings.get(event_id, in_text)
    return printable(who), printable(what)


def statement(prediction: LabelledText, event_id: str) -> str | None:
    """Who did what, as in "Investigators seized two laptops". None if the reader does not say."""
    event = lookup_of(prediction).events[event_id]
    who, what = event.who, event.what
    if event_id in prediction.wordings:
        parts = [*who_and_what(prediction, event_id)]
    elif not what:
        return None
    elif not who:
        parts = [words_at(prediction, what)]
    elif who[0] < what[1] and what[0] < who[1]:
        parts = [words_at(prediction, (min(who[0], what[0]), max(who[1], what[1])))]
    else:
        between = words_at(prediction, (who[1], what[0]))
        parts = [words_at(prediction, who), _link(f" {between} "), words_at(prediction, what)]
    sentence = " ".join(filter(None, parts))
    # "pH" and "mRNA" keep their case.
    return sentence[0].upper() + sentence[1:] if re.match(r"[a-z]+\b", sentence) else sentence


def _link(between: str) -> str:
    """What a sentence needs of the words between its subject and the rest."""
    if helpers := _HELPERS_AT_END.search(between[-80:]):
        return helpers[0].strip()
    # "She was admitted and transferred" must not become "She transferred".
    return "…" if _PASSIVE.match(between) and re.search(r"(\band|\bor|,) \Z", between) else ""


def quote_span(text: str, start: int, end: int, reach: int = QUOTE_REACH) -> Span:
    """The sentence around these offsets, or as many of its words as are in reach."""
    first, last = max(start - reach, 0), min(end + reach, len(text))
    window = text[first : last + 20]
    within = {stop.end() for stop in _STOP.finditer(window)}
    for gap, ends in sentence_ends(window):
        (within.add if ends else within.discard)(gap.start)
    stops = [first + stop for stop in within]
    whole_words = [space.start() for space in re.compile(r"\s").finditer(text, first, last)]
    if first:
        first = min((space for space in whole_words if space < start), default=start)
    if last < len(text):
        last = max((space for space in whole_words if space >= end), default=end)
    return (
        max([first, *(stop for stop in stops if stop <= start)]),
        min([last, *(stop for stop in stops if stop >= end)]),
    )
