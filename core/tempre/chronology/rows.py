"""The plain values of a chronology: its rows, their sources and conflicts, and its files."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tempre.temporal.calendar.dates import Basis

Status = Literal["happened", "plan", "not"]


class Location(NamedTuple):
    """One mention of an event: a document's name, and offsets in its text."""

    doc: str
    start: int
    end: int


@dataclass(frozen=True, kw_only=True)
class Source:
    """One telling of a happening, with what its own document says of it."""

    doc: str
    start: int
    end: int
    words: str
    """`text[start:end]`, which name the event."""
    quote: str
    """The sentence around them, on one line."""
    page: int | None = None
    event: str = ""
    """Its id in the document's prediction. Another reader gives other ids."""
    who: str = ""
    what: str = ""
    statement: str = ""
    """Who did what, as a sentence. In a message, "I" and "we" are its sender."""
    when: str = ""
    """Its date in words, or nothing if it has none or only bounds."""
    earliest: str | None = None
    latest: str | None = None
    until: str | None = None
    clock: str | None = None
    """The time of day, as `HH:MM`."""
    basis: Basis | None = None
    why: str = ""
    """The words that its date rests on."""
    probability: float | None = None
    """That of its date."""
    status: Status = "happened"
    sender: str | None = None
    written: str | None = None
    """The day on which these words were written."""
    copies: tuple[Location, ...] = ()
    """Other places that hold these very words, such as replies that quote them."""

    @property
    def location(self) -> Location:
        """Its document and offsets."""
        return Location(self.doc, self.start, self.end)


@dataclass(frozen=True, kw_only=True)
class Version:
    """One side of a conflict: what some of a row's `sources`, by their index, say."""

    says: str
    earliest: str | None
    latest: str | None
    status: Status
    sources: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Sources disagree `about` a happening's `date`, or about its `status`: whether it happened."""

    about: Literal["date", "status"]
    versions: tuple[Version, ...]


@dataclass(frozen=True, kw_only=True)
class Row:
    """One happening. Where its sources disagree on the date, its days span all their versions."""

    id: str
    """Made from the source that tells it first, so it lasts while that one does."""
    who: str
    what: str
    statement: str
    when: str
    """Its date in words. It is empty for an undated row, whose days are at most bounds."""
    earliest: str | None
    latest: str | None
    until: str | None = None
    clock: str | None = None
    basis: Basis | None
    status: Status
    sources: tuple[Source, ...]
    """The one that gives the row its words comes first."""
    conflicts: tuple[Conflict, ...] = ()
    placed: bool = True
    """False in the last section, for a row that neither a date nor an order gives a place."""


@dataclass(frozen=True, kw_only=True)
class ListedDocument:
    """A document that was read. `date_source` says where its file states its `date`."""

    name: str
    date: str | None = None
    date_source: str | None = None


@dataclass(frozen=True, kw_only=True)
class NotRead:
    """A file, an attachment or some pages that are missing from the chronology, and why."""

    name: str
    reason: str
