"""Readings that a person or another tool has made."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import tempre
from tempre import Document, Reading
from tempre_plugins.readers.given_events import of_given_events
from tempre_plugins.readers.llm.pasted import Pasted, pasted_in, pasted_reading

SUFFIXES = (".jsonl", ".ndjson", ".json")
PASTED_SUFFIXES = (".txt", ".md")

_Row: TypeAlias = tuple[Document, Reading]


class File(tempre.Reader):
    """Takes each document's reading from a file, such as one that you have corrected."""

    class Options(tempre.Options):
        path: str | None = None
        """A file of readings, JSON predictions or a chat model's answers, or a folder of them."""
        values: bool = True
        """Take the times' values and offsets too. Without them, the tagger works them out."""

    options: Options

    def check(self) -> None:
        self._files()

    def fingerprint(self) -> str:
        try:
            content = b"\0".join(file.read_bytes() for file in self._files())
        except OSError as error:
            raise tempre.TempreError(f"Cannot read {error.filename}: {error.strerror}.") from None
        return hashlib.sha256(content).hexdigest()

    def read(self, documents: Sequence[Document]) -> Iterable[Reading]:
        by_words, answers = _contents(tuple(self._files()), self.fingerprint())
        for document in documents:
            # A reading that is on file may be a correction of the answer beside it.
            on_file = not answers or _unspaced(document.text) in by_words
            if on_file or not (reading := pasted_reading(document, answers)):
                labelled, reading = self._find(document, by_words, bool(answers))
                if labelled.text != document.text:
                    reading = _respaced(reading, labelled.text, document.text)
                reading = replace(reading, notices=[*_notices(labelled, reading, document)])
            if document.events:
                reading = of_given_events(reading, document.events)
            if not self.options.values:
                bare = [replace(time, offset=None, value=None) for time in reading.times]
                reading = replace(reading, times=bare)
            yield reading

    def _files(self) -> list[Path]:
        if not self.options.path:
            raise tempre.TempreError("The reader file needs a file: --set reader.path=FILE.")
        path = Path(self.options.path).expanduser()
        known = (*SUFFIXES, *PASTED_SUFFIXES)
        inside = (file for file in sorted(path.glob("[!.]*")) if file.suffix.lower() in known)
        if not (files := [path] if path.is_file() else [*inside]):
            raise tempre.TempreError(
                f"{path} is no file, nor a folder of .jsonl or .txt files. Correct reader.path."
            )
        return files

    def _find(self, document: Document, by_words: Mapping[str, list[_Row]], pasted: bool) -> _Row:
        """The reading of the same text. Among several, the id decides."""
        alike = by_words.get(_unspaced(document.text), [])
        fitting = [row for row in alike if row[0].id == document.id] or alike
        if any(reading != fitting[0][1] for _, reading in fitting):
            raise tempre.TempreError(
                f"{self.options.path} has {len(fitting)} different readings of the text of "
                f"{document.id}. Keep one, or give the id {document.id} to one alone."
            )
        if fitting:
            return fitting[0]
        for labelled, _ in (row for rows in by_words.values() for row in rows):
            if labelled.id == document.id:
                theirs, ours = _first_difference(labelled.text, document.text)
                raise tempre.TempreError(
                    f"The reading of {document.id} in {self.options.path} is of another text: it "
                    f"has {theirs!r} where the document has {ours!r}. Make the reading again."
                )
        if pasted:
            raise tempre.TempreError(
                f"{self.options.path} has no answer about the text of {document.id}, as it is now. "
                "Print its prompt with --reader llm --set reader.print_prompt=true, and ask again."
            )
        raise tempre.TempreError(
            f"{self.options.path} has no reading with the id or the text of {document.id}. Add one."
        )


@lru_cache(maxsize=1)
def _contents(
    files: tuple[Path, ...], fingerprint: str
) -> tuple[dict[str, list[_Row]], list[Pasted]]:
    """The files are parsed again only after an edit, however many jobs read them."""
    found: dict[str, list[_Row]] = {}
    answers: list[Pasted] = []
    for file in files:
        if file.suffix.lower() not in SUFFIXES and (pasted := pasted_in(file)) is not None:
            answers += pasted
            continue
        for labelled, reading, _ in tempre.read_readings(file, recount=True):
            found.setdefault(_unspaced(labelled.text), []).append((labelled, reading))
    if not (found or answers) and files[0].suffix.lower() not in SUFFIXES:
        raise tempre.TempreError(
            f"{files[0]} holds no reading, nor an answer with lines like e1|2|sank|||t1|. "
            "Paste the model's whole answer."
        )
    return found, answers


def _notices(labelled: Document, reading: Reading, document: Document) -> Iterator[str]:
    if labelled.date and labelled.date != document.date:
        yield (
            f"Its reading is dated {labelled.date}, and the text {document.date or 'is not'}. "
            f"Pass --date {labelled.date} if that is its date."
        )
    # A reader is shown no pins, but the row of a reading brings its own when it is the input.
    if any(event.attributes.keys() & {"who", "what", "when"} for event in document.events):
        return
    if lost := [pin for pin in labelled.pins if not _is_in_the_order(pin, reading)]:
        words = {event.id: labelled.event_text(event.id) for event in labelled.events}
        pins = "; ".join(
            f"{words.get(p.source, p.source)} {p.label} {words.get(p.target, p.target)}"
            for p in lost
        )
        yield (
            f"Its reading comes with pins ({pins}), which no reader can apply. To keep them, give "
            "a file of readings in place of the text, or pass --pins."
        )


def _is_in_the_order(pin: tempre.Pair, reading: Reading) -> bool:
    ends = {"BEFORE": (pin.source, pin.target), "AFTER": (pin.target, pin.source)}
    return ends.get(pin.label or "") in reading.order


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _first_difference(first: str, second: str) -> tuple[str, str]:
    ours, theirs = first.split(), second.split()
    differing = (n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    at = next(differing, min(len(ours), len(theirs)))
    return " ".join(ours[at : at + 4])[:60], " ".join(theirs[at : at + 4])[:60]


def _respaced(reading: Reading, old_text: str, new_text: str) -> Reading:
    """The reading of a text that has other white space, as after a change of line ends."""
    old, new = ([n for n, c in enumerate(text) if not c.isspace()] for text in (old_text, new_text))

    def moved(start: int, end: int) -> tuple[int, int]:
        return new[bisect_left(old, start)], new[bisect_left(old, end) - 1] + 1

    events, times = [], []
    for event in reading.events:
        start, end = moved(event.start, event.end)
        who, what = (span and moved(*span) for span in (event.who, event.what))
        events.append(replace(event, start=start, end=end, who=who, what=what))
    for time in reading.times:
        start, end = moved(time.start, time.end)
        times.append(replace(time, start=start, end=end))
    return replace(reading, events=events, times=times)
