"""The EventDetector interface, and the checks on what a detector returns."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from tempre.errors import TempreError
from tempre.plugins.base import Plugin
from tempre.plugins.registry import record_of
from tempre.scoring.scorer import Context, Scorer
from tempre.text.documents import Document, Mention

DEFAULT_DETECTOR = "token-classifier"


class EventDetector(Plugin):
    """Finds the events of a plain text. It may use the run's `scorer.token_vectors`."""

    @abstractmethod
    def fit(self, context: Context, scorer: Scorer) -> None:
        """Learn from the events of `context.train`. The scorer is fitted already."""

    @abstractmethod
    def detect(
        self, documents: Sequence[Document], scorer: Scorer
    ) -> Iterable[Iterable[tuple[int, int, bool]]]:
        """For each document, each event's start, end, and whether to pair it with others."""

    def save(self, folder: Path) -> None:
        """Write what was learnt into an empty folder, in formats that cannot run code."""

    def load(self, folder: Path, context: Context) -> None:
        """Read back what `save` wrote. The options are already restored."""


def checked_events(
    detector: EventDetector, documents: Sequence[Document], scorer: Scorer
) -> list[tuple[tuple[Mention, ...], list[str]]]:
    """Each document's events in text order, and the ids of those to pair."""
    answers, found = [list(own) for own in detector.detect(documents, scorer)], []
    try:
        for document, spans in zip(documents, answers, strict=True):
            taken = {time.id for time in document.times}
            names = (name for number in count(1) if (name := f"e{number}") not in taken)
            named = dict(zip(names, sorted(spans), strict=False))
            events = tuple(Mention(name, int(a), int(b)) for name, (a, b, _) in named.items())
            Document(document.id, document.text, events)
            found.append((events, [name for name, (*_, paired) in named.items() if paired]))
    except (TempreError, TypeError, ValueError) as error:
        raise TempreError(
            f"The detector {record_of('detector', detector)} must give each document a list of "
            f"(start, end, paired) within its text. Repair it. ({error})"
        ) from None
    return found
