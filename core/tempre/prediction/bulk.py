"""Predicting on many documents: in batches, in order, and perhaps in other processes."""

import logging
import os
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path

from tqdm import tqdm

from tempre.errors import TempreError
from tempre.files import PathLike
from tempre.learning.runs import Run, load_run
from tempre.parallel import parallel_map
from tempre.plugins.settings import Settings
from tempre.prediction.failures import Failures
from tempre.prediction.predictor import Predictor
from tempre.prediction.reading import Input, input_files, read_inputs
from tempre.prediction.result import Prediction
from tempre.structured.decoder import Decoder
from tempre.temporal.inference import Constraints

log = logging.getLogger(__name__)

# Enough text to fill an encoder's batches, and little enough to keep memory flat.
BATCH_CHARACTERS, BATCH_DOCUMENTS = 40_000, 500


def predict_files(
    run: Run,
    paths: PathLike | Iterable[PathLike],
    *,
    decoder: str | Decoder | None = None,
    constraints: Constraints | None = None,
    settings: Settings | None = None,
    window: int | None = None,
    jobs: int = 1,
    cluster: str | None = None,
) -> Iterator[Prediction]:
    """A prediction for each document of these files and folders, in order, as they are ready.

    `-` is standard input. A bad document is logged and the others go on, and `TempreError` is
    raised after the last. `jobs` counts processes, and `cluster` is a Dask scheduler's address.
    """
    files = input_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    predictor, failures = Predictor(run, decoder, constraints, settings or {}, window), Failures()

    def stream() -> Iterator[Prediction]:
        for outcomes in predicted(predictor, read_batches(files, failures), jobs, cluster):
            for outcome in outcomes:
                if isinstance(outcome, str):
                    failures.report(outcome)
                else:
                    yield outcome
        failures.raise_if_any()

    return stream()


def read_batches(files: Sequence[Path], failures: Failures) -> Iterator[list[Input]]:
    return _batches(_named_apart(read_inputs(files, failures)))


def predicted(
    predictor: Predictor, batches: Iterable[list[Input]], jobs: int, cluster: str | None
) -> Iterator[list[Prediction | str]]:
    """For each batch, each document's prediction or the message that says why it has none."""
    work = _Remote.of(predictor) if jobs > 1 or cluster else partial(_predict_batch, predictor)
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


def _predict_batch(predictor: Predictor, batch: list[Input]) -> list[Prediction | str]:
    # Copies, so that the tokens of a finished batch are freed before the next is read.
    outcomes = predictor.many([replace(each.document) for each in batch])
    return [
        f"{each.place}: {outcome}" if isinstance(outcome, TempreError) else outcome
        for each, outcome in zip(batch, outcomes, strict=True)
    ]


@dataclass(frozen=True)
class _Remote:
    """What a worker needs to make the same predictor. Each process loads the run once a job."""

    path: Path
    device: str
    scorer_settings: Settings = field(compare=False)
    decoder: Decoder = field(compare=False)
    constraints: Constraints = field(compare=False)
    window: int
    job: uuid.UUID = field(default_factory=uuid.uuid4)

    @classmethod
    def of(cls, predictor: Predictor) -> "_Remote":
        run, inference = predictor.run, predictor.inference
        if run.path is None:
            raise TempreError("Workers load the run from its folder. Call run.save(FOLDER) first.")
        changes = {f"scorer.{key}": value for key, value in run._scorer_changes.items()}
        decoding = inference.decoder, inference.sets
        return cls(run.path.resolve(), run._device, changes, *decoding, predictor.window)

    def __call__(self, batch: list[Input]) -> list[Prediction | str]:
        return _predict_batch(_predictor(self), batch)


@lru_cache(maxsize=1)
def _predictor(job: _Remote) -> Predictor:
    run = load_run(job.path, device=job.device, settings=job.scorer_settings)
    return Predictor(run, job.decoder, job.constraints, {}, job.window)
