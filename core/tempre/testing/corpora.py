"""Corpora are held to valid spans and labels, a coherent scheme and clean splits."""

from collections import Counter
from functools import cached_property
from itertools import combinations, product

import numpy as np

from tempre.data.corpus import Dataset
from tempre.data.loading import load_data
from tempre.errors import some_of
from tempre.testing.suite import Suite, require
from tempre.text.documents import Document, Mention

# Real annotations now and then mark part of a word. Wrong offsets do so nearly always.
MOST_RAGGED = 0.05


class CorpusSuite(Suite):
    def check_has_labelled_pairs(self) -> None:
        # Loading has refused unknown splits, labels and events, and spans outside the text.
        require(any(document.pairs for document in self._documents), "It has no pairs.")

    def check_spans_fit_words(self) -> None:
        events = [(d, event) for d in self._documents for event in d.events]
        ragged = [f"{d.event_text(e.id)!r} in {d.id}" for d, e in events if _ragged(d.text, e)]
        require(
            len(ragged) <= MOST_RAGGED * len(events),
            f"{len(ragged)} of {len(events)} events cut a word or end in a space: "
            f"{some_of(ragged, 3)}. Offsets count characters, and the end is exclusive.",
        )
        for document in self._documents:
            for time in document.times:
                within = 0 <= time.start <= time.end <= len(document.text)
                require(within, f"In {document.id}, the time {time.id} lies outside the text.")

    def check_scheme_is_coherent(self) -> None:
        scheme = self._dataset.scheme
        layouts = np.array([a + b for a, b in product(combinations(range(4), 2), repeat=2)])
        forward = dict(zip(scheme.labels(), scheme.holds(layouts).T, strict=True))
        backward = dict(zip(scheme.labels(), scheme.holds(layouts[:, [2, 3, 0, 1]]).T, strict=True))
        for label, truth in forward.items():
            require(truth.any(), f"No two intervals have the meaning of {label}.")
        for label, inverse in scheme.inverses.items():
            mirrored = np.array_equal(forward[label], backward[inverse])
            require(mirrored, f"The meaning of {inverse} is not that of {label} reversed.")

    def check_splits_share_no_document(self) -> None:
        splits = self._dataset.splits.values()
        texts = Counter(text for split in splits for text in {d.text for d in split if d.pairs})
        shared = sorted({d.id for d in self._documents if texts[d.text] > 1})
        require(not shared, f"These have the same text as one in another split: {some_of(shared)}.")

    def check_loads_the_same_twice(self) -> None:
        same = load_data(self.new_plugin()).digest == self._dataset.digest
        require(same, "A second load gives other documents. Sort files, and seed any shuffle.")

    @cached_property
    def _dataset(self) -> Dataset:
        return load_data(self.plugin)

    @cached_property
    def _documents(self) -> list[Document]:
        return [document for split in self._dataset.splits.values() for document in split]


def _ragged(text: str, event: Mention) -> bool:
    words = text[event.start : event.end]
    # Only scripts that have letter case are sure to put spaces between words.
    edges = (text[max(edge - 1, 0) : edge + 1] for edge in (event.start, event.end))
    cut = any(len(edge) == 2 and all(c.lower() != c.upper() for c in edge) for edge in edges)
    return cut or words != words.strip()
