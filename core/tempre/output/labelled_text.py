"""A text with its events and their relations, which is all that a format is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tempre.structured.problem import Status
from tempre.temporal.schemes import Scheme
from tempre.text.documents import TEMPORAL, Document, Mention


@dataclass(frozen=True)
class Relation:
    """Two events' ids and their label. BEFORE means that the source comes first in time.

    `probability` is the scorer's calibrated belief in `label`, and `local` the label that it liked
    best before decoding. `scores` is what the decoder saw, by label.
    """

    source: str
    target: str
    label: str
    probability: float
    local: str
    kind: str = TEMPORAL
    scores: Mapping[str, float] = field(default_factory=dict, repr=False, hash=False)

    @property
    def changed(self) -> bool:
        """Whether decoding overruled the scorer."""
        return self.label != self.local


@dataclass(frozen=True, repr=False)
class LabelledText:
    """The fields of a `Prediction`.

    `document` has the events, and the relations as labelled pairs. `status` is the decoder's.
    """

    document: Document
    scheme: Scheme
    relations: Sequence[Relation] = ()
    status: Status = Status.OPTIMAL

    @property
    def id(self) -> str:
        """The document's id."""
        return self.document.id

    @property
    def text(self) -> str:
        """The text as it was given, which the events' offsets index."""
        return self.document.text

    @property
    def events(self) -> Sequence[Mention]:
        """Every event, with `tense` and `polarity` among its attributes."""
        return self.document.events

    def event_text(self, event_id: str) -> str:
        """The event's words."""
        return self.document.event_text(event_id)
