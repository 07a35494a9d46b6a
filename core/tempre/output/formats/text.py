"""A prediction as an ordered list of events, for a terminal."""

from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText, Relation
from tempre.output.ordering import flipped
from tempre.output.wording import around, doubts, event_name, printable, spoken, summary, when
from tempre.text.inline_marks import without_marks

CONTEXT = 26


def listing(prediction: LabelledText) -> str:
    """Each event in order, with its date and its relation to the nearest one above it."""
    document, scheme = without_marks(prediction.document), prediction.scheme
    places = prediction.ordering.places
    numbers = {name: number for number, name in enumerate(places, start=1)}
    nearest: dict[str, tuple[int, Relation]] = {}
    for relation in prediction.relations:
        if relation.label in scheme.meanings and relation.label != scheme.vague:
            above, below = sorted((relation.source, relation.target), key=numbers.__getitem__)
            if below not in nearest or numbers[above] > nearest[below][0]:
                nearest[below] = numbers[above], relation
    rows, moved = [], set(prediction.moved)
    for name, number in numbers.items():
        claim, event = "", document.event(name)
        if name in nearest:
            other, relation = nearest[name]
            relation = relation if relation.source == name else flipped(relation, scheme)
            label = spoken(relation.label)
            claim = f"{label} {other}" if relation.source == name else f"{other} {label} this"
            belief = f" ({relation.probability:.0%}){'*' * relation.changed}"
            claim += " (pinned)" if relation.pinned else belief
        notes = ", ".join(filter(None, [doubts(event), "moved" * (name in moved)]))
        before, after = around(document.text, event, CONTEXT)
        rows.append(
            (
                f"{number}{'.' if places[name] == (number, number) else '?'}",
                when(prediction, name),
                event_name(document, name) + (f" ({notes})" if notes else ""),
                claim,
                f"{before}[{printable(document.event_text(name))}]{after}",
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"{printable(document.id)}: {summary(prediction)}"]
    for number_text, *cells, context in rows:
        padded = (
            f"{cell:{width}}  " for cell, width in zip(cells, widths[1:], strict=False) if width
        )
        lines.append(f"{number_text:>{widths[0]}} {''.join(padded)}{context}")
    if any(row[0].endswith("?") for row in rows):
        lines.append("? the relations leave its exact place open")
    if any(row[3].endswith("*") for row in rows):
        lines.append("* changed by decoding")
    if unplaced := [event_name(document, e.id) for e in document.events if e.id not in numbers]:
        lines.append(f"With no definite relation: {', '.join(unplaced)}")
    return "\n".join(lines) + "\n\n"


FORMAT = Format([".txt"], listing)
