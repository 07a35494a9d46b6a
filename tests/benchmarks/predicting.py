"""Prediction's speed against the bare encoder, its growth with the text, and its memory.

Usage: python tests/benchmarks/predicting.py RUN [WORDS]

RUN is a bert-bilstm run, whose own corpus gives the text. The small job has about WORDS words and
the large ones ten times as many. Memory is measured on a small run of the sample corpus, so that
many batches take little time.
"""

import json
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import psutil

import tempre
from tempre.temporal.inference import Inference, Posed
from tempre_plugins.scorers.bilstm.frozen_encoder import FrozenEncoder

TINY = {"scorer.encoder": "google/bert_uncased_L-2_H-128_A-2", "train.ssvm_epochs": 0}
MEMORY_DOCUMENTS = 1_500


@contextmanager
def timed(owner, method):
    """The seconds of each call of a method."""
    original, seconds = getattr(owner, method), []

    def wrapper(*arguments):
        started = time.perf_counter()
        result = original(*arguments)
        seconds.append(time.perf_counter() - started)
        return result

    with patch.object(owner, method, wrapper):
        yield seconds


def sentences_of(dataset):
    """No sentence twice, since a batch encodes a repeated one only once."""
    found = (
        " ".join(d.text[d.tokens[sentence[0]].start : d.tokens[sentence[-1]].end].split())
        for split in ("test", "dev", "train")
        for d in dataset.splits.get(split, ())
        for sentence in d.sentences
    )
    return list(dict.fromkeys(sentence for sentence in found if sentence.endswith(".")))


def texts_of(sentences, count, words):
    remaining, texts = cycle(sentences), []
    for _ in range(count):
        texts.append(next(remaining))
        while len(texts[-1].split()) < words:
            texts[-1] += f" {next(remaining)}"
    return texts


def written(texts, folder):
    path = Path(folder, "texts.jsonl")
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def speed(run, jobs, folder):
    """Predicts on each job's texts and prints a row. The encoder is timed in the same pass."""
    print(f"{'':24}{'words':>7}{'seconds':>9}{'words/s':>9}{'/ encoder':>11}{'decoding':>10}")
    for name, texts in jobs.items():
        path = written(texts, folder)
        with (
            timed(FrozenEncoder, "forward") as encoding,
            timed(Inference, "pose") as posing,
            timed(Posed, "decode") as decoding,
        ):
            started = time.perf_counter()
            for prediction in tempre.predict_files(run, path):
                prediction.render("json")
            seconds = time.perf_counter() - started
        words = sum(len(text.split()) for text in texts)
        print(
            f"{name:24}{words:7}{seconds:9.2f}{words / seconds:9.0f}"
            f"{seconds / sum(encoding):11.2f}{sum(posing + decoding) / seconds:10.1%}"
        )


def memory(folder):
    run = tempre.train(settings={**TINY, "train.epochs": 3})
    stories = [document.text for document in tempre.load_data("sample").split("train")]
    # Every copy differs, as real documents would.
    texts = (text.replace(".", f" in w{n}.") for n, text in enumerate(cycle(stories)))
    path = written(islice(texts, MEMORY_DOCUMENTS), folder)
    for count, _ in enumerate(tempre.predict_files(run, path), start=1):
        if count % (MEMORY_DOCUMENTS // 5) == 0:
            print(f"After {count:5} documents: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def main(path, words="600"):
    run = tempre.load_run(path)
    data = run.record["data"]
    sentences = sentences_of(tempre.load_data(data["name"], **data["options"]))
    texts = texts_of(sentences, 10, int(words))
    run(" ".join(sentences[-20:]))
    with tempfile.TemporaryDirectory() as folder:
        jobs = {
            "one document": texts[:1],
            "ten documents": texts,
            "ten as one document": ["\n\n".join(texts)],
        }
        speed(run, jobs, folder)
        memory(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
