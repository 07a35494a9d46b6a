"""The formats that documents are read from."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from tempre.data.formats.sources import Entry, InputFormat, opened
from tempre.errors import TempreError

# Modules of this folder. The last takes whatever no other recognises.
_NAMES = ("json_lines", "timeml", "brat", "plain_text")
FORMATS: list[InputFormat] = [import_module(f"{__package__}.{name}").FORMAT for name in _NAMES]
BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}


def belongs_to_another(path: Path) -> bool:
    """Whether the file is only the text that another beside it annotates."""
    owners = (each.suffixes[0] for each in FORMATS if each.beside == path.suffix)
    return any(path.with_suffix(suffix).is_file() for suffix in owners)


def read_file(path: Path, as_corpus: bool) -> Iterator[Entry | TempreError]:
    """Each document, or what is wrong with it."""
    try:
        with opened(path, as_corpus) as source:
            fitting = (each for each in FORMATS if re.match(each.opening, source.opening))
            yield from (BY_SUFFIX.get(path.suffix.lower()) or next(fitting)).read(source)
    except OSError as error:
        yield TempreError(f"Cannot read {path}: {error.strerror}. Check the path.")
    except TempreError as error:
        yield error
