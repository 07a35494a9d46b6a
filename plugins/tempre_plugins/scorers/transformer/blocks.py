"""Cutting a document into blocks of sentences, each encoded once for all its pairs."""

from collections.abc import Iterator
from typing import NamedTuple

import tempre

# Distant pairs are scored across groups of this many blocks, which bounds an example's memory.
BLOCKS_A_GROUP = 4


class Linked(NamedTuple):
    """A pair, and the blocks that its two events are read from."""

    pair: tempre.Pair
    blocks: tuple[int, int]


def block_tokens(document: tempre.Document, block: int, size: int) -> range:
    """Neighbouring blocks share a sentence, so any two adjacent sentences are in one block."""
    sentences = document.sentences[block * (size - 1) :][:size]
    return range(sentences[0].start, sentences[-1].stop)


def grouped_pairs(document: tempre.Document, size: int) -> Iterator[list[Linked]]:
    """The pairs, in groups that each need few blocks."""
    last = max(len(document.sentences) - 2, 0) // (size - 1)
    linked = []
    for pair in document.pairs:
        sentences = document.sentence_of(pair.source), document.sentence_of(pair.target)
        source, target = (min(sentence // (size - 1), last) for sentence in sentences)
        first = min(source, target)
        together = max(sentences) < first * (size - 1) + size
        linked.append(Linked(pair, (first, first) if together else (source, target)))
    distant = sum(source != target for _, (source, target) in linked)
    span = BLOCKS_A_GROUP if distant > len(linked) / 10 else 1
    groups: dict[frozenset[int], list[Linked]] = {}
    for each in linked:
        groups.setdefault(frozenset(block // span for block in each.blocks), []).append(each)
    yield from groups.values()
