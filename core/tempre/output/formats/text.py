"""A prediction as an ordered list of events, for a terminal."""

from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText, Relation
from tempre.output.ordering import flipped, time_spans
from tempre.output.wording import event_name, printable, spoken, summary
from tempre.text.documents import Mention
from tempre.text.inline_marks import without_marks

CONTEXT = 26


def _in_context(text: str, event: Mention) -> str:
    # Far more than is shown, so that the kind of line end does not move the cut.
    before = text[max(event.start - 8 * CONTEXT, 0) : event.start]
    after = text[event.end : event.end + 8 * CONTEXT]
    before, after = printable(f"{before}["), printable(f"]{after}")
    if len(before) > CONTEXT:
        before = "…" + before[-CONTEXT:].split(" ", 1)[-1]
    if len(after) > CONTEXT:
        after = after[:CONTEXT].rsplit(" ", 1)[0] + "…"
    return before + printable(text[event.start : event.end]) + after


def listing(prediction: LabelledText) -> str:
    """Each event in order, with its relation to the nearest one above it."""
    document, scheme = without_marks(prediction.document), prediction.scheme
    numbers = {name: number for number, name in enumerate(time_spans(prediction), start=1)}
    nearest: dict[str, tuple[int, Relation]] = {}
    for relation in prediction.relations:
        if relation.label in scheme.meanings and relation.label != scheme.vague:
            above, below = sorted((relation.source, relation.target), key=numbers.__getitem__)
            if below not in nearest or numbers[above] > nearest[below][0]:
                nearest[below] = numbers[above], relation
    rows = []
    for name, number in numbers.items():
        claim = ""
        if name in nearest:
            other, relation = nearest[name]
            relation = relation if relation.source == name else flipped(relation, scheme)
            label = spoken(relation.label)
            claim = f"{label} {other}" if relation.source == name else f"{other} {label} this"
            claim += f" ({relation.probability:.0%}){'*' * relation.changed}"
        context = _in_context(document.text, document.event(name))
        rows.append((str(number), event_name(document, name), claim, context))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"{printable(document.id)}: {summary(prediction)}"]
    lines += [f"{n:>{widths[0]}}. {w:{widths[1]}}  {c:{widths[2]}}  {t}" for n, w, c, t in rows]
    if any(row[2].endswith("*") for row in rows):
        lines.append("* changed by decoding")
    if unplaced := [event_name(document, e.id) for e in document.events if e.id not in numbers]:
        lines.append(f"With no definite relation: {', '.join(unplaced)}")
    return "\n".join(lines) + "\n\n"


FORMAT = Format([".txt"], listing)
