"""The temporal dependency graphs of Yao et al. (2020)."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate

import tempre
from tempre_plugins.corpora.files import PublicCorpus, files_in
from tempre_plugins.corpora.tokenised import joined

SCHEME = tempre.Scheme(
    "tdg",
    {
        "BEFORE": "source.end < target.start",
        "AFTER": "source.start > target.end",
        "OVERLAP": "source.start < target.end, source.end > target.start",
        "INCLUDES": "source.start <= target.start, source.end >= target.end",
        "IS_INCLUDED": "source.start >= target.start, source.end <= target.end",
    },
    {"BEFORE": "AFTER", "OVERLAP": "OVERLAP", "INCLUDES": "IS_INCLUDED"},
)
LABELS = {"before": "BEFORE", "after": "AFTER", "overlap": "OVERLAP", "included": "IS_INCLUDED"}


class TDG(PublicCorpus):
    """TDG: 500 Wikinews articles, in which each event is tied to a time and to another event."""

    scheme = SCHEME
    terms = "TDG's labels are by Yao et al. (2020), who state no terms. Its text is from Wikinews."

    def files(self) -> Sequence[str]:
        return files_in("tdg")

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder, splits = self.folder(), {}
        for split in ("train", "dev", "test"):
            content = (folder / f"tdg/{split}.txt").read_text(encoding="utf-8-sig")
            articles = re.split(r"^filename:", content, flags=re.MULTILINE)[1:]
            splits[split] = [_read(own, f"{split}-{n}") for n, own in enumerate(articles, start=1)]
        return splits


def _read(article: str, name: str) -> tempre.Document:
    """An edge says how its child relates to its parent. The first line is the article's date."""
    words, _, edges = article.partition("\nEDGE_LIST")
    dateline, *sentences = (line.split() for line in words.split("\n")[1:])
    text, spans = joined([token for sentence in sentences for token in sentence])
    firsts = [0, *accumulate(map(len, sentences))]
    date = {"type": "DATE", "functionInDocument": "CREATION_TIME"}
    with suppress(tempre.TempreError):
        date["value"] = tempre.parse_date(joined(dateline)[0])
    mentions: dict[str, dict[str, tempre.Mention]] = {"Event": {}, "Timex": {}}
    rows = [line.split() for line in edges.strip().splitlines()]

    def named(node: str) -> str:
        return "t0" if node.startswith("0_") else node

    for child, kind, _, _ in rows:
        sentence, first, last = map(int, child.split("_"))
        if sentence:
            start, end = (
                spans[firsts[sentence - 1] + first][0],
                spans[firsts[sentence - 1] + last][1],
            )
            mentions[kind][child] = tempre.Mention(child, start, end)
    events = mentions["Event"]
    times = [tempre.Mention("t0", 0, 0, date)]
    times += [time for node, time in mentions["Timex"].items() if node not in events]
    known = {*events, *(time.id for time in times)}
    stated = {
        (child, named(parent)): tempre.Pair(child, named(parent), LABELS[relation])
        for child, _, parent, relation in rows
        if relation in LABELS and child in events and named(parent) in known - {child}
    }
    return tempre.Document(
        name,
        text,
        tuple(sorted(events.values(), key=lambda event: event.start)),
        tuple(pair for pair in stated.values() if pair.target in events),
        tuple(times),
        tuple(pair for pair in stated.values() if pair.target not in events),
        tuple(spans[first][0] for first in firsts[:-1] if first < len(spans)),
    )
