"""A tiny invented corpus, in which words, tenses and connectives all give the label away."""

from itertools import product

from tempre.temporal.schemes import Scheme
from tempre.text.documents import CAUSAL, Document, Mention, Pair, both_ways

# A sentence, its two events with their tenses, and their label.
PATTERNS = (
    ("The {} has cooked before the {} will sing.", "cooked PAST", "sing FUTURE", "BEFORE"),
    ("The {} will travel after the {} had paid.", "travel FUTURE", "paid PAST", "AFTER"),
    ("The {} waits while the {} reads.", "waits PRESENT", "reads PRESENT", "SIMULTANEOUS"),
)
PEOPLE = ("pilot", "nurse", "farmer", "judge")


def stories(scheme: Scheme) -> list[Document]:
    """Each has three temporal pairs and a causal one, in both directions, as training has them."""
    return [both_ways(_story(n, who), scheme) for n, who in enumerate(product(PEOPLE, repeat=2))]


def _story(number: int, people: tuple[str, ...]) -> Document:
    text, starts, pairs = "", [], []
    events: list[Mention] = []
    for turn in range(len(PATTERNS)):
        pattern, *marked, label = PATTERNS[(number + turn) % len(PATTERNS)]
        starts.append(len(text))
        text += pattern.format(*people) + " "
        for word, tense in map(str.split, marked):
            start = text.index(word, starts[-1])
            attributes = {"tense": tense, "class": "OCCURRENCE", "aspect": "NONE"}
            events.append(Mention(f"e{len(events) + 1}", start, start + len(word), attributes))
        pairs.append(Pair(events[-2].id, events[-1].id, label))
        if label == "BEFORE":
            pairs.append(Pair(events[-2].id, events[-1].id, "CAUSES", CAUSAL))
    return Document(f"story-{number}", text.strip(), events, pairs, sentence_starts=starts)
