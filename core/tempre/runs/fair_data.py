"""Refusing data on which a run's figures would mislead."""

import logging
from collections.abc import Sequence

from tempre.data import overlap
from tempre.data.corpus import Dataset
from tempre.errors import TempreError, some_of
from tempre.runs.folder import Manifest
from tempre.text.documents import Document

log = logging.getLogger(__name__)


def answerable(dataset: Dataset, split: str, run: Manifest) -> Sequence[Document]:
    """The split's documents, with the pairs that the run can label."""
    theirs, own, kinds = dataset.scheme, run.scheme, run.kinds
    documents = dataset.split(split)
    used = {pair.label for document in documents for pair in document.pairs_of()}
    meanings = dict(zip(own.labels(), own.entailments().tolist(), strict=True))
    foreign = [
        label
        for label, meaning in zip(theirs.labels(), theirs.entailments().tolist(), strict=True)
        if label in used and meanings.get(label) != meaning
    ]
    if foreign:
        raise TempreError(
            f"{dataset.name} has the scheme {theirs.name} and the run has {own.name}, in which "
            f"{', '.join(foreign)} are absent or mean something else. Choose data with the "
            "run's labels, or train on this data with --set train.start_from=RUN."
        )
    if theirs.name != own.name:
        log.warning(
            "%s has the scheme %s, and is scored by a run of the scheme %s, which may give "
            "labels that the data never has.",
            *(dataset.name, theirs.name, own.name),
        )
    if skipped := sum(pair.kind not in kinds for d in documents for pair in d.pairs):
        log.warning("Leaving out %d pairs of a kind that the run never learnt.", skipped)
    return [d.with_pairs(pair for pair in d.pairs if pair.kind in kinds) for d in documents]


def refuse_overlap(
    documents: Sequence[Document], seen: Sequence[tuple[str, Sequence[int]]], switch: str
) -> None:
    if repeated := overlap.overlapping(documents, seen):
        raise TempreError(
            f"The run was trained or tuned on {len(repeated)} of these {len(documents)} documents, "
            f"or on near-duplicates ({some_of(repeated)}), so scores would flatter it. "
            f"Choose other data, or pass {switch}."
        )
