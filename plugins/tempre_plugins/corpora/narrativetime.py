"""NarrativeTime (Rogers et al., 2024)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import tempre
from tempre_plugins.corpora import dense_documents
from tempre_plugins.corpora.files import TIMEBANK_TERMS, PublicCorpus, files_in

SCHEME = tempre.Scheme(
    "narrativetime",
    {
        **tempre.INTERVALS.meanings,
        "OVERLAP": "source.start < target.end, source.end > target.start",
    },
    {**tempre.INTERVALS.inverses, "OVERLAP": "OVERLAP"},
)


class NarrativeTime(PublicCorpus):
    """NarrativeTime: every pair of events in 34 of TB-Dense's documents, from drawn timelines."""

    scheme = SCHEME
    terms = f"{TIMEBANK_TERMS} The labels are by Rogers et al. (2024), under the MIT licence."

    def files(self) -> Sequence[str]:
        labels = files_in("narrativetime")
        return [*labels, *(f"timebank-1.2/{Path(name).name}" for name in labels)]

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        paths = [folder / name for name in files_in("narrativetime")]
        return dense_documents.in_splits(
            [_read(p, folder / "timebank-1.2" / p.name) for p in paths]
        )


def _read(labels: Path, original: Path) -> tempre.Document:
    """Its own text is damaged, so its n-th event and time are matched with TimeBank's."""
    theirs, document = tempre.read_timeml(labels), tempre.read_timeml(original)
    # A second instance of an event has no tag of its own.
    events = [event for event in document.events if not re.fullmatch(r"ei\d+", event.id)]
    if (len(events), len(document.times)) != (len(theirs.events), len(theirs.times)):
        raise tempre.TempreError(f"{labels} does not match {original}. Fetch both again.")
    both = zip([*theirs.events, *theirs.times], [*events, *document.times], strict=True)
    names = {their.id: own.id for their, own in both}
    # Events come before times, so a link to a time runs from its event.
    ranks = {name: rank for rank, name in enumerate(names)}
    pairs, links = list[tempre.Pair](), list[tempre.Pair]()
    for link in theirs.links:
        if ranks[link.source] < ranks[link.target]:
            renamed = tempre.Pair(names[link.source], names[link.target], link.label)
            (pairs if ranks[link.target] < len(events) else links).append(renamed)
    return replace(document, events=tuple(events), pairs=tuple(pairs), links=tuple(links))
