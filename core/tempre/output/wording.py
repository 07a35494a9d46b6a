"""How the formats that people read name events, labels and a whole result."""

from tempre.output.labelled_text import LabelledText
from tempre.structured.problem import Status
from tempre.text.documents import Document

LONGEST_NAME = 24


def printable(text: str) -> str:
    """One line, without the control characters that a terminal or Graphviz would act on."""
    return "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))


def event_name(document: Document, event_id: str) -> str:
    words = printable(document.event_text(event_id))
    return words if len(words) <= LONGEST_NAME else words[: LONGEST_NAME - 1] + "…"


def spoken(label: str) -> str:
    return label.lower().replace("_", " ")


def summary(prediction: LabelledText) -> str:
    events, relations = len(prediction.events), len(prediction.relations)
    changed = sum(relation.changed for relation in prediction.relations)
    return (
        f"{events} event{'s' * (events != 1)}, {relations} relation{'s' * (relations != 1)}, "
        f"{changed} changed by decoding"
        + (" (consistent, but not proven best)" if prediction.status is Status.FEASIBLE else "")
    )
