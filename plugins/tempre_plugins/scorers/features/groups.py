"""The features of a pair, in named groups. A feature has one value, a string, for each pair."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from tempre_plugins.scorers.features.events import NONE, Event

Feature: TypeAlias = Callable[[Event, Event], str]


def _of_each(*facts: str) -> dict[str, Feature]:
    def both(fact: str) -> dict[str, Feature]:
        return {
            f"source.{fact}": lambda source, _: source.facts[fact],
            f"target.{fact}": lambda _, target: target.facts[fact],
        }

    return {name: feature for fact in facts for name, feature in both(fact).items()}


def _flag(test: Callable[[Event, Event], object]) -> Feature:
    return lambda source, target: "yes" if test(source, target) else "no"


def _same(fact: str) -> Feature:
    return _flag(lambda source, target: source.facts[fact] == target.facts[fact])


def _joined(fact: str) -> Feature:
    return lambda source, target: f"{source.facts[fact]} {target.facts[fact]}"


def _dominates(upper: Event, lower: Event) -> bool:
    return upper.token != lower.token and upper.token in lower.lineage


def _distance(source: Event, target: Event) -> str:
    return str(max(-3, min(target.sentence - source.sentence, 3)))


def _path(source: Event, target: Event) -> str:
    """The relation by which each event's branch joins their lowest common head."""
    if source.sentence != target.sentence:
        return NONE
    branches = (
        [relation for token, relation in one.lineage.items() if token not in other.lineage]
        for one, other in ((source, target), (target, source))
    )
    return " ".join(branch[-1] if branch else "head" for branch in branches)


_VERBAL = ("tense", "aspect", "class")
_BASE = {
    **{fact: _of_each(fact) for fact in ("class", "tense", "aspect", "modality", "polarity")},
    "string": _of_each("word"),
    "agreement": {f"same_{fact}": _same(fact) for fact in _VERBAL},
}
_PAPER = {
    **_BASE,
    "pos": _of_each("tag-2", "tag-1", "tag+0", "tag+1"),
    "bigram": _of_each("bigram"),
    "entity": {"same_entity": _flag(lambda source, target: source.entities & target.entities)},
    "dominance": {
        "source.dominates": _flag(_dominates),
        "target.dominates": _flag(lambda source, target: _dominates(target, source)),
    },
    "order": {"source.first": _flag(lambda source, target: source.token <= target.token)},
    "preposition": _of_each("preposition"),
}
GROUPS: Mapping[str, Mapping[str, Feature]] = {
    **_PAPER,
    "context": {
        "sentences_apart": _distance,
        "same_stem": _flag(lambda one, other: one.facts["word"][:4] == other.facts["word"][:4]),
        **{f"both.{fact}": _joined(fact) for fact in _VERBAL},
    },
    "path": {"path": _path, **_of_each("relation", "connective")},
}
SYNTAX = ("entity", "dominance", "preposition", "path")
SETS = {"base": tuple(_BASE), "paper": tuple(_PAPER), "all": tuple(GROUPS), "syntax": SYNTAX}


def named_groups(names: str) -> set[str]:
    """The groups of a list like `base,pos`."""
    listed = [name.strip().lower() for name in names.split(",") if name.strip()]
    for name in listed:
        if name not in GROUPS and name not in SETS:
            raise ValueError(f"{name!r} is none of {', '.join([*SETS, *GROUPS])}")
    return {group for name in listed for group in SETS.get(name, [name])}


def features_in(groups: Iterable[str]) -> dict[str, Feature]:
    return {name: f for group in GROUPS if group in groups for name, f in GROUPS[group].items()}
