"""Predictions whose truth is known, since they are read off intervals drawn at random."""

import random
import re
from itertools import pairwise

import numpy as np

import tempre

# fmt: off
VERBS = [
    "arrived", "left", "warned", "collapsed", "announced", "rebuilt", "met", "investigated", "fell",
]
# fmt: on


def made_up(count, seed=0, scheme=tempre.INTERVALS, reach=5):
    """A story that mostly moves forward, with some flashbacks, vague pairs and changed ones."""
    chance = random.Random(seed)
    words = [chance.choice(VERBS) for _ in range(count)]
    text = " ".join(f"Then the crew of boat {n} {word} again." for n, word in enumerate(words))
    found = re.finditer(r"\w+(?= again)", text)
    events = [tempre.Mention(f"e{n}", *match.span()) for n, match in enumerate(found)]
    starts = [2 * (n + chance.choice([0, 0, 1, 2, -2, -6])) for n in range(count)]
    intervals = [(start, start + chance.choice([1, 1, 1, 7])) for start in starts]
    relations = []
    for first in range(count):
        for second in range(first + 1, min(first + 1 + reach, count)):
            holds = scheme.holds(np.array([*intervals[first], *intervals[second]]))
            true = [label for label, yes in zip(scheme.labels(), holds, strict=True) if yes]
            definite = [label for label in true if label != "VAGUE"]
            label = definite[0] if definite and chance.random() < 0.8 else "VAGUE"
            other = chance.choice([each for each in scheme.labels() if each != label])
            local = other if chance.random() < 0.04 else label
            probability = chance.uniform(0.3, 1)
            relations.append(tempre.Relation(f"e{first}", f"e{second}", label, probability, local))
    return prediction_of(text, events, relations, scheme)


def prediction_of(text, events, relations, scheme=tempre.INTERVALS, name="story"):
    pairs = [tempre.Pair(r.source, r.target, r.label, r.kind) for r in relations]
    return tempre.Prediction(tempre.Document(name, text, events, pairs), scheme, relations)


HOSTILE = ["</script><b>", '=1+1,"x"', "\\N&amp;<i>", "{{7*7}}", "caf\u00e9\U0001f600", "-->]]>"]


def hostile():
    """Markup, formulas and escapes as a text's events, as their ids and as the document's id."""
    text = " and\r\n".join(HOSTILE) + " <img src=x onerror=alert(1)>"
    events = [tempre.Mention(w, text.index(w), text.index(w) + len(w)) for w in HOSTILE]
    relations = [
        tempre.Relation(source, target, "BEFORE", 0.25, "AFTER")
        for source, target in pairwise(HOSTILE)
    ]
    return prediction_of(text, events, relations, name='@<u>"id"\\')
