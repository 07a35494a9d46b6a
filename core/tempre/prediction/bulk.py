"""Predicting on many documents: in batches, in order, and perhaps in other processes."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from tempre.errors import TempreError
from tempre.output.failures import Failures
from tempre.output.prediction import Prediction
from tempre.parallel import parallel_map
from tempre.prediction.blame import predict_each
from tempre.prediction.pipeline import Pipeline
from tempre.prediction.reading import Input, read_inputs

log = logging.getLogger(__name__)

# Enough text to fill an encoder's batches, and little enough to keep memory flat.
BATCH_CHARACTERS, BATCH_DOCUMENTS = 40_000, 500


def read_batches(files: Sequence[Path], failures: Failures) -> Iterator[list[Input]]:
    return _batches(_named_apart(read_inputs(files, failures)))


def predicted(
    pipeline: Callable[[], Pipeline], batches: Iterable[list[Input]], jobs: int, cluster: str | None
) -> Iterator[list[Prediction | str]]:
    """For each batch, each document's prediction or the message that says why it has none."""
    work = partial(_predict_batch, pipeline)
    with tqdm(desc="Predicting", unit=" documents", leave=False, disable=None, delay=2) as progress:
        for outcomes in parallel_map(work, batches, jobs=jobs, cluster=cluster):
            progress.clear()
            yield outcomes
            progress.update(len(outcomes))


def _named_apart(inputs: Iterable[Input]) -> Iterator[Input]:
    """Ids name output files and a score file's documents, so no two may be alike."""
    uses: Counter[str] = Counter()
    for place, document in inputs:
        name = document.id
        while uses[name.casefold()]:
            uses[document.id.casefold()] += 1
            name = f"{document.id}~{uses[document.id.casefold()]}"
        uses[name.casefold()] = 1
        if name != document.id:
            log.warning("%s: the id %s is taken, so this one is %s.", place, document.id, name)
            document = replace(document, id=name)
        yield Input(place, document)


def _batches(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    batch, size = [], 0
    for each in inputs:
        batch.append(each)
        size += len(each.document.text)
        if size >= BATCH_CHARACTERS or len(batch) == BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _predict_batch(pipeline: Callable[[], Pipeline], batch: list[Input]) -> list[Prediction | str]:
    # Copies, so that the tokens of a finished batch are freed before the next is read.
    outcomes = predict_each(pipeline(), [replace(each.document) for each in batch])
    return [
        f"{each.place}: {outcome}" if isinstance(outcome, TempreError) else outcome
        for each, outcome in zip(batch, outcomes, strict=True)
    ]
