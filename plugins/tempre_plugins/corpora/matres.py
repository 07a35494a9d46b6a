"""MATRES (Ning, Wu and Roth, 2018)."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import tempre
from tempre_plugins.corpora import dense_documents
from tempre_plugins.corpora.files import AQUAINT_TERMS, TIMEBANK_TERMS, PublicCorpus, files_in
from tempre_plugins.corpora.labels import Row, labelled, read_rows, read_texts

LABELS = {"before": "BEFORE", "after": "AFTER", "equal": "SIMULTANEOUS", "vague": "VAGUE"}
CREDIT = "The labels are by Ning, Wu and Roth (2018), who state no terms."
PARTS = ("timebank", "aquaint", "platinum")


class Matres36(PublicCorpus):
    """MATRES's first release: start points of main-axis verbs in TB-Dense's 36 documents."""

    scheme = tempre.START_POINTS
    terms = f"{TIMEBANK_TERMS} {CREDIT}"

    def files(self) -> Sequence[str]:
        return ["matres/timebank.txt", *dense_documents.text_files()]

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        texts = read_texts(folder, dense_documents.text_files())
        rows = (row for row in _rows(folder, "timebank") if row.document in texts)
        return dense_documents.in_splits(_by_instance(texts, rows))


class Matres(PublicCorpus):
    """MATRES in full: TimeBank and AQUAINT for training and dev, Platinum for test."""

    scheme = tempre.START_POINTS
    terms = f"{TIMEBANK_TERMS} {AQUAINT_TERMS} {CREDIT}"

    def files(self) -> Sequence[str]:
        texts = [name for part in PARTS for name in files_in(f"tempeval3/{part}")]
        return [*files_in("matres"), *texts]

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        timebank, aquaint, platinum = (
            _by_instance(read_texts(folder, files_in(f"tempeval3/{part}")), _rows(folder, part))
            for part in PARTS
        )
        usable = sorted((d for d in timebank + aquaint if d.pairs), key=lambda d: d.id)
        return {**tempre.split_documents(usable, dev=0.1, test=0.0), "test": platinum}


def _rows(folder: Path, part: str) -> Iterable[Row]:
    return read_rows(folder / f"matres/{part}.txt", LABELS, columns=6)


def _by_instance(
    texts: Mapping[str, tempre.Document], rows: Iterable[Row]
) -> list[tempre.Document]:
    """The rows hold bare instance numbers, which differ from the event ids."""
    events = {
        (name, event.attributes.get("eiid")): event.id
        for name, text in texts.items()
        for event in text.events
    }

    def resolved(row: Row) -> Row:
        numbers = row.pair.source, row.pair.target
        source, target = (events.get((row.document, f"ei{number}"), "") for number in numbers)
        return row._replace(pair=tempre.Pair(source, target, row.pair.label))

    return labelled(texts, map(resolved, rows))
