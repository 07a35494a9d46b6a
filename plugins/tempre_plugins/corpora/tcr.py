"""TCR, the Temporal and Causal Reasoning corpus (Ning, Feng, Wu and Roth, 2018)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import tempre
from tempre_plugins.corpora.files import PublicCorpus, files_in
from tempre_plugins.corpora.labels import Row, labelled, read_rows

CAUSAL_LABELS = {"causes": "CAUSES", "caused_by": "CAUSED_BY"}
TEST = (
    "2010.01.08.facebook.bra.color",
    "2010.01.12.haiti.earthquake",
    "2010.01.12.turkey.israel",
    "2010.01.13.google.china.exit",
    "2010.01.13.mexico.human.traffic.drug",
)


class TCR25(PublicCorpus):
    """TCR as shipped, all 25 documents as test: start points, and causal pairs."""

    scheme = tempre.START_POINTS
    terms = (
        "TCR holds full news articles and states no licence. Use it for research, and cite "
        "Ning, Feng, Wu and Roth (2018), Joint Reasoning for Temporal and Causal Relations."
    )

    def files(self) -> Sequence[str]:
        return files_in("tcr")

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        texts, rows = {}, []
        for name in sorted(files_in("tcr/temporal")):
            text = tempre.read_timeml(folder / name)
            times = {time.id for time in text.times}
            with_times = [link for link in text.links if times & {link.source, link.target}]
            rows += [Row(text.id, link, name) for link in text.links if link not in with_times]
            line_starts = tuple(match.end() for match in re.finditer("\n", text.text))
            texts[text.id] = replace(text, links=tuple(with_times), sentence_starts=line_starts)
        for row in read_rows(folder / "tcr/allClinks.txt", CAUSAL_LABELS):
            rows.append(row._replace(pair=replace(row.pair, kind="causal")))
        return {"test": labelled(texts, rows)}


class TCR(TCR25):
    """TCR as the paper used it: 20 and 5 documents, with unlinked neighbouring pairs as VAGUE."""

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        documents = [_filled(document) for document in super().load()["test"]]
        rest = [document for document in documents if document.id not in TEST]
        # The paper drew four dev documents and does not name them. These are every fifth by name.
        dev = rest[4::5]
        return {
            "train": [document for document in rest if document not in dev],
            "dev": dev,
            "test": [document for document in documents if document.id in TEST],
        }


def _filled(document: tempre.Document) -> tempre.Document:
    breaks = [match.end() for match in re.finditer(r"\n\s*", document.text)]
    line = {event.id: sum(start <= event.start for start in breaks) for event in document.events}
    linked = {frozenset((pair.source, pair.target)) for pair in document.pairs_of()}
    vague = [
        tempre.Pair(source, target, "VAGUE")
        for source, target in combinations(line, 2)
        if line[target] - line[source] <= 1 and frozenset((source, target)) not in linked
    ]
    return document.with_pairs([*document.pairs, *vague])
