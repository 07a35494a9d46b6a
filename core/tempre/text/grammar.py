"""Parts of speech, and rules for an event's tense and polarity. None needs a download."""

import warnings
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Any

# How many words before an event can belong to its verb group.
REACH = 5
# And how many to its clause.
CLAUSE = 14

_NEGATIONS = {"not", "n't", "never", "no", "neither", "nor", "without", "cannot"}
_FUTURE = {"will", "'ll", "wo", "shall"}
_PAST = {"was", "were", "had", "did"}
_PRESENT = {"is", "are", "am", "'s", "'re", "'m", "has", "have", "'ve", "do", "does"}
_LINKING = {"be", "been", "being"}
_DENIALS = {"no", "without", "denies", "denied"}
_NO_SUBJECT = {"no", "nothing", "nobody", "no-one", "none", "neither"}
_FAILURES = {"failed", "fails", "refused", "refuses", "declined", "unable"}
_MODALS = {"would", "could", "might", "may", "should", "can"}
_CONDITIONS = {"if", "unless", "whether"}
_WISHES = ("hop", "want", "wish", "threat", "offer", "propos", "aim", "seek")
_CLASSES = {
    "REPORTING": ("say", "said", "told", "tell", "report", "announc", "explain", "stated"),
    "PERCEPTION": ("saw", "seen", "watch", "heard", "observ", "notic"),
    "ASPECTUAL": (
        "began",
        "begin",
        "begun",
        "start",
        "stop",
        "continu",
        "finish",
        "ended",
        "resum",
    ),
    "I_STATE": ("believ", "think", "thought", "hop", "want", "expect", "fear", "know", "knew"),
    "I_ACTION": ("tried", "attempt", "promis", "offer", "agre", "decid", "ask", "refus", "order"),
}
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


def _phrase_before(
    words: Sequence[str], tags: Sequence[str], skipped: int, extra: int = 0
) -> list[str]:
    """The noun phrase that ends before the `skipped` last words, and `extra` words before it."""
    start = stop = len(words) - skipped
    while start > 0 and tags[start - 1][:2] in ("JJ", "NN", "CD"):
        start -= 1
    start -= start > 0 and tags[start - 1] == "DT"
    return [word.lower() for word in words[max(start - extra, 0) : stop]]


def polarity(words: Sequence[str], tags: Sequence[str]) -> str:
    """The TimeML polarity of the last word."""
    group = _verb_group(words, tags)
    # As in "no further bleeding" and "denies any pain".
    if tags[-1].startswith("NN") and _DENIALS.intersection(_phrase_before(words, tags, 1, 1)):
        return "NEG"
    # As in "nothing has arrived" and "no injuries were reported".
    if "to" not in group and _NO_SUBJECT.intersection(_phrase_before(words, tags, len(group) + 1)):
        return "NEG"
    refused = (
        "to" in group and " ".join(words[-2 - len(group) : -1 - len(group)]).lower() in _FAILURES
    )
    return "NEG" if refused or _NEGATIONS.intersection(group) else "POS"


def hypothetical(words: Sequence[str], tags: Sequence[str]) -> bool:
    """Whether the last word is under a modal, a condition or a wish. The future is not."""
    group, clause = _verb_group(words, tags), [word.lower() for word in words[:-1]]
    clause = [*takewhile(lambda word: word not in (",", ";", ":", "but"), reversed(clause))]
    governor = clause[len(group)] if len(clause) > len(group) else ""
    wished = "to" in group and governor.startswith(_WISHES)
    return bool(wished or _MODALS.intersection(group) or _CONDITIONS.intersection(clause))


def kind_of_event(words: Sequence[str], tags: Sequence[str]) -> dict[str, str]:
    """TimeML's `class`, `aspect` and `pos` for the last word."""
    word, group = words[-1].lower(), _verb_group(words, tags)
    pos = {"VB": "VERB", "NN": "NOUN", "JJ": "ADJECTIVE"}.get(tags[-1][:2], "OTHER")
    perfect = pos == "VERB" and bool({"has", "have", "had", "'ve"}.intersection(group))
    going_on = tags[-1] == "VBG" and bool((_PAST | _PRESENT | _LINKING).intersection(group))
    aspect = "_".join(["PERFECTIVE"] * perfect + ["PROGRESSIVE"] * going_on) or "NONE"
    fitting = (name for name, stems in _CLASSES.items() if pos == "VERB" and word.startswith(stems))
    return {
        "class": next(fitting, "STATE" if pos == "ADJECTIVE" else "OCCURRENCE"),
        "aspect": aspect,
        "pos": pos,
    }
