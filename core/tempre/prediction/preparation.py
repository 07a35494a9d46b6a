"""Making a user's document ready for a scorer: its limits, its events and its pairs."""

import logging
import operator
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tempre.data.formats.plain_text import MOST_CHARACTERS
from tempre.errors import TempreError
from tempre.temporal.dating import dated, parse_date
from tempre.temporal.graph import MOST_PAIRS
from tempre.text.documents import Document, Mention, Pair
from tempre.text.inline_marks import marked_spans

log = logging.getLogger(__name__)

# The tokenizer's time grows with the square of a run of characters without a space.
LONGEST_WORD = 1_000
# A scorer holds a sentence in memory whole, and pads others to its length.
LONGEST_SENTENCE = 1_000
# Pairs grow with the square of a window's events and triangles with the cube, so run-on text is
# paired only this far for each sentence of the window.
EVENTS_A_SENTENCE = 15


def in_another_script(text: str) -> bool:
    """Whether most of the first letters are not Latin."""
    names = [unicodedata.name(c, "") for c in text[:2_000] if c.isalpha()]
    return sum("LATIN" not in name for name in names) > len(names) / 2


def as_document(text: str | Document, date: object) -> Document:
    if not isinstance(text, str | Document):
        raise TempreError(
            f"A run takes a string or a Document, not a {type(text).__name__}. "
            "For files, use tempre.predict_files."
        )
    document = Document("text", text) if isinstance(text, str) else text
    return dated(document, None if date is None else parse_date(date))


def check_size(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise TempreError(
            f"the text is over the limit of {MOST_CHARACTERS:,} characters. Split it."
        )


def check_text(text: str) -> None:
    check_size(text)
    if len(word := max(text.split(), key=len, default="")) > LONGEST_WORD:
        fix = (
            "tempre reads English, and cannot cut other scripts into words. Translate the text."
            if in_another_script(word)
            else "Put spaces into them, or remove them."
        )
        raise TempreError(
            f"{word[:20]!r} starts {len(word):,} characters without a space, and the limit is "
            f"{LONGEST_WORD:,}. {fix}"
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise TempreError(
            f"the text has half a character, {text[error.start]!r}, at {error.start}. Remove it."
        ) from None


def with_spans(document: Document, spans: Iterable[tuple[int, int]]) -> Document:
    """The document with these events, which are named e1, e2... in the order given."""
    try:
        events = [
            Mention(f"e{number}", operator.index(start), operator.index(end))
            for number, (start, end) in enumerate(spans, start=1)
        ]
    except (TypeError, ValueError):
        raise TempreError("Give the events as (start, end) offsets, such as [(4, 8)].") from None
    return replace(document, events=tuple(events), pairs=())


def with_marked_events(document: Document) -> Document:
    spans = [] if document.events else marked_spans(document.text)
    return with_spans(document, spans) if spans else document


def with_bounded_sentences(document: Document) -> Document:
    if all(len(sentence) <= LONGEST_SENTENCE for sentence in document.sentences):
        return document
    firsts = (first for sentence in document.sentences for first in sentence[::LONGEST_SENTENCE])
    return replace(document, sentence_starts=[document.tokens[first].start for first in firsts])


def window_pairs(document: Document, event_ids: Sequence[str], window: int) -> list[Pair]:
    """Each two of the events at most `window` sentences apart, the earlier in the text first."""
    ids = sorted(event_ids, key=lambda name: document.event(name).start)
    sentences = [document.sentence_of(name) for name in ids]
    reach = EVENTS_A_SENTENCE * (window + 1)
    pairs: list[Pair] = []
    for first, source in enumerate(ids):
        near = range(first + 1, min(first + 1 + reach, len(ids)))
        pairs += [Pair(source, ids[n]) for n in near if sentences[n] - sentences[first] <= window]
        # Each pair is scored in both directions.
        if len(pairs) > MOST_PAIRS // 2:
            raise TempreError(
                f"the text has over {MOST_PAIRS // 2:,} pairs. Split it, or narrow the window."
            )
    if any(b - a <= window for a, b in zip(sentences, sentences[reach + 1 :], strict=False)):
        log.warning(
            "%s has very long sentences, in which each event is paired with the next %d only.",
            document.id,
            reach,
        )
    return pairs
