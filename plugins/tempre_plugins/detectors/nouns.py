"""Rules for nouns that name events, which a detector that learnt from news often misses."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources

import tempre

# Procedures, and what befalls a patient.
_ENDING = re.compile(
    r"\w{2}(?:ectomy|o[st]omy|oscopy|plasty|ography|ogram|centesis|cardia)|therapy"
)
_DATING = re.compile(r"\s+(?:on|(?:is |was )?(?:due|booked|scheduled|planned)(?: for| on)?)\s+")
# What a note says of a test or a finding, which it often names by initials.
_RECORDED = ("performed", "done", "confirmed", "diagnosed", "repeated")
_NOUNS = ("NN", "NNS")


@cache
def _listed() -> frozenset[str]:
    words = (resources.files(__package__) / "event_nouns.txt").read_text(encoding="utf-8")
    return frozenset(words.split())


def event_nouns(document: tempre.Document) -> Iterator[int]:
    """The tokens that are listed, have a telling ending, or are dated with no verb before them."""
    tokens, tags = document.tokens, [*document.tags, ""]
    dates = {time.start for time in document.times if time.attributes.get("type") == "DATE"}
    for sentence in document.sentences:
        has_verb = False
        for index in sentence:
            token, word = tokens[index], tokens[index].text.lower()
            # A capital within a sentence marks a name, and a noun before another only describes it.
            named = token.text.istitle() and index > sentence.start and tags[index - 1] != ":"
            describes = (
                tags[index + 1] in _NOUNS
                and tokens[index + 1].start not in dates
                and not tokens[index + 1].text.endswith("ed")
            )
            link = _DATING.match(document.text, token.end)
            dated = link and link.end() in dates and tags[index] in _NOUNS
            dated = dated and link and (not has_verb or link[0].split() != ["on"])
            following = tokens[index + 1].text if index + 1 in sentence else ""
            dated = dated or (token.text.isupper() and len(word) > 1 and following in _RECORDED)
            if not (named or describes) and (word in _listed() or _ENDING.search(word) or dated):
                yield index
            has_verb |= tags[index].startswith("VB")
