"""Predicting with a run on files and folders."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from tempre.data.formats.inputs import BY_SUFFIX
from tempre.data.formats.pins import listed_pins
from tempre.data.formats.sources import STANDARD_INPUT
from tempre.files import PathLike
from tempre.input_record import inputs_recorded
from tempre.output.failures import Failures
from tempre.output.prediction import Prediction
from tempre.output.writing import Rendered, Writer
from tempre.prediction import bulk
from tempre.prediction.choices import Choices, takes_choices
from tempre.prediction.inputs import Input, input_files
from tempre.prediction.journal import journal_at
from tempre.runs.folder import shipped_folder
from tempre.runs.predictor import SHIPPED_RUN
from tempre.runs.run import Run, load_run, predictor_of
from tempre.text.documents import Document

log = logging.getLogger(__name__)


def timeline(text: str | Document, date: object = None, **choices: Any) -> Prediction:
    """The timeline of a text, by the run that tempre ships. `choices` are as for any run."""
    return shipped_run()(text, date=date, **choices)


@cache
def shipped_run() -> Run:
    return load_run(shipped_folder(SHIPPED_RUN) or SHIPPED_RUN)


@takes_choices
def predict_files(
    run: Run,
    paths: PathLike | Iterable[PathLike],
    *,
    jobs: int = 1,
    cluster: str | None = None,
    date: object = None,
    pins: PathLike | None = None,
    **choices: Any,
) -> Iterator[Prediction]:
    """A prediction for each document of these files and folders, in order, as they are ready.

    `-` is standard input. A bad document is logged and the others go on, and `TempreError` is
    raised after the last. `jobs` counts processes, and `cluster` is a Dask scheduler's address.
    `date` serves the documents that have none, and `pins` is a file of relations that must hold.
    The `choices` are those of calling a run.
    """
    files, failures = input_files(paths), Failures()
    pipeline = predictor_of(run, Choices(**choices)).loader(remote=jobs > 1 or bool(cluster))
    batches = bulk.read_batches(files, failures, date, pins)

    def stream() -> Iterator[Prediction]:
        for outcomes in bulk.predicted(pipeline, batches, jobs, cluster):
            for outcome in outcomes:
                if isinstance(outcome, str):
                    failures.report(outcome)
                else:
                    yield outcome
        failures.raise_if_any()

    return stream()


@takes_choices
def write_predictions(
    run: Run,
    paths: PathLike | Iterable[PathLike],
    out: PathLike | None = None,
    *,
    format: str | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    date: object = None,
    pins: PathLike | None = None,
    page_command: str | None = None,
    **choices: Any,
) -> None:
    """What `tempre predict` does: `predict_files`, into a file, a folder or standard output.

    If it is interrupted, the same call goes on from the last batch that was finished.
    A page in `html` tells whoever corrects it to run `page_command`: give the shell command, if
    there is one, that makes this call again with `corrections.csv` as its pins.
    """
    files, failures = input_files(paths), Failures()
    with inputs_recorded() as inputs:
        predictor = predictor_of(run, Choices(**choices))
        # What is known to be an input is spared before any work, and before it is opened.
        inputs.add([files, pins, *_read_through(files), *predictor.inputs()])
        writer = Writer(format, None if out in (None, "-") else Path(out or ""), inputs)
        if writer.format.suffixes[0] == ".html":
            from tempre.output.formats.html import for_job

            writer.format = for_job(page_command, listed_pins(pins) if pins else ())
        pipeline = predictor.loader(remote=jobs > 1 or bool(cluster))

        def rendered(batches: Iterable[list[Input]]) -> Iterator[list[Rendered]]:
            outcomes = bulk.predicted(pipeline, batches, jobs, cluster)
            return ([*map(writer.rendered, batch)] for batch in outcomes)

        job = predictor.identity(), writer.format.suffixes
        batches = bulk.read_batches(files, failures, date, pins)
        with (
            journal_at(writer.journal, [job, metadata.version("tempre")])
            if writer.journal
            else nullcontext() as journal
        ):
            results = journal.resumed(batches, rendered) if journal else rendered(batches)
            writer.write((result for batch in results for result in batch), failures)
    if writer.out and writer.written:
        log.info("Wrote %d document%s to %s", writer.written, "s" * (writer.written != 1), out)
    failures.raise_if_any()


def _read_through(files: Iterable[Path]) -> Iterator[Path]:
    """The files that these stand for, or bring with them."""
    for file in files:
        if file == STANDARD_INPUT:
            yield Path("/dev/stdin")
        elif (kind := BY_SUFFIX.get(file.suffix.lower())) and kind.beside:
            yield file.with_suffix(kind.beside)
