"""The fields of a `Chronology`, which are all that a format is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tempre.chronology.rows import ListedDocument, NotRead, Row
from tempre.output.labelled_text import LabelledText
from tempre.text.pins import PlacedPin


@dataclass(frozen=True, repr=False, kw_only=True)
class Contents:
    """A chronology's rows, and what they were made from."""

    rows: Sequence[Row]
    """One for each happening, the earliest first. Those with no known place come last."""
    documents: Sequence[ListedDocument] = ()
    """Those that were read, each with its `name`, `date` and `date_source`."""
    unread: Sequence[NotRead] = ()
    """The files that are missing from it, each with its `name` and a `reason`."""
    filters: Sequence[str] = ()
    """In words, the filters that its rows have passed."""
    left_out: int = 0
    """The number of rows that did not pass them."""
    predictions: Mapping[str, LabelledText] = field(default_factory=dict, compare=False)
    """Each document's own timeline and text, by its name. A saved chronology has none."""
    corrections: Sequence[PlacedPin] = field(default=(), compare=False)
    """The user's corrections. One that is not applied has a `fault`."""
