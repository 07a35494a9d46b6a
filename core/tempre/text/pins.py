"""A pin that knows where it was written, and may name its events by their place in the text."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from tempre.errors import TempreError
from tempre.text.documents import Pair

# Labels that change an event itself. Only the last two have another event as their target.
EDITS = ("REMOVE", "ADD", "WHO", "WHAT", "STATUS", "UNDATED", "MERGE", "SPLIT")


class Spot(NamedTuple):
    """An event's offsets, its words, or both. A `quote` around the words overrules the offsets."""

    span: tuple[int, int] | None = None
    words: str | None = None
    quote: str | None = None


@dataclass(frozen=True, slots=True)
class PlacedPin(Pair):
    """A pin or a correction of the document `doc`. `place` is the file and line that it is from.

    A spot, if there is one, decides which event an end is. `target_doc` is for a target in another
    document, `note` is the user's own, and `fault` says why it is not applied.
    """

    place: str = ""
    source_spot: Spot | None = None
    target_spot: Spot | None = None
    doc: str = ""
    target_doc: str = ""
    note: str = ""
    fault: str = ""


@dataclass(frozen=True, slots=True)
class UnversionedPin(PlacedPin):
    """From a file that does not say whose numbering its ids follow."""


def unversioned(pin: Pair) -> PlacedPin:
    return UnversionedPin(**asdict(placed(pin)))


def versioned(pin: PlacedPin) -> PlacedPin:
    return PlacedPin(**asdict(pin))


def placed(pin: Pair) -> PlacedPin:
    if isinstance(pin, PlacedPin):
        return pin
    return PlacedPin(pin.source, pin.target, pin.label, pin.kind)


def pin_name(pin: Pair) -> str:
    place = f" ({pin.place})" if isinstance(pin, PlacedPin) and pin.place else ""
    return f"{pin.source} {pin.label} {pin.target}".strip() + place


def pin_fault(pin: Pair, why: str) -> TempreError:
    return TempreError(f"the pin {pin_name(pin)} cannot be used. {why}")
