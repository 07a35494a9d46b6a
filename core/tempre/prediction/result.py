"""What predicting gives: a document's events and relations."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tempre.data.documents import Document, Mention
from tempre.files import PathLike
from tempre.structured.problem import Status
from tempre.temporal.schemes import TEMPORAL, Scheme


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
class Prediction:
    """A text's events and their relations. It prints as a list, and a notebook shows its page.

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

    def timeline(self) -> list[Mention]:
        """The events that have a definite relation, in the order in which they start.

        Where the relations leave the order open, it is the text's.
        """
        from tempre.prediction.ordering import time_spans

        return [self.document.event(name) for name in time_spans(self)]

    def render(self, format: str) -> str:
        """The prediction as `text`, `json`, `csv`, `scores`, `timeml`, `dot` or `html`."""
        from tempre.prediction.formats import named_format

        chosen = named_format(format)
        return chosen.head() + chosen.body(self) + chosen.foot

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Write a file, by default in the format that its suffix names."""
        from tempre.prediction.formats import format_of
        from tempre.prediction.writing import write_file

        write_file(Path(path), self.render(format or format_of(Path(path))))

    def __str__(self) -> str:
        return self.render("text").rstrip()

    def __repr__(self) -> str:
        return (
            f"<Prediction {self.id!r}: {len(self.events)} events, {len(self.relations)} relations>"
        )

    def _repr_html_(self) -> str | None:
        from tempre.prediction.ordering import drawable

        if not drawable(self):
            return None
        # A frame keeps the page's styles and the notebook's apart.
        return (
            f'<iframe srcdoc="{html.escape(self.render("html"))}" sandbox="allow-scripts" '
            'title="Timeline" style="width: 100%; height: 640px; border: 0"></iframe>'
        )
