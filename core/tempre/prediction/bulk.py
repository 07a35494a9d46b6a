"""Predicting on many documents: in batches, in order, and perhaps in other processes."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from tempre.data.formats.pins import read_pins
from tempre.data.given_dates import GivenDates
from tempre.errors import Stopped, TempreError, added_up, or_counted
from tempre.files import PathLike
from tempre.input_record import InputRecord, inputs_recorded, note_inputs
from tempre.output.failures import Failures
from tempre.output.prediction import Prediction
from tempre.parallel import parallel_map
from tempre.prediction.blame import predict_each
from tempre.prediction.correcting import is_correction, note_unfit
from tempre.prediction.inputs import Input, read_inputs
from tempre.prediction.pipeline import Pipeline
from tempre.text.pins import PlacedPin, unversioned

log = logging.getLogger(__name__)

# Enough text to fill an encoder's batches, and little enough to keep memory flat.
BATCH_CHARACTERS, BATCH_DOCUMENTS = 40_000, 500


def read_batches(
    files: Sequence[Path], failures: Failures, date: object = None, pins: PathLike | None = None
) -> Iterator[list[Input]]:
    """`date` is as `GivenDates` takes it. It and `pins` are checked at once."""
    dates, by_document = GivenDates(date), read_pins(pins) if pins else {}
    inputs = _named_apart(read_inputs(files, failures, dates))
    return batches(_with_pins(inputs, by_document, failures))


def _with_pins(
    inputs: Iterator[Input], pins: dict[str, list[PlacedPin]], failures: Failures
) -> Iterator[Input]:
    if "" in pins:
        inputs = iter(first := [*islice(inputs, 2)])
        if len(first) > 1:
            raise TempreError(
                f'{pins[""][0].place}: there are several documents. Give each pin its "doc".'
            )
    for place, document in inputs:
        # Those in the document's own row were stored too, and say nothing of their ids.
        every = [*map(unversioned, document.pins)]
        # A chronology's corrections name a document by its file.
        files = [name for name in pins if f"/{Path(place).as_posix()}".endswith(f"/{name}")]
        every += [pin for name in (document.id, *files, "") for pin in pins.pop(name, [])]
        yield Input(place, replace(document, pins=tuple(every)) if every else document)
    for name, unused in pins.items():
        if all(map(is_correction, unused)):
            note_unfit([replace(pin, fault=f"No document is named {name!r}.") for pin in unused])
            continue
        failures.report(
            f"{unused[0].place}: no document has the id {name!r}. Correct it, or add its file."
        )


def predicted(
    pipeline: Callable[[], Pipeline], inputs: Iterable[list[Input]], jobs: int, cluster: str | None
) -> Iterator[list[Prediction | str]]:
    """For each batch, each document's prediction or the message that says why it has none.

    A dry run stops only after the last batch, with the counts of all.
    """
    work = partial(_worked_on, pipeline)
    counted: list[Stopped] = []
    with tqdm(desc="Predicting", unit=" documents", leave=False, disable=None, delay=2) as progress:
        for outcomes, read in parallel_map(work, inputs, jobs=jobs, cluster=cluster):
            note_inputs(read)
            if isinstance(outcomes, Stopped):
                counted.append(outcomes)
            elif not counted:
                progress.clear()
                yield outcomes
                progress.update(len(outcomes))
    if counted:
        raise added_up(counted)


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


def batches(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    batch, size = [], 0
    for given in inputs:
        batch.append(given)
        size += len(given.document.text)
        if size >= BATCH_CHARACTERS or len(batch) == BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _worked_on(
    pipeline: Callable[[], Pipeline], batch: list[Input]
) -> tuple[list[Prediction | str] | Stopped, InputRecord]:
    with inputs_recorded() as read:
        return or_counted(partial(_predict_batch, pipeline), batch), read


def _predict_batch(pipeline: Callable[[], Pipeline], batch: list[Input]) -> list[Prediction | str]:
    # Copies, so that the tokens of a finished batch are freed before the next is read.
    outcomes = predict_each(pipeline(), [replace(given.document) for given in batch])
    return [
        f"{given.place}: {outcome}" if isinstance(outcome, TempreError) else outcome
        for given, outcome in zip(batch, outcomes, strict=True)
    ]
