"""The data that a run is measured on, and refusing that on which its figures would mislead."""

import logging
from collections.abc import Sequence

from tempre.data import overlap
from tempre.data.corpus import Dataset
from tempre.data.time_pairs import with_time_pairs
from tempre.errors import TempreError, some_of
from tempre.plugins.registry import load_plugin
from tempre.runs.folder import Manifest
from tempre.scoring.scorer import Scorer
from tempre.scoring.tagger import DEFAULT_TAGGER, tagged
from tempre.temporal.schemes import Scheme
from tempre.text.documents import Document, event_pairs, has_time

log = logging.getLogger(__name__)


def as_scored(documents: Sequence[Document], scorer: Scorer, scheme: Scheme) -> list[Document]:
    """For a scorer that handles times, with their times and the pairs that those are in."""
    if not scorer.handles_times:
        return [d.with_pairs(event_pairs(d)) if any(has_time(d)) else d for d in documents]
    tagger = load_plugin("tagger", DEFAULT_TAGGER)
    return [tagged(with_time_pairs(document, scheme), tagger) for document in documents]


def foreign_labels(documents: Sequence[Document], theirs: Scheme, own: Scheme) -> list[str]:
    """The labels in use that the run lacks, or in which it means something else."""
    used = {pair.label for document in documents for pair in document.pairs_of()}
    meanings = dict(zip(own.labels(), own.entailments().tolist(), strict=True))
    return [
        label
        for label, meaning in zip(theirs.labels(), theirs.entailments().tolist(), strict=True)
        if label in used and meanings.get(label) != meaning
    ]


def answerable(dataset: Dataset, split: str, run: Manifest, scorer: Scorer) -> Sequence[Document]:
    """The split's documents, with the pairs that the run can label."""
    theirs, own, kinds = dataset.scheme, run.scheme, run.kinds
    documents = as_scored(dataset.split(split), scorer, theirs)
    foreign = foreign_labels(documents, theirs, own)
    if foreign and scorer.whole_document and theirs.vague:
        log.info("Each label of the run counts as the one of %s that follows from it.", theirs.name)
    elif foreign:
        raise TempreError(
            f"{dataset.name} has the scheme {theirs.name} and the run has {own.name}, in which "
            f"{', '.join(foreign)} are absent or mean something else. Choose data with the "
            "run's labels, or train on this data with --set train.start_from=RUN."
        )
    elif theirs.name != own.name:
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
