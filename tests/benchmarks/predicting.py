"""Prediction's speed against the bare encoder, its growth with the text, and its memory.

Usage: python tests/benchmarks/predicting.py RUN
       python tests/benchmarks/predicting.py --memory

RUN is a bert-bilstm run, whose own corpus gives the text. Memory is measured with a tiny encoder on
the sample corpus, so that many batches take little time.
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
from tempre.temporal.document_problem import DocumentProblem
from tempre.temporal.inference import Inference
from tempre_plugins.scorers.bilstm.frozen_encoder import FrozenEncoder

TINY = {"scorer.encoder": "google/bert_uncased_L-2_H-128_A-2", "train.ssvm_epochs": 0}
WORDS = 500
MEMORY_DOCUMENTS, MEMORY_STEP = 4_000, 400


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


def measured(name, run, path):
    """Predicts on a file and prints a row. The encoder's passes are timed as they happen."""
    with (
        timed(FrozenEncoder, "forward") as encoding,
        timed(Inference, "problem_for") as posing,
        timed(DocumentProblem, "decode") as decoding,
    ):
        started, cpu = time.perf_counter(), time.process_time()
        lines = [prediction.render("json") for prediction in tempre.predict_files(run, path)]
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    words = sum(len(json.loads(line)["text"].split()) for line in lines)
    print(
        f"{name:32}{words:6}{cpu:7.2f}{seconds:9.2f}{sum(encoding):9.2f}{words / seconds:9.0f}"
        f"{seconds / sum(encoding):11.2f}{sum(posing + decoding) / seconds:10.1%}"
    )
    return "".join(lines)


def speed(run, folder):
    data = run.record["data"]
    sentences = sentences_of(tempre.load_data(data["name"], **data["options"]))
    texts = texts_of(sentences, 10, WORDS)
    run(" ".join(sentences[-20:]))
    print(f"{'':32} words  CPU s  seconds  encoder  words/s  / encoder  decoding")
    measured("one document", run, written(texts[:1], folder))
    found = measured("ten documents", run, written(texts, folder))
    measured("ten as one document", run, written(["\n\n".join(texts)], folder))
    # Here the encoder sees the pairs' windows alone, and no sentence for the detector's sake.
    Path(folder, "given.jsonl").write_text(found)
    measured("ten documents, events given", run, Path(folder, "given.jsonl"))


def memory(folder):
    run = tempre.train(settings={**TINY, "train.epochs": 3})
    stories = [document.text for document in tempre.load_data("sample").split("train")]
    # Every copy differs, as real documents would.
    texts = (text.replace(".", f" in w{n}.") for n, text in enumerate(cycle(stories)))
    path = written(islice(texts, MEMORY_DOCUMENTS), folder)
    for count, _ in enumerate(tempre.predict_files(run, path), start=1):
        if count % MEMORY_STEP == 0:
            print(f"After {count:5} documents: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def main(argument):
    with tempfile.TemporaryDirectory() as folder:
        if argument == "--memory":
            memory(folder)
        else:
            speed(tempre.load_run(argument), folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
