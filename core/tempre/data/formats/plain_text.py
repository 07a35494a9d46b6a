"""A file that is one document's text."""

from collections.abc import Iterator

from tempre.data.formats.sources import Entry, InputFormat, Source
from tempre.text.documents import Document

MOST_CHARACTERS = 1_000_000


def _read(source: Source) -> Iterator[Entry]:
    yield Entry(Document(source.name, source.text(MOST_CHARACTERS)), source.place)


FORMAT = InputFormat((".txt", ".text", ".md"), "", _read, labels=False)
