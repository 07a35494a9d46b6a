"""Whether a full stop after an abbreviation also ends the sentence."""

import re
from collections.abc import Iterator

_MONTHS = "jan feb mar apr jun jul aug sep sept oct nov dec"
_WEEKDAYS = "mon tue tues wed weds thu thur thurs fri sat sun"
_OTHERS = "approx ca est dept fig figs no nos vol pp para ref hr hrs min mins wk wks yr yrs"
_TITLES = "mr mrs ms dr prof sgt capt lt col maj cmdr cpl pvt insp det supt"
# In small letters these are words.
_ALSO_WORDS = {"mar", "wed", "sat", "sun", "no", "fig"}

_ABBREVIATION = re.compile(
    rf"(?<![^\W\d])(?:(?P<title>{'|'.join(_TITLES.split())})"
    rf"|{'|'.join(f'{_MONTHS} {_WEEKDAYS} {_OTHERS}'.split())}"
    r"|(?<=\d)(?:st|nd|rd|th)|[ap]\.m)\.\s+(?=\S)",
    re.IGNORECASE,
)
_CALENDAR = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sept?(?:ember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?"
    r"|(?:Mon|Tues?|Wed(?:nes|s)?|Thu(?:rs?)?|Fri|Sat(?:ur)?|Sun)(?:day)?)"
)
# Capitalised words that go on with a date or a time: "Monday", "EST", "New York time".
_GOES_ON = re.compile(
    rf"(?:{_CALENDAR}|Eastern|Central|Mountain|Pacific|Christmas|Easter|I|[A-Z]{{2,}}"
    r"|(?:[A-Z]\w+\s+){1,3}[Tt]ime(?<![Tt]he time)(?<![Tt]his time))\b"
)
_OPENING_MARKS = "\"'`\u2018\u201c"
# As in "At 9 a.m. Smith left", where no sentence has been said yet.
_MERE_LEAD_IN = re.compile(
    r"(?:^|[.!?:\n]\s*)\W*(?:at|on|by|in|from|since|until|around|about|before|after)\s+"
    r"(?:(?:about|around|the|\S*\d\S*)\s+){0,3}\S*$",
    re.IGNORECASE,
)


def sentence_ends(text: str) -> Iterator[tuple[range, bool]]:
    """For each: the offsets from its stop to the next word, and whether a sentence ends there."""
    for found in _ABBREVIATION.finditer(text):
        word = found[0].rstrip()
        if word[:-1] in _ALSO_WORDS:
            continue
        stop, ahead = found.start() + len(word), text[found.end() : found.end() + 60]
        following = ahead.lstrip(_OPENING_MARKS)
        ends = following[:1].isupper() and not _GOES_ON.match(following)
        if found["title"] and not (word.islower() or word == "MS."):
            ends = False
        ends = ends and not _MERE_LEAD_IN.search(text, max(stop - 40, 0), stop)
        yield range(stop, found.end() + len(ahead) - len(following) + 1), ends
