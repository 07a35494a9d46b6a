"""The corpora of `train.also`, as documents in the run's own scheme."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tempre.data import overlap
from tempre.data.corpus import Dataset
from tempre.data.loading import load_data
from tempre.data.time_pairs import with_time_pairs
from tempre.plugins.registry import load_plugin
from tempre.scoring.scorer import Scorer
from tempre.scoring.tagger import DEFAULT_TAGGER, tagged
from tempre.temporal.schemes import Scheme
from tempre.temporal.translation import implied_order, possible_labels
from tempre.text.documents import Document, Pair, both_ways

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OtherCorpora:
    """Each corpus with those of its training documents that no corpus holds out."""

    parts: list[tuple[Dataset, list[Document]]]

    @classmethod
    def of(cls, names: str | None, main: Dataset) -> "OtherCorpora":
        listed = dict.fromkeys(name.strip() for name in (names or "").split(","))
        datasets = [load_data(name) for name in listed if name]
        if not datasets:
            return cls([])
        held_out = [*main.splits.get("dev", ())]
        held_out += [d for each in (main, *datasets) for d in each.splits.get("test", ())]
        known, parts = overlap.sketches(held_out), []
        for dataset in datasets:
            if repeated := overlap.overlapping(dataset.split("train"), known):
                log.info("Left %d held-out documents out of %s.", len(repeated), dataset.name)
            parts.append((dataset, [d for d in dataset.split("train") if d.id not in repeated]))
        return cls(parts)

    def documents(self) -> list[Document]:
        return [document for _, own in self.parts for document in own]

    def with_all_events(self) -> list[Document]:
        return [d for dataset, own in self.parts if dataset.marks_all_events for d in own]

    def translated(self, scheme: Scheme, scorer: Scorer, flip: bool) -> list[Document]:
        """With the pairs with times, and all that the labels imply, for a scorer of such pairs."""
        times, far = scorer.handles_times, scorer.whole_document
        tagger, found = load_plugin("tagger", DEFAULT_TAGGER), []
        for dataset, documents in self.parts:
            theirs, labels = dataset.scheme, possible_labels(dataset.scheme, scheme)
            for given in documents:
                document = tagged(with_time_pairs(given, theirs), tagger) if times else given
                document = both_ways(document, theirs) if flip and theirs.reversible else document
                stated = {frozenset((p.source, p.target)) for p in document.pairs_of()}
                pairs = [replace(p, label=labels[str(p.label)]) for p in document.pairs_of()]
                if far:
                    ends = {e.id for e in (*document.events, *(document.times if times else ()))}
                    pairs += (
                        pair
                        for pair in implied_order(document, theirs, scheme)
                        if pair.target in ends and {pair.source, pair.target} not in stated
                    )
                found.append(document.with_pairs(_labelled(pairs)))
        return [document for document in found if document.pairs]


def _labelled(pairs: Sequence[Pair]) -> list[Pair]:
    return [pair for pair in pairs if pair.label]
