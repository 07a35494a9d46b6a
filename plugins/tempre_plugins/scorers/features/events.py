"""What is known of each event alone, worked out once for a document."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

import tempre
from tempre_plugins.scorers.features.entities import Entity, participants
from tempre_plugins.scorers.features.parsing import Word, lineage, parse

NONE = "NONE"
_HAVE = {"has", "have", "had", "having", "'ve"}
_BE = {"am", "is", "are", "was", "were", "be", "been", "being", "'m", "'re", "'s"}
_MODALS = {"would", "could", "should", "may", "might", "can", "must"}


@dataclass
class Event:
    """`facts` are by feature name. `lineage` maps the event's token, and each one above it in the
    parse, to its dependency relation."""

    token: int
    sentence: int
    facts: dict[str, str]
    lineage: dict[int, str] = field(default_factory=dict)
    entities: set[Entity] = field(default_factory=set)


def events_of(document: tempre.Document, parsed: bool, cache: Path | None) -> dict[str, Event]:
    """The events by id. Documents that differ only in their pairs share the work."""
    starts = None if document.sentence_starts is None else tuple(document.sentence_starts)
    bare = tempre.Document(
        document.id, document.text, tuple(document.events), sentence_starts=starts
    )
    return _events_of(bare, parsed, cache)


@lru_cache(maxsize=512)
def _events_of(document: tempre.Document, parsed: bool, cache: Path | None) -> dict[str, Event]:
    events = {mention.id: _event(document, mention) for mention in document.events}
    if parsed:
        words = parse(document, cache)
        entities = participants(words)
        marks = {word.head: word.text.lower() for word in words if _connects(word)}
        for event in events.values():
            event.lineage = {token: words[token].relation for token in lineage(words, event.token)}
            event.entities = entities.get(event.token, set())
            event.facts |= {
                "preposition": _preposition(words, event.token),
                "connective": marks.get(event.token, NONE),
                "relation": words[event.token].relation,
            }
    return events


def _event(document: tempre.Document, mention: tempre.Mention) -> Event:
    token, sentence = document.token_of(mention.id), document.sentence_of(mention.id)
    within = document.sentences[sentence]
    tags = {
        f"tag{step:+}": document.tags[token + step] if token + step in within else NONE
        for step in (-2, -1, 0, 1)
    }
    helpers = _helpers(document, range(within.start, token))
    given = mention.attributes
    # TimeML leaves the modality out where there is none.
    modal = NONE if "tense" in given else next((word for word in helpers if word in _MODALS), NONE)
    facts = {
        "word": " ".join(document.event_text(mention.id).lower().split()),
        "class": given.get("class", "").upper(),
        "tense": document.tense(mention.id),
        "aspect": given.get("aspect", "").upper() or _aspect(helpers, tags["tag+0"]),
        "modality": (given.get("modality") or modal).upper(),
        "polarity": document.polarity(mention.id),
        "bigram": f"{tags['tag-1']} {tags['tag+0']}",
        **tags,
    }
    return Event(token, sentence, facts)


def _helpers(document: tempre.Document, before: range) -> list[str]:
    """The auxiliaries and adverbs that lead up to an event, nearest first."""

    def text(token: int) -> str:
        return document.tokens[token].text.lower().replace("\u2019", "'")

    def helps(token: int) -> bool:
        return text(token) in _HAVE | _BE | _MODALS or document.tags[token] == "RB"

    return [*map(text, takewhile(helps, reversed(before)))]


def _aspect(helpers: list[str], tag: str) -> str:
    perfective = tag.startswith("VB") and _HAVE.intersection(helpers)
    progressive = "being" in helpers or (tag == "VBG" and _BE.intersection(helpers))
    parts = [name for name, on in (("PERFECTIVE", perfective), ("PROGRESSIVE", progressive)) if on]
    return "_".join(parts) or NONE


def _connects(word: Word) -> bool:
    return word.relation == "mark" or word.tag == "WRB"


def _preposition(words: list[Word], token: int) -> str:
    """That of the nearest prepositional phrase around the token, within its clause."""
    for word in (words[each] for each in lineage(words, token)):
        if word.relation in ("pobj", "pcomp"):
            return words[word.head].text.lower()
        if word.tag.startswith("VB") and word.relation != "amod":
            break
    return NONE
