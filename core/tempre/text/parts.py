"""The parts of a document: messages, chat lines, rows, pages, and what gives no events."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# A `quote` is an earlier message, quoted or forwarded. A `line` is one turn of a chat.
# An `entry` is what stands under a date, as in a diary.
TELLING_KINDS = ("message", "quote", "line", "entry", "row", "page")
# A `header` is a message's or a table's. A `margin` is a page's header or footer.
SILENT_KINDS = ("header", "margin", "navigation", "signature", "code")
_INNER_FIRST = (*SILENT_KINDS, "row", "quote", "line", "entry", "message", "page")


@dataclass(frozen=True)
class Part:
    """`text[start:end]` of a document. Parts may lie inside each other, and pages may cut them.

    `kind` is `message`, `quote` (an earlier message), `line` (of a chat), `entry` (under a date),
    `row` or `page`, or gives no events: `header`, `margin`, `navigation`, `signature` or `code`.
    `date`, in ISO 8601, is the day of writing for its words, and `sender` is who "I" is in them.
    `page` counts from 1.
    """

    kind: str
    start: int
    end: int
    date: str | None = None
    sender: str | None = None
    page: int | None = None


def is_silent(part: Part) -> bool:
    """Whether its words give no events."""
    return part.kind in SILENT_KINDS


class PartIndex:
    """Finds the parts at an offset without going through all of a long chat's."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.edges = sorted({edge for part in parts for edge in (part.start, part.end)})
        waiting = sorted(parts, key=lambda part: -part.start)
        self.holding: list[list[Part]] = [[]]
        for edge in self.edges:
            begun = [*self.holding[-1]]
            while waiting and waiting[-1].start == edge:
                begun.append(waiting.pop())
            self.holding.append(parts_at(begun, edge))

    def at(self, offset: int) -> Sequence[Part]:
        return self.holding[bisect_right(self.edges, offset)]


def parts_at(parts: Iterable[Part], offset: int) -> list[Part]:
    """The parts that hold this character, the shortest first."""
    holding = (part for part in parts if part.start <= offset < part.end)
    return sorted(
        holding,
        key=lambda part: (part.end - part.start, -part.start, _INNER_FIRST.index(part.kind)),
    )


def utterance_at(parts: Iterable[Part], offset: int) -> Part | None:
    """The innermost part that says who wrote this character, or when.

    A quote or a chat line counts even if it says neither: its words are not the outer writer's.
    """
    for part in parts_at(parts, offset):
        if part.date or part.sender or part.kind in ("quote", "line"):
            return part
    return None


def date_at(parts: Iterable[Part], offset: int, document_date: str | None) -> str | None:
    """The day of writing for this character. An undated quote or chat line has none."""
    for part in parts_at(parts, offset):
        if part.date or part.kind in ("quote", "line"):
            return part.date
    return document_date


def sender_at(parts: Iterable[Part], offset: int) -> str | None:
    """Who wrote this character, if that is known."""
    for part in parts_at(parts, offset):
        if part.sender or part.kind in ("quote", "line"):
            return part.sender
    return None


def page_at(parts: Iterable[Part], offset: int) -> int | None:
    return next((part.page for part in parts_at(parts, offset) if part.page), None)


def silent_at(parts: Iterable[Part], offset: int) -> bool:
    return any(is_silent(part) and part.start <= offset < part.end for part in parts)


def part_problems(parts: Sequence[Part], length: int) -> Iterable[str]:
    for part in parts:
        if part.kind not in (*TELLING_KINDS, *SILENT_KINDS):
            kinds = ", ".join((*TELLING_KINDS, *SILENT_KINDS))
            yield f"a part is of the kind {part.kind!r}. Choose from: {kinds}"
        if not 0 <= part.start <= part.end <= length:
            yield (
                f"a part spans {part.start} to {part.end}, in a text of {length} characters. "
                "Correct its offsets"
            )
