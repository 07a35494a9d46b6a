"""Faults in annotations, and sorting a document's relations from its faulty ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from tempre.errors import TempreError
from tempre.temporal.schemes import TIMEML
from tempre.text.documents import TEMPORAL, Document, Pair

Kind: TypeAlias = Literal[
    "unreadable",
    "bad label",
    "broken reference",
    "self link",
    "conflicting repeat",
    "contradiction",
    "too large",
]


@dataclass(frozen=True)
class Fault:
    """Something wrong in a corpus. `chain` shows each of its `links` with the events' words."""

    kind: Kind
    message: str
    document: str | None = None
    place: str = ""
    links: Sequence[Pair] = ()
    chain: Sequence[str] = ()

    def __str__(self) -> str:
        where = f"{self.place}, document {self.document}: " if self.document else ""
        return "\n  ".join([where + self.message, *self.chain])


class Reporter:
    """Makes one document's faults."""

    def __init__(self, document: Document, place: str) -> None:
        self.document, self.place = document, place
        self.mentions = {each.id: each for each in (*document.times, *document.events)}

    def __call__(self, kind: Kind, message: str, links: Sequence[Pair]) -> Fault:
        chain = [
            f"{self._words(link.source)} {link.label or '?'} {self._words(link.target)}"
            for link in links
        ]
        return Fault(kind, message, self.document.id, self.place, tuple(links), tuple(chain))

    def _words(self, name: str) -> str:
        if (mention := self.mentions.get(name)) is None:
            return name
        words = self.document.text[mention.start : mention.end] or mention.attributes.get("value")
        return f'{name} "{" ".join(words.split())}"' if words else name


def sift(
    document: Document, relations: Iterable[Pair], place: str = ""
) -> tuple[Document, list[Fault]]:
    """The document with the sound relations: as pairs between events, and otherwise as links.

    A repeated pair counts once, and one with conflicting labels is left out.
    """
    ids = Counter(mention.id for mention in (*document.events, *document.times))
    if twice := [name for name, count in ids.items() if count > 1]:
        raise TempreError(f"Two events or times have the id {twice[0]}. Rename one.")
    report, faults = Reporter(document, place), []

    def sound(link: Pair) -> bool:
        if absent := [end for end in (link.source, link.target) if end not in ids]:
            message = f"A link names {absent[0]}, which is no event or time. Correct the id."
            faults.append(report("broken reference", message, [link]))
        elif link.source == link.target:
            message = f"{link.source} is linked to itself. Remove that link."
            faults.append(report("self link", message, [link]))
        return not absent and link.source != link.target

    events = {event.id for event in document.events}
    links = [*filter(sound, document.links)]
    repeats: dict[tuple[str, str, str], list[Pair]] = {}
    for relation in filter(sound, relations):
        if relation.source in events and relation.target in events:
            repeats.setdefault(relation.key, []).append(relation)
        else:
            links.append(relation)
    pairs = []
    for (_, source, target), given in repeats.items():
        if len({_claim(pair) for pair in given}) == 1:
            pairs.append(given[0])
        else:
            message = f"The pair ({source}, {target}) has different labels. Keep one."
            faults.append(report("conflicting repeat", message, [*dict.fromkeys(given)]))
    return replace(document, pairs=tuple(pairs), links=tuple(links)), faults


def with_relations(document: Document, relations: Iterable[Pair]) -> Document:
    """As `sift`, but the first fault is raised."""
    sound, faults = sift(document, relations)
    if faults:
        raise TempreError(f"Document {document.id}: {faults[0].message}")
    return sound


def _claim(pair: Pair) -> str | None:
    """TimeML has several labels for one meaning, such as IDENTITY and SIMULTANEOUS."""
    return (
        TIMEML.meanings.get(pair.label or "", pair.label) if pair.kind == TEMPORAL else pair.label
    )
