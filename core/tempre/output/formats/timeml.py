"""A TimeML file for each document."""

from dataclasses import replace

from tempre.data.formats.corpus_header import header_of
from tempre.data.formats.timeml_writing import timeml_text
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText
from tempre.temporal.dating import dated
from tempre.text.documents import Document, Mention, timeml_attributes
from tempre.text.inline_marks import without_marks

# TimeML demands a date, and a value for every time.
UNKNOWN = {"DATE": "XXXX-XX-XX", "TIME": "XXXX-XX-XXTXX:XX"}


def _timeml(prediction: LabelledText) -> str:
    document = without_marks(prediction.document)
    # TimeML has no vague label: it leaves the link out.
    links = [p for p in (*document.pairs, *document.links) if p.label != prediction.scheme.vague]
    times = [*map(_with_value, dated(document, document.date or UNKNOWN["DATE"]).times)]
    events = [_described(event, document) for event in document.events]
    header = header_of(prediction.scheme, "")
    return timeml_text(
        replace(document, events=events, times=times), links, header=header, plain_root=True
    )


def _with_value(time: Mention) -> Mention:
    kind = time.attributes.get("type", "DATE")
    own = {key: value for key, value in time.attributes.items() if key != "of"}
    return replace(time, attributes={"type": kind, "value": UNKNOWN.get(kind, "PXX"), **own})


def _described(event: Mention, document: Document) -> Mention:
    own = {**timeml_attributes(document, event.id), **event.attributes}
    if own.pop("hypothetical", None) == "true":
        own.setdefault("modality", "hypothetical")
    return replace(event, attributes=own)


FORMAT = Format([".tml", ".xml", ".timeml"], _timeml, holds_many=False)
