"""Merging on ECB+, each topic as one folder, against joining all mentions with the same lemma.

    python tests/benchmarks/merge_ecb.py [dev|test]
    python tests/benchmarks/merge_ecb.py test --plain-text [--topics 36 37] [--keep FOLDER]

By default the gold mentions are given, and no reader runs. With --plain-text the shipped run reads
files of the labelled sentences. A found event then stands for the gold mention that it overlaps,
and a gold mention that is not found counts as a happening of its own, for the baseline too.
Lemmas are simplemma's, of a mention's words: pip install simplemma.
"""

import argparse
import tempfile
from pathlib import Path

import simplemma
from ecb_topics import line, measures, topics

import tempre
from tempre.chronology.merging import merged


def from_plain_text(topic, run, keep):
    with tempfile.TemporaryDirectory() as folder:
        for document in topic.documents:
            Path(folder, f"{document.id}.txt").write_text(document.text, encoding="utf-8")
        return tempre.chronology(folder, run=run, keep=keep)


def labels_of(topic, chronology):
    """For each gold mention: its chain, its row and its lemma, which are None if it is missed."""
    found, texts = {}, {document.id: document.text for document in topic.documents}
    for row in chronology.rows:
        for doc, start, end in (spot for s in row.sources for spot in (s.location, *s.copies)):
            found.setdefault(doc.removesuffix(".txt"), []).append((start, end, row.id))
    for (doc, start, end), chain in topic.chains.items():
        overlapping = [told for told in found.get(doc, ()) if told[0] < end and start < told[1]]
        if not overlapping:
            yield chain, None, None
            continue
        first, last, row = min(overlapping, key=lambda told: told[:2] != (start, end))
        words = texts[doc][first:last].lower().split()
        yield chain, row, " ".join(simplemma.lemmatize(word, lang="en") for word in words)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", default="dev", choices=["dev", "test"])
    parser.add_argument("--plain-text", action="store_true")
    parser.add_argument("--topics", type=int, nargs="+")
    parser.add_argument("--keep")
    arguments = parser.parse_args()
    run, labels = arguments.plain_text and tempre.load_run("timeline"), []
    for number, topic in topics(arguments.split, labelled_only=arguments.plain_text).items():
        if number in (arguments.topics or [number]):
            found = from_plain_text(topic, run, arguments.keep) if run else merged(topic.as_read())
            labels += [(number, *told) for told in labels_of(topic, found)]
    missed = sum(row is None for _, _, row, _ in labels)
    print(f"{len(labels):,} gold mentions, of which {missed:,} are not found")
    for among_found in (False, True) if missed else (False,):
        for name, column in (("same lemma", 3), ("tempre", 2)):
            pairs = [
                (told[1], (told[0], told[column] or index))
                for index, told in enumerate(labels)
                if told[column] or not among_found
            ]
            print(line(name + ", of found" * among_found, measures(pairs)))


if __name__ == "__main__":
    main()
