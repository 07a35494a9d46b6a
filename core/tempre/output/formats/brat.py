"""brat's standoff annotations, which go beside the text."""

import re

from tempre.data.formats.brat import SUFFIX, TEXT_SUFFIX
from tempre.output import for_tools
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText


def _annotations(prediction: LabelledText) -> str:
    names: dict[str, str] = {}
    lines = []
    for number, (own, label) in enumerate(for_tools.spans(prediction), start=1):
        names[own.id] = f"T{number}"
        # A span cannot hold a line end, so it goes round one in pieces.
        pieces = [*re.compile(r"[^\r\n\0]+").finditer(prediction.text, own.start, own.end)]
        offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        lines.append(f"T{number}\t{label} {offsets}\t{' '.join(piece[0] for piece in pieces)}")
        if value := " ".join(own.attributes.get("value", "").split()):
            lines.append(f"#{number}\tAnnotatorNotes T{number}\t{value}")
    for number, r in enumerate(for_tools.relations(prediction), start=1):
        lines.append(f"R{number}\t{r.label} Arg1:{names[r.source]} Arg2:{names[r.target]}")
    return "".join(f"{line}\n" for line in lines)


FORMAT = Format([SUFFIX], _annotations, holds_many=False, text_suffix=TEXT_SUFFIX)
