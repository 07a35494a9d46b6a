"""Co-reference by rule: names match by their words, and a pronoun takes a recent name."""

from collections.abc import Iterator
from dataclasses import dataclass

from tempre_plugins.scorers.features.parsing import Word, lineage

SUBJECTS = {"nsubj", "nsubjpass"}
# How many sentences back a pronoun may look.
REACH = 2

_UNNAMED = {"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"}
_TITLES = {"mr": "he", "mrs": "she", "ms": "she", "miss": "she"}
_FILLERS = {"the", "'s", "of", "inc", "corp", "co", "ltd", "plc", "", *_TITLES}
_PRONOUNS = {
    form: forms[0]
    for forms in (
        ("he", "him", "his", "himself"),
        ("she", "her", "hers", "herself"),
        ("it", "its", "itself", "they", "them", "their", "themselves"),
    )
    for form in forms
}


@dataclass(eq=False)
class Entity:
    """`pronouns` are those of he, she and it that may still stand for it."""

    words: set[str]
    pronouns: set[str]


def participants(words: list[Word]) -> dict[int, set[Entity]]:
    """For each token, the entities among its modifiers, not counting other clauses."""
    found: dict[int, set[Entity]] = {}
    subjects: dict[int, Entity] = {}
    mentions = _mentions(words)
    for token, entity in mentions.items():
        if words[token].relation in SUBJECTS:
            subjects[words[token].head] = entity
        for head in lineage(words, token)[1:]:
            found.setdefault(head, set()).add(entity)
            if words[head].tag.startswith("VB"):
                break
    with_subject = {word.head for word in words if word.relation in SUBJECTS}
    for token, word in enumerate(words):
        # In "Jane slipped and fell" and "Jane, who fell", Jane also modifies "fell".
        shares = word.relation in ("conj", "xcomp", "advcl") and token not in with_subject
        if shares and word.head in subjects:
            subjects[token] = subjects[word.head]
            found.setdefault(token, set()).add(subjects[token])
        elif word.relation in ("relcl", "acl") and word.head in mentions:
            found.setdefault(token, set()).add(mentions[word.head])
    return found


def _mentions(words: list[Word]) -> dict[int, Entity]:
    """The entity of each name and resolved pronoun, by its head token."""
    names = {min(span, key=lambda t: len(lineage(words, t))): span for span in _names(words)}
    mentions: dict[int, Entity] = {}
    for token, word in enumerate(words):
        if token in names:
            if entity := _named(words, names[token], mentions):
                mentions[token] = entity
        elif pronoun := _PRONOUNS.get(word.text.lower()):
            entity = _antecedent(words, token, pronoun, mentions)
            if entity:
                entity.pronouns = {pronoun}
                mentions[token] = entity
    return mentions


def _names(words: list[Word]) -> Iterator[range]:
    """The recogniser's names, and runs of proper nouns that it missed."""
    kinds = [word.name[2:] or ("NNP" if word.tag.startswith("NNP") else "") for word in words]
    start = 0
    for stop in range(1, len(words) + 1):
        if stop == len(words) or kinds[stop] != kinds[start] or words[stop].name.startswith("B"):
            if kinds[start] and kinds[start] not in _UNNAMED:
                yield range(start, stop)
            start = stop


def _named(words: list[Word], span: range, earlier: dict[int, Entity]) -> Entity | None:
    before, *own = (words[max(t, 0)].text.lower().strip(".,") for t in (span.start - 1, *span))
    if not (name := set(own) - _FILLERS):
        return None
    kind = words[span.start].name[2:]
    pronouns = {"PERSON": {"he", "she"}, "": {"he", "she", "it"}}.get(kind, {"it"})
    if title := _TITLES.get(before) or _TITLES.get(own[0]):
        pronouns = {title}
    for entity in reversed(earlier.values()):
        # The recogniser's kinds waver, so only a title tells two equal names apart.
        fits = pronouns & entity.pronouns or (name == entity.words and not title)
        if fits and name <= entity.words:
            return entity
    return Entity(name, pronouns)


def _antecedent(
    words: list[Word], token: int, pronoun: str, earlier: dict[int, Entity]
) -> Entity | None:
    """The nearest sentence wins, then a subject, then the nearest mention."""
    word = words[token]
    free = word.relation != "poss" and not word.text.lower().endswith(("self", "selves"))
    recent = [other for other in earlier if word.sentence - words[other].sentence <= REACH]
    # In "Mike pushed him", him cannot be Mike.
    barred = [earlier[other] for other in recent if free and words[other].head == word.head]
    fitting = [t for t in recent if pronoun in earlier[t].pronouns and earlier[t] not in barred]
    if not fitting:
        return None
    return earlier[
        max(fitting, key=lambda t: (words[t].sentence, words[t].relation in SUBJECTS, t))
    ]
