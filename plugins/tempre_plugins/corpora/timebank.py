"""TimeBank 1.2 (Pustejovsky et al., 2003), alone and with the AQUAINT TimeML corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import tempre
from tempre_plugins.corpora.files import AQUAINT_TERMS, TIMEBANK_TERMS, PublicCorpus, files_in
from tempre_plugins.corpora.labels import report

SYNONYMS = {"IDENTITY": "SIMULTANEOUS", "DURING": "IS_INCLUDED", "DURING_INV": "INCLUDES"}
# Each label comes before its inverse, so that collapsing them leaves the customary six.
LABELS = [label for label in tempre.TIMEML.labels() if label not in {*SYNONYMS, "VAGUE"}]
SCHEME = tempre.Scheme(
    "timebank",
    {label: tempre.TIMEML.meanings[label] for label in LABELS},
    {label: tempre.TIMEML.inverse(label) for label in LABELS},
)


class TimeBank(PublicCorpus):
    """TimeBank 1.2: the sparse links between events in 183 news documents."""

    scheme = SCHEME
    terms = TIMEBANK_TERMS

    def files(self) -> Sequence[str]:
        return files_in("timebank-1.2")

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        return tempre.split_documents(
            paired([tempre.read_timeml(folder / f) for f in self.files()])
        )


class OTC(TimeBank):
    """TimeBank 1.2 and the 73 documents of AQUAINT, once called the Opinion Corpus."""

    terms = f"{TIMEBANK_TERMS} {AQUAINT_TERMS}"

    def files(self) -> Sequence[str]:
        return [*super().files(), *files_in("tempeval3/aquaint")]


class TempEval3(TimeBank):
    """TempEval-3's edition of TimeBank and AQUAINT for training, and Platinum for test."""

    terms = OTC.terms

    def files(self) -> Sequence[str]:
        return files_in("tempeval3")

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        timebank, aquaint, platinum = (
            [tempre.read_timeml(folder / name) for name in files_in(f"tempeval3/{part}")]
            for part in ("timebank", "aquaint", "platinum")
        )
        usable = sorted(paired(timebank + aquaint), key=lambda document: document.id)
        return {**tempre.split_documents(usable, dev=0.1, test=0), "test": paired(platinum)}


def paired(texts: Sequence[tempre.Document]) -> list[tempre.Document]:
    """The links between events become pairs in text order. `links` keep their own direction."""
    documents, loops, repeats = [], [], []
    for text in texts:
        if not text.events:
            raise tempre.TempreError(f"The file of {text.id} has no events. Fetch it again.")
        starts = {event.id: event.start for event in text.events}
        pairs: dict[frozenset[str], tempre.Pair] = {}
        links = []
        for given in text.links:
            link = replace(given, label=SYNONYMS.get(str(given.label), given.label))
            ends, place = frozenset((link.source, link.target)), f"{text.id} {link.source}"
            if len(ends) == 1:
                loops.append(place)
            elif ends in pairs:
                repeats.append(f"{place} {link.target}")
            else:
                links.append(link)
                if ends <= starts.keys():
                    forward = starts[link.source] <= starts[link.target]
                    pairs[ends] = link if forward else link.flipped(SCHEME)
        documents.append(replace(text, pairs=tuple(pairs.values()), links=tuple(links)))
    report("link something to itself, and are left out", loops)
    report("link two events again, and only the first link counts", repeats)
    return documents
