"""Clock times in four figures that head the entries of a log, where they look like years."""

import re

# After any bullet or table rule, and before words.
_HEAD = re.compile(r"^[ \t>|*\u2022-]*(\d{4})(?=[ \t:|\u2013\u2014-]+[^\W\d])", re.MULTILINE)
FEWEST_ENTRIES = 3
YEARS_THAT_HEAD_ENTRIES = range(1000, 2101)


def logged_times(text: str) -> dict[int, tuple[int, int]]:
    """By start, each one's hour and minute. All must be clock times, and one must be no year."""
    heads = {head.start(1): int(head[1]) for head in _HEAD.finditer(text)}
    times = {start: divmod(number, 100) for start, number in heads.items()}
    is_log = (
        len(times) >= FEWEST_ENTRIES
        and all(hour < 24 and minute < 60 for hour, minute in times.values())
        and any(number not in YEARS_THAT_HEAD_ENTRIES for number in heads.values())
    )
    return times if is_log else {}
