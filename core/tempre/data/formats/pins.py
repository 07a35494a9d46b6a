"""A file of pins: `doc`, `source`, `target` and `label`."""

from dataclasses import dataclass

from tempre.data.formats.answers import identifier
from tempre.data.formats.tables import read_table
from tempre.errors import TempreError
from tempre.files import PathLike
from tempre.temporal.schemes import CAUSAL_INVERSES, spelled
from tempre.text.documents import CAUSAL, TEMPORAL, Pair


@dataclass(frozen=True, slots=True)
class PlacedPin(Pair):
    """`place` is its file and line."""

    place: str = ""


def read_pins(path: PathLike) -> dict[str, list[PlacedPin]]:
    """By document. Rows without `doc` are under the empty name."""
    pins: dict[str, list[PlacedPin]] = {}
    for row in read_table(path, ("source", "target", "label")):
        given = {key.strip().lower(): value for key, value in row.content.items()}
        try:
            source, target, label = (
                identifier(given, key) for key in ("source", "target", "label")
            )
            name = identifier(given, "doc") if given.get("doc") not in (None, "") else ""
        except TempreError as error:
            raise TempreError(f"{row.place}: {error}") from None
        kind = CAUSAL if spelled(label) in CAUSAL_INVERSES else TEMPORAL
        pins.setdefault(name, []).append(PlacedPin(source, target, label, kind, row.place))
    return pins
