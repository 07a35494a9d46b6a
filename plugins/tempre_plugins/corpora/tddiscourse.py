"""TDDiscourse (Naik, Breitfeller and Rose, 2019)."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import tempre
from tempre_plugins.corpora import dense_documents
from tempre_plugins.corpora.files import TIMEBANK_TERMS, PublicCorpus
from tempre_plugins.corpora.labels import SHORT_LABELS, labelled, read_rows, read_texts


def _definite(by_label: Mapping[str, str]) -> dict[str, str]:
    return {label: value for label, value in by_label.items() if label != "VAGUE"}


class _TDDiscourse(PublicCorpus):
    scheme = tempre.Scheme(
        "definite-intervals",
        _definite(tempre.INTERVALS.meanings),
        _definite(tempre.INTERVALS.inverses),
    )
    terms = f"{TIMEBANK_TERMS} The labels are by Naik, Breitfeller and Rose (2019)."
    prefix: ClassVar[str]
    # Each set's event ids resolve in full against only one edition of the text.
    edition: ClassVar[str]

    def _label_files(self) -> list[str]:
        return [f"tddiscourse/{self.prefix}{split}.tsv" for split in ("Train", "Dev", "Test")]

    def files(self) -> Sequence[str]:
        return [*self._label_files(), *dense_documents.text_files(self.edition)]

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        texts = read_texts(folder, dense_documents.text_files(self.edition))
        rows = (r for name in self._label_files() for r in read_rows(folder / name, SHORT_LABELS))
        return dense_documents.in_splits([d for d in labelled(texts, rows) if d.pairs])


class TDDMan(_TDDiscourse):
    """TDD-Man: event pairs more than a sentence apart, as its authors labelled them."""

    prefix, edition = "TDDMan", "timebank-1.2"


class TDDAuto(_TDDiscourse):
    """TDD-Auto: distant event pairs, whose labels were inferred from the events' dates."""

    prefix, edition = "TDDAuto", "tempeval3/timebank"
