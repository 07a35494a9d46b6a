"""Reading the rules, and compiling them."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import tempre

_REFERENCE = re.compile(r"\{(?:([a-z_]+):)?([a-z_]+)\}")
# How far back `after` looks.
REACH = 32


class Rule(NamedTuple):
    """`vocabularies` has, by slot, the entry of `words` that gives its meaning."""

    pattern: re.Pattern[str]
    after: re.Pattern[str] | None
    slots: Mapping[str, Any]
    vocabularies: Mapping[str, str]


@dataclass(frozen=True)
class Rulebook:
    words: Mapping[str, Mapping[str, Any]]
    rules: list[Rule]
    tense: re.Pattern[str]


def rulebook(extra: Path | None) -> Rulebook:
    try:
        return _compiled(extra.read_text(encoding="utf-8-sig") if extra else "")
    except (
        OSError,
        ValueError,
        re.error,
        KeyError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        cause = f"it lacks or does not define {error}" if isinstance(error, KeyError) else error
        raise tempre.TempreError(f"Cannot use the rules in {extra}: {cause}. Correct it.") from None


@lru_cache(maxsize=4)
def _compiled(extra: str) -> Rulebook:
    own = tomllib.loads((resources.files(__package__) / "rules.toml").read_text(encoding="utf-8"))
    added = tomllib.loads(extra)
    if strange := added.keys() - {"words", "parts", "rules"}:
        raise ValueError(f"{min(strange)} is none of words, parts and rules")
    words: dict[str, dict[str, Any]] = {}
    for name, table in [*own["words"].items(), *added.get("words", {}).items()]:
        spelt = {word.lower(): value for key, value in table.items() for word in key.split("|")}
        words.setdefault(name, {}).update(spelt)
    parts = {name: _any_of(sorted(table)) for name, table in words.items()}
    parts |= {**own["parts"], **added.get("parts", {})}

    def rule(given: Mapping[str, Any]) -> Rule:
        vocabularies: dict[str, str] = {}

        def expanded(pattern: str) -> str:
            def entry(found: re.Match[str]) -> str:
                slot, inner = found[1], expanded(parts[found[2]])
                if slot:
                    vocabularies[slot] = found[2]
                return f"(?P<{slot}>{inner})" if slot else f"(?:{inner})"

            return _REFERENCE.sub(entry, pattern)

        def compiled(before: str, pattern: str, after: str) -> re.Pattern[str]:
            return re.compile(f"{before}(?:{_spaced(expanded(pattern))}){after}", re.IGNORECASE)

        lead = given.get("after") and compiled(r"(?<!\w)", given["after"], r"\s{0,4}\Z")
        whole = compiled(r"\b(?=\w)", given["pattern"], r"(?:(?!\w)|(?<!\w))")
        return Rule(whole, lead, given.get("slots", {}), vocabularies)

    ranked = [*added.get("rules", []), *sorted(own["rules"], key=lambda r: not r.get("first"))]
    cues = "|".join(f"(?P<{name}>{pattern})" for name, pattern in own["tense"].items())
    return Rulebook(words, [*map(rule, ranked)], re.compile(rf"\b(?:{cues})\b", re.IGNORECASE))


def _spaced(pattern: str) -> str:
    """A space is a few of any kind, but one only in a class, or behind, where widths are fixed."""

    def widened(found: re.Match[str]) -> str:
        return {" ": r"\s{1,4}", r"\s?": r"\s{0,2}"}.get(found[0], found[0].replace(" ", r"\s"))

    return re.sub(r"\\s\?|\\.|\[[^\]]*\]|\(\?<[!=][^)]*\)| ", widened, pattern)


def _any_of(words: list[str]) -> str:
    """Grouped by first letter, which spares the matcher most of them. Longer ones come first."""
    groups: dict[str, list[str]] = {}
    for word in sorted(words, key=len, reverse=True):
        rest = re.escape(word[1:]).replace(r"\ ", " ").replace("'", r"[\x27\u2019]")
        groups.setdefault(re.escape(word[0]), []).append(rest)
    return "|".join(f"{first}(?:{'|'.join(rests)})" for first, rests in groups.items())
