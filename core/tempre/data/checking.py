"""Listing what is wrong in a corpus's annotations."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tempre.data.faults import Fault, Reporter, sift
from tempre.data.file_corpus import FileCorpus
from tempre.data.loading import Data, load_data
from tempre.errors import TempreError
from tempre.temporal.endpoints import contradictions
from tempre.temporal.schemes import TIMEML, Scheme
from tempre.text.documents import CAUSAL, Document

# Reasoning takes time in the square of this count.
MOST_LINKED = 2_000


def check_data(data: Data, /, *, with_times: bool = False, **options: Any) -> list[Fault]:
    """Every fault of a corpus, given by name or path. An empty list means that it has none.

    Contradictions are sought among the pairs, and `with_times` among all links. A fault has `kind`,
    `message`, `document`, `place`, its `links`, and those as a `chain` of lines with their words.
    """
    corpus, _ = FileCorpus.at(data, options)
    if corpus:
        entries, faults = corpus.read()
        scheme, placed = corpus.scheme, [(entry.document, entry.place) for entry in entries]
    else:
        dataset = load_data(data, **options)
        scheme, placed, faults = dataset.scheme, [], []
        for split, documents in dataset.splits.items():
            for document in documents:
                place = f"{dataset.name} {split}"
                try:
                    sound, found = sift(document, document.pairs, place)
                except TempreError as error:
                    faults.append(Fault("unreadable", str(error), document.id, place))
                    continue
                placed.append((sound, place))
                faults += found
    for document, place in placed:
        report = Reporter(document, place)
        faults += _disagreeing_reverses(document, scheme, report)
        faults += _contradictions(document, scheme, report, with_times)
    return faults


def _disagreeing_reverses(document: Document, scheme: Scheme, report: Reporter) -> Iterator[Fault]:
    """Those that reasoning on end points cannot see, as a vague or causal label orders nothing."""
    earlier = {}
    for pair in document.pairs:
        earlier[pair.key] = pair
        if reverse := earlier.get((pair.kind, pair.target, pair.source)):
            one_vague = (pair.label == scheme.vague) != (reverse.label == scheme.vague)
            if one_vague or (pair.kind == CAUSAL and pair.label == reverse.label):
                message = f"The pair ({pair.target}, {pair.source}) and its reverse disagree."
                yield report("conflicting repeat", f"{message} Keep one.", [reverse, pair])


def _contradictions(
    document: Document, scheme: Scheme, report: Reporter, with_times: bool
) -> Iterator[Fault]:
    links = list(document.pairs)
    if with_times:
        # Links to times may use TimeML's labels beside the scheme's.
        scheme = replace(scheme, meanings={**TIMEML.meanings, **scheme.meanings})
        links += [link for link in document.links if link.label in scheme.meanings]
    linked = len({end for link in links for end in (link.source, link.target)})
    if linked > MOST_LINKED:
        message = (
            f"It links {linked:,} events and times, and contradictions are sought among at most "
            f"{MOST_LINKED:,}. Split the document."
        )
        yield report("too large", message, [])
        return
    for chain in contradictions(links, scheme):
        yield report("contradiction", "No timeline fits these links. Correct one.", chain)
