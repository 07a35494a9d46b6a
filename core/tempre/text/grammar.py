"""Parts of speech, and rules for an event's tense and polarity. None needs a download."""

import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

# How many words before an event can belong to its verb group.
REACH = 5

_NEGATIONS = {"not", "n't", "never", "no", "neither", "nor", "without", "cannot"}
_FUTURE = {"will", "'ll", "wo", "shall"}
_PAST = {"was", "were", "had", "did"}
_PRESENT = {"is", "are", "am", "'s", "'re", "'m", "has", "have", "'ve", "do", "does"}
_LINKING = {"be", "been", "being"}
_BARE_TENSES = {
    "VBD": "PAST",
    # The tagger reads most past forms as participles, and without an auxiliary they rarely are.
    "VBN": "PAST",
    "VBZ": "PRESENT",
    "VBP": "PRESENT",
    "VB": "PRESENT",
    "VBG": "PRESPART",
}


@cache
def _tagger() -> Any:
    from textblob.en import parser

    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        parser.find_tags(["Loading"])  # It reads its lexicon on first use and leaves it open.
    return parser


def _plain(word: str) -> str:
    return word.replace("\u2019", "'")


def tag(words: Sequence[str]) -> list[str]:
    """The Penn tags of one sentence."""
    return [found.partition("|")[0] for _, found in _tagger().find_tags([*map(_plain, words)])]


def _verb_group(words: Sequence[str], tags: Sequence[str]) -> list[str]:
    """The auxiliaries and adverbs that lead up to the last word, in text order."""
    group: list[str] = []
    for word, found in reversed(list(zip(words[:-1], tags[:-1], strict=True))):
        word = _plain(word).lower()
        helping = word in _NEGATIONS | _FUTURE | _PAST | _PRESENT | _LINKING
        if not (helping or found in ("MD", "TO", "RB")):
            break
        group.insert(0, word)
    return group


def tense(words: Sequence[str], tags: Sequence[str]) -> str:
    """The TimeML tense of the last word."""
    group = _verb_group(words, tags)
    if "to" in group and (tags[-1].startswith("VB") or tags[-1] == "NN"):
        return "INFINITIVE"
    for word in group:
        for name, auxiliaries in (("FUTURE", _FUTURE), ("PAST", _PAST), ("PRESENT", _PRESENT)):
            if word in auxiliaries:
                return name
    return "NONE" if "MD" in tags[-1 - len(group) :] else _BARE_TENSES.get(tags[-1], "NONE")


def polarity(words: Sequence[str], tags: Sequence[str]) -> str:
    """The TimeML polarity of the last word."""
    return "NEG" if _NEGATIONS.intersection(_verb_group(words, tags)) else "POS"
