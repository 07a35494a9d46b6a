"""Makes the two files by which a chronology judges whether two tellings are one happening.

    python tests/benchmarks/merge_fitting.py lexicon   # chronology/lexicon.txt
    python tests/benchmarks/merge_fitting.py weights   # chronology/weights.json

The lexicon comes from the word vectors of all-MiniLM-L6-v2. The weights are fitted to the training
topics of ECB+ and the retellings in the training passages of `readings`, both in TEMPRE_DATA. The
caution is the greatest that keeps a lead of 5 points of B3 F1 over "same stem" on the dev topics.
"""

import json
import os
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from ecb_topics import line, measures, topics
from scipy.special import expit

import tempre
from tempre.chronology import lexicon
from tempre.chronology.candidates import candidates
from tempre.chronology.features import Features
from tempre.chronology.grouping import happenings
from tempre.chronology.tellings import ReadDocument

FOLDER = Path(lexicon.__file__).parent
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STEMS, MOST_NEAR, LEAST_COSINE = 12_000, 8, 0.42
CAUTIONS, LEAST_LEAD = (1.25, 1.0, 0.75, 0.5, 0.25, 0.0), 5
# The readings' retellings lie in one passage, and have a base rate of their own.
OF_READINGS = "a passage of readings"


def write_lexicon():
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    words = Path(hf_hub_download(ENCODER, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    with safe_open(hf_hub_download(ENCODER, "model.safetensors"), "numpy") as file:
        vectors = file.get_tensor("embeddings.word_embeddings.weight")
    forms = {}
    # The vocabulary lists the commonest words first.
    for row, word in enumerate(words):
        if word.isascii() and word.isalpha() and len(word) > 1 and lexicon.content_words(word):
            forms.setdefault(lexicon.stem(word), []).append(row)
    stems = [stem for stem in forms if not stem.isdigit()][:STEMS]
    points = np.array([vectors[forms[stem]].mean(axis=0) for stem in stems])
    points -= points.mean(axis=0)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    lines = [f"# Stems, the commonest first, and their nearest by {ENCODER} (Apache-2.0)."]
    for first in range(0, len(stems), 1000):
        for row, cosines in enumerate(points[first : first + 1000] @ points.T, start=first):
            cosines[row] = 0
            near = sorted(np.flatnonzero(cosines >= LEAST_COSINE), key=lambda n: -cosines[n])
            fields = [f"{stems[n]}:{100 * cosines[n]:.0f}" for n in near[:MOST_NEAR]]
            lines.append(" ".join([stems[row], *fields]))
    (FOLDER / "lexicon.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def topic_examples(topic):
    """The features and the label of each candidate pair."""
    documents = topic.as_read()
    tellings = [telling for document in documents for telling in document.tellings]
    pairs = candidates(tellings)
    features = Features(tellings, {d.name: d.subject for d in documents}, pairs)
    numbers = {chain: number for number, chain in enumerate(topic.chains.values())}
    chains = np.array([numbers[topic.chains[telling.source.location]] for telling in tellings])
    columns = features.of(pairs) | {OF_READINGS: np.zeros(len(pairs))}
    return columns, chains[pairs[:, 0]] == chains[pairs[:, 1]]


def reading_examples():
    tellings, subjects, pairs, labels = [], {}, [], []
    path = Path(os.environ["TEMPRE_DATA"], "readings", "train.jsonl")
    for given, reading, _ in tempre.read_readings(path):
        events = [tempre.Mention(event.id, event.start, event.end) for event in reading.events]
        bare = tempre.Document(given.id, given.text, events)
        document = ReadDocument(
            given.id, tempre.Prediction(bare, tempre.START_POINTS, reading=reading)
        )
        for (a, one), (b, other) in combinations(enumerate(document.tellings, len(tellings)), 2):
            near = {n for word in one.wording.head for n in (word, *lexicon.entry(word).near)}
            # As among candidates, the two have some word in common.
            if (
                near & other.wording.head.keys()
                or len({*one.wording.core} & {*other.wording.core}) > 1
            ):
                pairs.append((a, b))
                labels.append(len({t.retells or t.source.event for t in (one, other)}) == 1)
        tellings += document.tellings
        subjects[given.id] = {"": 1.0}
    columns = Features(tellings, subjects, np.array(pairs)).of(np.array(pairs))
    return columns | {OF_READINGS: np.ones(len(pairs))}, np.array(labels)


def fitted(examples):
    """Logistic regression with a slight penalty on large weights, by Newton's method."""
    names = list(examples[0][0])
    x = np.concatenate([np.stack([columns[n] for n in names], axis=1) for columns, _ in examples])
    y, weights = np.concatenate([labels for _, labels in examples]), np.zeros(len(names))
    print(f"{len(y):,} pairs, of which {y.sum():,} tell one happening")
    for _ in range(10):
        chances = expit(x @ weights)
        curvature = (x.T * (chances * (1 - chances))) @ x + np.eye(len(names))
        weights -= np.linalg.solve(curvature, x.T @ (chances - y) + weights)
    return {
        n: round(w, 3) for n, w in zip(names, weights.tolist(), strict=True) if n != OF_READINGS
    }


def write_weights():
    weights = fitted([*map(topic_examples, topics("train").values()), reading_examples()])
    dev = [(topic.as_read(), topic.chains) for topic in topics("dev").values()]
    tellings = [[t for document in documents for t in document.tellings] for documents, _ in dev]
    baseline = measures(
        [
            (chains[telling.source.location], (number, *telling.wording.head))
            for number, (_, chains) in enumerate(dev)
            for telling in tellings[number]
        ]
    )
    print(line("dev, same stem", baseline))
    for caution in CAUTIONS:
        labels = []
        for number, (documents, chains) in enumerate(dev):
            spots = [telling.source.location for telling in tellings[number]]
            groups = happenings(documents, range(len(spots)), (), weights | {"caution": caution})
            labels += [(chains[spots[n]], (number, group[0])) for group in groups for n in group]
        print(line(f"dev, caution {caution}", found := measures(labels)), flush=True)
        if found["B3 F1"] >= baseline["B3 F1"] + LEAST_LEAD:
            break
    content = json.dumps(weights | {"caution": caution}, indent=1)
    (FOLDER / "weights.json").write_text(content + "\n", encoding="utf-8")


if __name__ == "__main__":
    {"lexicon": write_lexicon, "weights": write_weights}[sys.argv[1]]()
