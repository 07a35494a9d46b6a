"""Events that a user marks in the text itself: `She <e>left</e> early.`"""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate, zip_longest

from tempre.data.documents import Document, Mention
from tempre.errors import TempreError

_MARK = re.compile(r"<(/?)e>", re.IGNORECASE)


def marked_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of the words between each two marks, in the text as it is given."""
    marks, spans = list(_MARK.finditer(text)), []
    for opening, closing in zip_longest(marks[::2], marks[1::2]):
        words = text[opening.end() : closing.start()] if closing else ""
        if opening[1] or not words.strip() or not closing[1]:
            line = text.count("\n", 0, opening.start()) + 1
            raise TempreError(
                f"the mark {opening[0]} on line {line} has no partner or holds no word. "
                "Mark an event like <e>this</e>."
            )
        start = closing.start() - len(words.lstrip())
        spans.append((start, start + len(words.strip())))
    return spans


def without_marks(document: Document) -> Document:
    """The document as a model or a reader should see it. Marks around no event are just text."""
    try:
        spans = set(marked_spans(document.text))
    except TempreError:
        return document
    if not spans or not spans <= {(event.start, event.end) for event in document.events}:
        return document
    marks = list(_MARK.finditer(document.text))
    ends = [mark.end() for mark in marks]
    removed = [0, *accumulate(len(mark[0]) for mark in marks)]

    def moved(offset: int) -> int:
        return offset - removed[bisect_right(ends, offset)]

    def mention(old: Mention) -> Mention:
        return replace(old, start=moved(old.start), end=moved(old.end))

    return replace(
        document,
        text=_MARK.sub("", document.text),
        events=tuple(map(mention, document.events)),
        times=tuple(map(mention, document.times)),
        sentence_starts=document.sentence_starts and [*map(moved, document.sentence_starts)],
    )
