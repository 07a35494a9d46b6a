"""The reduced graph, for Graphviz."""

from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText
from tempre.output.ordering import drawn_relations, senses
from tempre.output.wording import event_name, printable, spoken


def _quoted(text: str) -> str:
    """Graphviz reads escapes and HTML entities even in a quoted string."""
    escaped = printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'


def _dot(prediction: LabelledText) -> str:
    relations, _ = drawn_relations(prediction)
    sense = senses(prediction.scheme)
    nodes = {event.id: f"n{number}" for number, event in enumerate(prediction.events, start=1)}
    lines = [
        'node [shape=box, style=rounded, fontname="sans-serif"]',
        'edge [fontname="sans-serif", fontsize=10]',
        *(
            f"{node} [label={_quoted(event_name(prediction.document, name))}]"
            for name, node in nodes.items()
        ),
    ]
    for relation in relations:
        looks = [f"label={_quoted(f'{spoken(relation.label)} {relation.probability:.0%}')}"]
        looks += ["dir=none, style=dashed"] * (sense[relation.label] == "same")
        looks += ["color=red, fontcolor=red, penwidth=2"] * relation.changed
        lines.append(f"{nodes[relation.source]} -> {nodes[relation.target]} [{', '.join(looks)}]")
    body = "".join(f"  {line};\n" for line in lines)
    return f"digraph {_quoted(prediction.id[:200])} {{\n{body}}}\n"


FORMAT = Format([".dot", ".gv"], _dot)
