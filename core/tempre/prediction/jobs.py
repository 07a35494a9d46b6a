"""Predicting from files to files, and taking an interrupted job up again."""

import hashlib
import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from importlib import metadata
from itertools import chain
from pathlib import Path

from tempre.files import PathLike
from tempre.learning import run_format
from tempre.learning.runs import Run
from tempre.plugins.registry import record_of
from tempre.plugins.settings import Settings
from tempre.prediction import bulk
from tempre.prediction.failures import Failures
from tempre.prediction.journal import Journal, journal_at
from tempre.prediction.predictor import Predictor
from tempre.prediction.reading import Input, input_files
from tempre.prediction.writing import Rendered, Writer
from tempre.structured.decoder import Decoder
from tempre.temporal.inference import Constraints

log = logging.getLogger(__name__)


def write_predictions(
    run: Run,
    paths: PathLike | Iterable[PathLike],
    out: PathLike | None = None,
    *,
    format: str | None = None,
    decoder: str | Decoder | None = None,
    constraints: Constraints | None = None,
    settings: Settings | None = None,
    window: int | None = None,
    jobs: int = 1,
    cluster: str | None = None,
) -> None:
    """What `tempre predict` does: `predict_files`, into a file, a folder or standard output.

    If it is interrupted, the same call goes on from the last batch that was finished.
    """
    files = input_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    of_run = (
        [run.path / name for name in run_format.own_files(run.path, run._manifest)]
        if run.path
        else []
    )
    writer = Writer(format, None if out in (None, "-") else Path(out or ""), [*files, *of_run])
    predictor, failures = Predictor(run, decoder, constraints, settings or {}, window), Failures()
    job = _description(predictor, writer)

    def key(batch: list[Input]) -> str:
        return hashlib.sha256(ascii((job, batch)).encode()).hexdigest()

    def results(journal: Journal | None) -> Iterator[Rendered]:
        batches, recalled = bulk.read_batches(files, failures), 0
        for batch in batches:
            if not journal or (done := journal.recall(key(batch))) is None:
                batches = chain([batch], batches)
                break
            recalled += len(batch)
            yield from done
        if recalled:
            log.info("Going on after the %d documents that were done already.", recalled)
        keys: deque[str] = deque()

        def noted(batch: list[Input]) -> list[Input]:
            keys.append(key(batch))
            return batch

        for outcomes in bulk.predicted(predictor, map(noted, batches), jobs, cluster):
            own_key, rendered = keys.popleft(), [*map(writer.rendered, outcomes)]
            if journal and (writer.written or any(name is not None for name, _ in rendered)):
                journal.record(own_key, rendered)
            yield from rendered

    with journal_at(writer.journal) if writer.journal else nullcontext() as journal:
        writer.write(results(journal), failures)
    if writer.out and writer.written:
        log.info("Wrote %d document%s to %s", writer.written, "s" * (writer.written != 1), out)
    failures.raise_if_any()


def _description(predictor: Predictor, writer: Writer) -> str:
    """All that decides a document's output, beside the document."""
    run, inference = predictor.run, predictor.inference
    plugins = [record_of("constraints", each) for each in inference.sets]
    plugins.append(record_of("decoder", inference.decoder))
    parts = run.record, run._scorer_changes, plugins, predictor.window, writer.format.suffixes
    return hashlib.sha256(ascii((parts, metadata.version("tempre"))).encode()).hexdigest()
