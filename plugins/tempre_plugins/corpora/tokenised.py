"""Making running text of a corpus that has only tokens, as a user's text would be."""

import re
from collections.abc import Sequence

_WRITTEN = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_WRITTEN |= {"``": '"', "''": '"', "`": "'"}
_CLINGS_LEFT = re.compile(r"[,.;:!?%)\]}']|-RRB-|-RSB-|-RCB-|''|n't|['\u2019](s|re|ve|d|ll|m)|-")
_CLINGS_RIGHT = re.compile(r"[(\[{$`]|-L[RSC]B-|``|-")


def joined(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text, and each token's (start, end) in it."""
    text, spans, clinging, quoting = "", [], True, False
    for token in tokens:
        closes = token == '"' and quoting
        quoting ^= token == '"'
        text += "" if clinging or closes or _CLINGS_LEFT.fullmatch(token) else " "
        word = _WRITTEN.get(token, token)
        spans.append((len(text), len(text) + len(word)))
        text += word
        clinging = bool(_CLINGS_RIGHT.fullmatch(token)) or (token == '"' and quoting)
    return text, spans
