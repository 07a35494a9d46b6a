"""Whether the clause of a time expression looks back or ahead."""

import re

from tempre_plugins.taggers.english.cleaning import BREAK
from tempre_plugins.taggers.english.matching import Expression
from tempre_plugins.taggers.english.rulebook import Rulebook

REACH, FAR = 200, 9
_NO_PAST = re.compile(r"\b(?:be|is|are|being|an?|the)\s+(?:\w+ly\s+)?\Z")
_AIM = re.compile(r"\b(?:to|for)\s+\Z|\bto (?:be|re\w+)\b|\b(?:must|should|could|may)\b")
SENTENCE_END = re.compile(
    r"(?<!\b[A-Z]\w)(?<!\b[A-Z]\w\w)(?<!\.\w)[.!?][\"'\u201d]*\s+(?=\W?[A-Z])"
    # After a short word such as "Act" or "Mrs", only the next word tells.
    r"|\.\s+(?=(?:In|On|At|By|The|He|She|It|They|We|But)\s)"
    f"|{BREAK}"
)
_CLAUSE_END = re.compile(r"[;:]|\b(?:and|but)\b")
_DEADLINE = re.compile(r"\b(?:until|till|through|by)\s+\Z", re.IGNORECASE)
_OF_A_LIFE = re.compile(
    r"\b(?:born|birth\w*|d\.?o\.?b|b\.|died|death|deceased|buried|baptised|baptized|married)"
    r"[^\d;]{0,30}\Z",
    re.IGNORECASE,
)


def century_way(text: str, expression: Expression, rules: Rulebook) -> str:
    """Where to seek a year of two digits: `life` for a birth or a death, or else by the tense."""
    if expression.slots.get("year", 100) >= 100:
        return ""
    tense = tense_at(text, expression.start, expression.end, rules)
    of_a_life = is_of_a_life(text, expression.start)
    return "life" if of_a_life and tense not in ("future", "due") else tense


def is_of_a_life(text: str, start: int) -> bool:
    return bool(_OF_A_LIFE.search(text, max(start - 50, 0), start))


def is_foretold(text: str, start: int, rules: Rulebook) -> bool:
    """Whether a word of the time's own clause looks ahead, or else the sentence has none before."""
    sentence = SENTENCE_END.split(text[max(start - REACH, 0) : start + 1])[-1][:-1]
    clause = _CLAUSE_END.split(sentence)[-1]
    ahead = [
        any(cue["future"] for cue in rules.tense.finditer(part)) for part in (clause, sentence)
    ]
    return ahead[0] or not ahead[1] or bool(_DEADLINE.search(clause))


def tense_at(text: str, start: int, end: int, rules: Rulebook) -> str:
    """`past`, `future`, `due`, `present`, or nothing where the verb is far off or unclear."""
    sentence = SENTENCE_END.split(text[max(start - REACH, 0) : start + 1])[-1][:-1]
    ahead = SENTENCE_END.split(text[end : end + REACH])[0]
    clause = _CLAUSE_END.split(sentence)[-1]
    cues = [*rules.tense.finditer(clause)]
    # In "will be closed" and "will see an injured man", the participle says nothing.
    cues = [cue for cue in cues if not _NO_PAST.search(clause, 0, cue.start()) or not cue["past"]]
    deadline, last = _DEADLINE.search(clause), cues[-1].lastgroup if cues else None
    if deadline and last != "past" and (cues or clause != sentence):
        return "future"
    if ahead.startswith(("'s", "\u2019s")) and last != "past":
        return ""
    if last == "past":
        between = clause[cues[-1].end() :]
        return "" if deadline or _AIM.search(between) or len(between.split()) > FAR else "past"
    earlier = [*rules.tense.finditer(sentence)]
    nearest = earlier[-1] if earlier else rules.tense.search(_AIM.split(ahead)[0])
    return last or (str(nearest.lastgroup) if nearest else "")
