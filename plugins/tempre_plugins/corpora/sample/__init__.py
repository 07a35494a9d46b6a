"""The sample corpus: original stories whose labels follow from each event's time interval.

A story has one sentence a line. `[struck 20-21]` is an event from time 20 to 21 on the story's own
axis, and `[hire ~70-99]` one that lies somewhere in that window. `causes` names [cause, effect].
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib import resources
from itertools import combinations
from typing import Any, NamedTuple

import tempre

MARK = re.compile(r"\[(\S+) (~?)(\d+)-(\d+)\]")


class Timing(NamedTuple):
    start: int
    end: int
    exact: bool


class Sample(tempre.Corpus):
    """48 short, original, model-labelled stories that need no download. Not a benchmark."""

    scheme = tempre.INTERVALS
    notice = (
        "The sample corpus is small and model-labelled, so its scores are no benchmark. "
        "--data tbdense gives the paper's."
    )

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        splits = {}
        for split in ("train", "dev", "test"):
            source = (resources.files(__name__) / f"{split}.toml").read_text(encoding="utf-8")
            splits[split] = [_document(story) for story in tomllib.loads(source)["story"]]
        return splits


def _label(first: Timing, second: Timing) -> str:
    if first.end < second.start:
        return "BEFORE"
    if second.end < first.start:
        return "AFTER"
    if first.exact and first.start < second.start and second.end < first.end:
        return "INCLUDES"
    if second.exact and second.start < first.start and first.end < second.end:
        return "IS_INCLUDED"
    return "SIMULTANEOUS" if first == second and first.exact else "VAGUE"


def _document(story: Mapping[str, Any]) -> tempre.Document:
    marked = story["text"]
    text = MARK.sub(r"\1", marked)
    events: list[tempre.Mention] = []
    timings, lines, words = {}, {}, {}
    for mark in MARK.finditer(marked):
        name, start = f"e{len(events) + 1}", len(MARK.sub(r"\1", marked[: mark.start()]))
        events.append(tempre.Mention(name, start, start + len(mark[1])))
        timings[name] = Timing(int(mark[3]), int(mark[4]), exact=not mark[2])
        lines[name], words[name] = text.count("\n", 0, start), mark[1]
    causes = {tuple(link) for link in story["causes"]}
    pairs = []
    for source, target in combinations(timings, 2):
        if lines[target] - lines[source] <= 1:
            pairs.append(tempre.Pair(source, target, _label(timings[source], timings[target])))
        for label, link in (("CAUSES", (source, target)), ("CAUSED_BY", (target, source))):
            if (words[link[0]], words[link[1]]) in causes:
                pairs.append(tempre.Pair(source, target, label, "causal"))
    starts = tuple(match.end() for match in re.finditer("\n", text))
    return tempre.Document(story["id"], text, tuple(events), tuple(pairs), sentence_starts=starts)
