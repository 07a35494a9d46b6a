"""Scoring one set of TimeML files against another."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tempre.data.formats.timeml import NO_CLAIM, read_timeml, timeml_files
from tempre.data.time_scoring import time_scores
from tempre.errors import TempreError, some_of
from tempre.files import PathLike
from tempre.temporal.awareness import awareness
from tempre.temporal.schemes import TIMEML, VAGUE_AS_NONE, Convention, parse_label
from tempre.text.documents import TEMPORAL, Document, Pair

log = logging.getLogger(__name__)


def score_timeml(
    gold: PathLike, system: PathLike, *, convention: Convention = VAGUE_AS_NONE
) -> dict[str, float]:
    """Awareness precision, recall and F1 of two files, or two folders matched by file name.

    Events are matched by `eid` and times by `tid`. A gold file without a system file is all missed.
    `convention` is as for `awareness`.
    """
    both = (_both(*paths) for paths in _matched(gold, system))
    return awareness(both, convention=convention)


def score_times(gold: PathLike, system: PathLike) -> dict[str, float]:
    """TempEval-3's strict and relaxed span F1, type F1 and value F1, and the gold `times`.

    The files are matched as for `score_timeml`, and the times by their place in the text.
    """
    return time_scores(
        (read_timeml(a), read_timeml(b) if b else None) for a, b in _matched(gold, system)
    )


def _matched(gold: PathLike, system: PathLike) -> list[tuple[Path, Path | None]]:
    gold_files, system_files = (_by_name(Path(path)) for path in (gold, system))
    if Path(gold).is_file() and Path(system).is_file():
        system_files = dict.fromkeys(gold_files, Path(system))
    if not gold_files.keys() & system_files.keys():
        raise TempreError(f"No file in {system} has the name of one in {gold}. Name them alike.")
    if missing := [name for name in gold_files if name not in system_files]:
        log.warning("These have no system file, and count as missed: %s.", some_of(missing))
    if extra := [name for name in system_files if name not in gold_files]:
        log.warning("These have no gold file, and are not scored: %s.", some_of(extra))
    return [(path, system_files.get(name)) for name, path in gold_files.items()]


def _both(gold_path: Path, system_path: Path | None) -> tuple[Sequence[Pair], Sequence[Pair]]:
    gold = read_timeml(gold_path)
    if system_path is None:
        return _links(gold, gold_path), []
    system = read_timeml(system_path)
    shared = {event.id for event in gold.events} & {event.id for event in system.events}
    if others := [e for e in shared if gold.event_text(e).split() != system.event_text(e).split()]:
        log.warning(
            "%s: events are matched by eid, but these have other words in gold: %s.",
            system_path,
            some_of(sorted(others)),
        )
    return _links(gold, gold_path), _links(system, system_path)


def _by_name(path: Path) -> dict[str, Path]:
    if not path.exists():
        raise TempreError(f"{path} does not exist. Give a TimeML file or a folder of them.")
    files = timeml_files(path)
    if not files:
        raise TempreError(f"{path} holds no .tml or .xml file. Give the folder that does.")
    named = {file.stem: file for file in files}
    if twins := [file.name for file in files if named[file.stem] != file]:
        raise TempreError(f"In {path}, {twins[0]} shares its name with another file. Keep one.")
    return named


def _links(document: Document, path: Path) -> Sequence[Pair]:
    known = {mention.id for mention in (*document.events, *document.times)}
    links = [link for link in document.links if link.kind == TEMPORAL]
    links = [replace(p, label=TIMEML.vague) if p.label in NO_CLAIM else p for p in links]
    for label in {str(link.label) for link in links}:
        try:
            parse_label(label, TIMEML.labels())
        except TempreError as error:
            raise TempreError(f"{path}: {error}") from None
    if absent := {end for link in links for end in (link.source, link.target)} - known:
        log.warning("%s: links name %s, which the file lacks.", path, some_of(sorted(absent)))
    return links
