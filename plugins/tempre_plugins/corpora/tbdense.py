"""TimeBank-Dense (Cassidy et al., 2014)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import tempre
from tempre_plugins.corpora import dense_documents
from tempre_plugins.corpora.files import TIMEBANK_TERMS, PublicCorpus, files_in
from tempre_plugins.corpora.labels import SHORT_LABELS, labelled, read_rows, read_texts

LABELS = "tbdense/TimebankDense.T3.txt"
CAEVO = "tbdense/caevo-test"


class TBDense(PublicCorpus):
    """TB-Dense: every event pair of neighbouring sentences in 36 news documents."""

    scheme = tempre.INTERVALS
    terms = f"{TIMEBANK_TERMS} The labels are by Cassidy, McDowell, Chambers and Bethard (2014)."

    def files(self) -> Sequence[str]:
        system_output = [*files_in(CAEVO), *files_in("tbdense/gold-test")]
        return [LABELS, *dense_documents.text_files(), *system_output]

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        texts = read_texts(folder, dense_documents.text_files())
        between_events = []
        links: dict[str, list[tempre.Pair]] = {name: [] for name in texts}
        for row in read_rows(folder / LABELS, SHORT_LABELS):
            if row.document in texts and _involves_a_time(row.pair):
                links[row.document].append(row.pair)
            else:
                between_events.append(row)
        texts = {name: replace(text, links=tuple(links[name])) for name, text in texts.items()}
        return dense_documents.in_splits(labelled(texts, between_events))

    def system_time_links(self) -> Mapping[str, Sequence[tempre.Pair]]:
        """CAEVO's (Chambers et al., 2014), for the test documents."""
        folder = self.folder()
        outputs = (tempre.read_timeml(folder / name) for name in files_in(CAEVO))
        return {output.id: [*filter(_involves_a_time, output.links)] for output in outputs}


def _involves_a_time(link: tempre.Pair) -> bool:
    return link.source.startswith("t") or link.target.startswith("t")
