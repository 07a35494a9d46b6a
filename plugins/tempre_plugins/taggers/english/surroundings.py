"""What a time's place in its line and its sentence says of it."""

import re

from tempre_plugins.taggers.english.cleaning import BREAK
from tempre_plugins.taggers.english.tense import SENTENCE_END

REACH = 200
# A title is no longer than this.
TITLE = 120

_LINE_END = re.compile(f"[\n{BREAK}]")
_LEADS_IN = re.compile(
    r"(?:\b(?!dated?\b)[a-z]+|\b(?i:on|in|at|by|from|until|since|before|after|of))[\s,]*"
    r"(?:the\s)?\Z"
)
# "Admitted: 4 May" tells of that day, and "Sent: 4 May" was written on it.
_LABELLED = re.compile(r"(?:\b(?!(?:dated?|sent|written|time)\b)[a-z]+:\s?|\()\Z", re.IGNORECASE)
_NO_TITLE = re.compile(r"\b(?:I|[Ww]e|[Hh]e|[Ss]he|[Tt]hey|[Yy]ou|was|were|had)\s[a-z]")
_RUNS_ON = re.compile(r"[ ,]*[a-z]")
_ATTRIBUTION = re.compile(rf"[^{BREAK}]{{0,120}}?\b(?:wrote|writes|schrieb|écrit)\s?:")
_SET_OFF = re.compile(r"(?:[,(\u2013\u2014]|\s-+)\s?(?:(?!and|but|then|or|so)[a-z]+\s){0,3}\Z")
_CAME = re.compile(
    r"\b(?:c[ao]mes?|coming|(?:this|that|which|it)\s(?:was|is))\s(?:[a-z]+\s){0,3}\Z", re.I
)
_OPENING = re.compile(
    r"\W*(?:\w+(?:\s\w+)?,|(?:on|in|at|by|after|before|when|while|as|although|though|during|despite"
    r"|following|because|since|with|upon|once|if|due)\b)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(rf"[,;:()\u2013\u2014{BREAK}]|\s-+\s")


def heads_an_entry(text: str, start: int, end: int) -> bool:
    """Whether a time stands over what was written then, as in a letter, a diary or a mail."""
    if _ATTRIBUTION.match(text, end):
        return True
    lead = text[max(start - 20, 0) : start].rpartition(BREAK)[2]
    if _LABELLED.search(lead):
        return False
    if (title := _LINE_END.search(text, 0, TITLE)) and end <= title.start():
        if _NO_TITLE.search(text, 0, title.start()):
            return False
        # A line that was only wrapped runs on.
        return title[0] == BREAK or not _RUNS_ON.match(text, title.end())
    return not _LEADS_IN.search(lead) and not _RUNS_ON.match(text, end)


def sentence_around(text: str, start: int, end: int) -> range:
    before = SENTENCE_END.split(text[max(start - REACH, 0) : start + 1])[-1]
    after = SENTENCE_END.split(text[end : end + REACH])[0]
    return range(start + 1 - len(before), end + len(after))


def clause_from(text: str, start: int, end: int) -> range:
    """From a time to the end of what it is counted from: "a week after she was charged"."""
    last = sentence_around(text, start, end).stop
    mark = _CLAUSE_END.search(text, end, last)
    return range(start, mark.start() if mark else last)


def restates(text: str, start: int, end: int, origin: int) -> bool:
    """Whether a time says once more when its origin was, as in "on Thursday, a week after"."""
    sentence, reach = sentence_around(text, start, end), max(start - 40, 0)
    if origin > start:
        return origin in sentence
    if _CAME.search(text, reach, start):
        return True
    set_off = _SET_OFF.search(text, max(reach, sentence.start), start)
    # After "However," or "On 3 May," the sentence's own event is yet to come.
    told = set_off and not _OPENING.match(text, sentence.start, start)
    return bool(told or (set_off and origin in sentence))
