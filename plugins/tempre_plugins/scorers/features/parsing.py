"""Dependency parses and names, by spaCy's small English pipeline."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import tempre

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "en_core_web_sm"
FORMAT = 1


class Word(NamedTuple):
    """A token. `head` is a token index, its own for a root. `name` is like B-PERSON, or empty."""

    text: str
    tag: str
    relation: str
    head: int
    name: str
    sentence: int


def model_version() -> str:
    try:
        return metadata.version(MODEL)
    except metadata.PackageNotFoundError:
        raise tempre.TempreError(
            f"The syntax features need spaCy's {MODEL}. Install it with `python -m spacy download "
            f"{MODEL}`, or train without them: --set scorer.without=syntax."
        ) from None


@cache
def _pipeline() -> "Language":
    import spacy

    return spacy.load(MODEL, exclude=["attribute_ruler", "lemmatizer", "senter"])


def parse(document: tempre.Document, cache: Path | None) -> list[Word]:
    """A word for each of the document's tokens."""
    sentences = [[document.tokens[i].text for i in sentence] for sentence in document.sentences]
    if cache is None:
        return list(_parsed(sentences))
    key = hashlib.sha256(json.dumps([FORMAT, model_version(), sentences]).encode()).hexdigest()
    path = cache / "parses" / f"{key}.json"
    if tempre.is_cached(path):
        return [Word(*fields) for fields in json.loads(path.read_bytes())]
    words = list(_parsed(sentences))
    tempre.write_cached(path, lambda draft: draft.write_text(json.dumps(words), encoding="utf-8"))
    return words


def _parsed(sentences: list[list[str]]) -> Iterator[Word]:
    from spacy.tokens import Doc

    pipeline, first = _pipeline(), 0
    # Without a zone, spaCy keeps every word that it has ever seen.
    with pipeline.memory_zone():
        given = (
            Doc(pipeline.vocab, words, sent_starts=[not i for i in range(len(words))])
            for words in sentences
        )
        for number, sentence in enumerate(pipeline.pipe(given, batch_size=64)):
            for word in sentence:
                name = word.ent_type_ and f"{word.ent_iob_}-{word.ent_type_}"
                yield Word(word.text, word.tag_, word.dep_, first + word.head.i, name, number)
            first += len(sentence)


def lineage(words: list[Word], index: int) -> list[int]:
    """The token, its head, and so on up to the root."""
    chain = [index]
    while words[chain[-1]].head != chain[-1]:
        chain.append(words[chain[-1]].head)
    return chain
