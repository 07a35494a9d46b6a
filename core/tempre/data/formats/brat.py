"""brat's standoff format: NAME.ann, beside the text in NAME.txt."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tempre.data.formats.annotations import CODE_POINTS_FIRST, Span, mentions
from tempre.data.formats.json_lines import entry_of
from tempre.data.formats.plain_text import MOST_CHARACTERS
from tempre.data.formats.sources import Entry, InputFormat, Source
from tempre.errors import TempreError
from tempre.files import read_text
from tempre.json_rows import Row

SUFFIX, TEXT_SUFFIX = ".ann", ".txt"
_SPAN = re.compile(r"(T\w+)\s+(\S+) (\d+) ((?:\d+;\d+ )*)(\d+)(?:\s(.*))?")
_EVENT = re.compile(r"(E\w+)\s+[^\s:]+:(T\w+)(.*)")
_RELATION = re.compile(r"R\w+\s+(\S+) \w+:(\w+) \w+:(\w+)\s*")
_ATTRIBUTE = re.compile(r"[AM]\w+\s+(\S+) (\w+)(?: (\S+))?\s*")
_NOTE = re.compile(r"#\w*\s+AnnotatorNotes (\w+)\s(.*)")
_UNUSED = {"N": "normalizations", "*": "equivalences", "#": "notes"}


def _read(source: Source) -> Iterator[Entry | TempreError]:
    text = read_text(source.path.with_suffix(TEXT_SUFFIX), 4 * MOST_CHARACTERS)
    spans: dict[str, Span] = {}
    triggers, relations, attributes, notes, unused = {}, [], [], {}, set()
    for number, line in enumerate(
        re.split(r"\r\n?|\n", source.text(50 * MOST_CHARACTERS)), start=1
    ):
        if found := _SPAN.fullmatch(line):
            # A span in pieces reaches from its first to its last.
            words = None if found[4] else found[6]
            spans[found[1]] = Span(found[1], int(found[3]), int(found[5]), found[2], words)
        elif found := _EVENT.fullmatch(line):
            triggers[found[1]] = found[2]
            unused |= {"the arguments of events"} if found[3].strip() else set()
        elif found := _RELATION.fullmatch(line):
            relations.append(found.groups())
        elif found := _ATTRIBUTE.fullmatch(line):
            attributes.append(found.groups("true"))
        elif found := _NOTE.fullmatch(line):
            notes[found[1]] = found[2].strip()
        elif line[:1] in _UNUSED:
            unused.add(_UNUSED[line[0]])
        elif line.strip():
            raise TempreError(
                f"{source.place}, line {number}: {line!r:.60} is no brat annotation. Correct it."
            )
    try:
        valued = [span._replace(value=notes.get(name)) for name, span in spans.items()]
        row: dict[str, Any] = {
            "id": source.name,
            "text": text,
            **mentions(text, valued, CODE_POINTS_FIRST),
        }
    except TempreError as error:
        raise TempreError(f"{source.place}: {error}") from None
    by_id = {own["id"]: own for own in (*row["events"], *row["times"])}
    for name, holder, value in attributes:
        by_id.get(triggers.get(holder, holder), {}).setdefault("attributes", {})[name.lower()] = (
            value
        )
    row["relations"] = [
        {
            "source": triggers.get(first, first),
            "target": triggers.get(second, second),
            "label": label,
        }
        for label, first, second in relations
    ]
    entry = entry_of(Row(row, source.place, 1, 1), source, 1)
    yield entry if isinstance(entry, TempreError) else replace(entry, unused=unused)


FORMAT = InputFormat((SUFFIX,), r"(?!)", _read, beside=TEXT_SUFFIX)
