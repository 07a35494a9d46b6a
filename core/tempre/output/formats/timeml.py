"""A TimeML file for each document."""

from tempre.data.formats.corpus_header import header_of
from tempre.data.formats.timeml_writing import timeml_text
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText
from tempre.text.inline_marks import without_marks


def _timeml(prediction: LabelledText) -> str:
    # TimeML has no vague label: it leaves the link out.
    links = [pair for pair in prediction.document.pairs if pair.label != prediction.scheme.vague]
    header = header_of(prediction.scheme, "")
    return timeml_text(without_marks(prediction.document), links, header=header)


FORMAT = Format([".tml", ".xml", ".timeml"], _timeml, holds_many=False)
