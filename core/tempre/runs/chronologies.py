"""Making a chronology of files and folders with a run."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tempre.chronology import phrasing, reading
from tempre.chronology.correcting import Corrector
from tempre.chronology.exports.json import stored_fields
from tempre.chronology.filtering import Filter
from tempre.chronology.kept import Kept
from tempre.chronology.result import Chronology
from tempre.chronology.rows import NotRead
from tempre.chronology.saving import Destination, is_chronology
from tempre.chronology.tellings import ReadDocument
from tempre.data.folders import ListedFile
from tempre.data.formats.pins import listed_pins
from tempre.errors import TempreError
from tempre.files import PathLike
from tempre.input_record import InputRecord, inputs_recorded
from tempre.prediction.choices import Choices, takes_choices
from tempre.prediction.correcting import note_unfit
from tempre.runs.folder import shipped_folder
from tempre.runs.predictor import SHIPPED_RUN, Predictor
from tempre.runs.run import Run, load_run, predictor_of

log = logging.getLogger(__name__)


@takes_choices
def chronology(
    paths: PathLike | Iterable[PathLike],
    *,
    run: Run | PathLike | None = None,
    date: object = None,
    pins: PathLike | None = None,
    keep: PathLike | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    since: object = None,
    until: object = None,
    words: str | None = None,
    source: str | Iterable[str] = (),
    out: PathLike | None = None,
    format: str | None = None,
    page_command: str | None = None,
    **choices: Any,
) -> Chronology:
    """What happened according to these files and folders: a row a happening, with its sources.

    A file that cannot be read is named in `unread`, and the others go on. A single path to a
    chronology's JSON gives that chronology back. `run` is the shipped one by default. `keep` is a
    folder for the readings, so that a later call reads only new and changed documents. `date`,
    `pins`, `jobs`, `cluster` and the `choices` are as for `predict_files`, and the filters as for
    `Chronology.filtered`. With `out`, a file or `-`, it is also written there in that `format`.
    A page in `html` tells whoever corrects it to run `page_command`: give the shell command, if
    there is one, that makes this call again with `corrections.csv` as its pins.
    """
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    destination = None if out is None else Destination(out, format, page_command)
    wanted = Filter(since, until, words, source)
    target = destination.path if destination else None
    if len(listed) == 1 and Path(listed[0]).suffix == ".json" and is_chronology(Path(listed[0])):
        if date or pins:
            raise TempreError(f"{listed[0]} is a finished chronology. Name its documents instead.")
        _spare(target, listed)
        whole = Chronology(**stored_fields(Path(listed[0])))
    else:
        files, predictor = reading.source_files(listed, pins), chosen_predictor(run, **choices)
        corrections = listed_pins(pins) if pins else []
        _spare(target, [*(file.path for file in files), pins, *predictor.inputs()])
        with inputs_recorded() as inputs:
            read = read_files(files, predictor, date=date, keep=keep, jobs=jobs, cluster=cluster)
        if target:
            inputs.spare(target)
        whole = Corrector(*read, predictor.loader(remote=False)).corrected(corrections)
        note_unfit(whole.corrections)
    chosen = whole.filtered(since, until, words, wanted.sources)
    if destination:
        destination.write(chosen)
    if target:
        log.info("Wrote %s: %s", target, phrasing.summary(chosen))
    return chosen


def chosen_predictor(run: Run | PathLike | None = None, **choices: Any) -> Predictor:
    if not isinstance(run, Run):
        run = load_run(run or shipped_folder(SHIPPED_RUN) or SHIPPED_RUN)
    return predictor_of(run, Choices(**choices))


def read_files(
    files: Sequence[ListedFile],
    predictor: Predictor,
    *,
    date: object = None,
    keep: PathLike | None = None,
    jobs: int = 1,
    cluster: str | None = None,
) -> tuple[list[ReadDocument], list[NotRead]]:
    """The slow half of `chronology`, for what `source_files` lists. `merged` is the quick one."""
    kept = Kept(Path(keep), predictor.identity(), predictor.scheme) if keep else None
    filed, unread = reading.opened(files, date)
    pipeline = predictor.loader(remote=jobs > 1 or bool(cluster))
    documents, failed = reading.read(filed, pipeline, jobs, cluster, kept)
    for file in (unread := [*unread, *failed]):
        log.warning("%s was not read. %s", file.name, file.reason)
    if not documents:
        raise TempreError("No document could be read, so there is no chronology.")
    return documents, unread


def _spare(target: Path | None, names: Iterable[object]) -> None:
    if target:
        (inputs := InputRecord()).add(names)
        inputs.spare(target)
