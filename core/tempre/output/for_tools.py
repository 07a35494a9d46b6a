"""A prediction as annotation tools take it."""

from typing import Any

from tempre.data.formats.annotations import EVENT, TIME
from tempre.data.formats.corpus_header import header_of
from tempre.output.labelled_text import LabelledText, Relation
from tempre.output.ordering import drawn_relations
from tempre.text.documents import Mention

# Nobody can correct more arrows than this.
MOST_RELATIONS = 300


def spans(prediction: LabelledText) -> list[tuple[Mention, str]]:
    times = [(time, TIME) for time in prediction.times if time.end]
    return [*((event, EVENT) for event in prediction.events), *times]


def relations(prediction: LabelledText) -> list[Relation]:
    """All of them, or if they are too many those that a picture has, and each event's date."""
    few = len(prediction.relations) <= MOST_RELATIONS
    anchors = prediction.anchors
    dates = [r for r in prediction.time_relations if anchors.get(r.source) == r.target]
    in_text = [r for r in dates if prediction.document.event(r.target).end]
    return [*(prediction.relations if few else drawn_relations(prediction)[0]), *in_text]


def metadata(prediction: LabelledText) -> dict[str, Any]:
    """Keys that the tool passes through to its export."""
    date = {"date": prediction.date} if prediction.date else {}
    return {"doc": prediction.id, **date, **header_of(prediction.scheme, "")}
