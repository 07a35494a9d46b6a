from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import tempre
from support import QUICK
from tempre import Pair
from tempre_plugins.scorers.bilstm.bert import BertBiLSTM


@pytest.fixture(scope="module")
def sample():
    return tempre.load_data("sample")


def watched(data, **arguments):
    """The result for a scorer that always says the first label, with each fold's train and test."""
    trains, tests = [], []

    class Watcher(tempre.Scorer):
        def fit(self, context):
            self.width = len(context.scheme.labels())
            trains.append(context.train)

        def score(self, documents, kind):
            tests.append(documents)
            return np.eye(self.width)[[0 for d in documents for _ in d.pairs]]

        save = load = None

    return tempre.crossval(Watcher(), data, **arguments), trains, tests


def ends(documents):
    return [(d.id, frozenset((p.source, p.target))) for d in documents for p in d.pairs_of()]


def forward(document, pair):
    return document.event(pair.source).start < document.event(pair.target).start


@pytest.mark.parametrize("by", ["pairs", "documents"])
@pytest.mark.parametrize("collapse", [False, True])
def test_each_pair_is_tested_once_and_never_seen(sample, by, collapse):
    result, trains, tests = watched(sample, by=by, collapse=collapse, folds=4)
    documents = [d for split in sample.splits.values() for d in split]
    assert Counter(key for test in tests for key in ends(test)) == Counter(ends(documents))
    for train, test in zip(trains, tests, strict=True):
        assert set(ends(train)) == set(ends(documents)) - set(ends(test))
        assert {d.id for d in train}.isdisjoint(d.id for d in test) == (by == "documents")
        assert all(p.label is None for d in test for p in d.pairs)
        assert all(forward(d, p) for d in test for p in d.pairs) != collapse
    labels = Counter(p.label for d in documents for p in d.pairs_of())
    if collapse:
        labels["BEFORE"] += labels.pop("AFTER")
    assert result["pairs"] == labels.total()
    assert result["accuracy"] == pytest.approx(100 * labels["BEFORE"] / labels.total())
    assert result["majority"] == pytest.approx(100 * max(labels.values()) / labels.total())


def test_collapsing_keeps_each_claim_and_hides_the_order_of_symmetric_labels(sample):
    _, trains, _ = watched(sample, folds=2)
    documents = [d for split in sample.splits.values() for d in split]
    claims = {(d.id, p) for d in documents for q in d.pairs for p in (q, q.flipped(sample.scheme))}
    seen = [(d, p) for train in trains for d in train for p in d.pairs]
    assert all((d.id, p) in claims for d, p in seen)
    assert {p.label for _, p in seen}.isdisjoint({"AFTER", "IS_INCLUDED"})
    assert 0.35 < np.mean([forward(d, p) for d, p in seen if p.label == "VAGUE"]) < 0.65


def test_a_symmetric_label_keeps_its_annotated_direction():
    events = [tempre.Mention(name, 2 * n, 2 * n + 1) for n, name in enumerate("abcdefghijkl")]
    links = [Pair(event.id, "a", "SIMULTANEOUS") for event in events[1:]]
    pairs = [link.flipped(tempre.INTERVALS) for link in links]
    document = tempre.Document("d", "x " * 12, events, pairs, links=links)
    _, trains, tests = watched(tempre.Dataset("own", tempre.INTERVALS, {"test": [document]}))
    assert {p for train in trains for d in train for p in d.pairs} == set(links)
    assert not any(d.links for test in tests for d in test)


def test_near_duplicates_share_a_fold(sample):
    originals = sample.splits["train"][:6]
    copies = [replace(d, id=f"{d.id}+", text=f"{d.text} The end.") for d in originals]
    data = tempre.Dataset("twice", sample.scheme, {"train": originals, "test": copies})
    _, _, tests = watched(data, by="documents", folds=6)
    assert sorted(sorted(d.id for d in test) for test in tests) == sorted(
        [d.id, f"{d.id}+"] for d in originals
    )
    with pytest.raises(tempre.TempreError, match=r"6 distinct documents.*7 folds"):
        watched(data, by="documents", folds=7)


def test_the_seed_decides_the_folds(sample):
    first, again, other = (ends(watched(sample, folds=2, seed=s)[2][0]) for s in (1, 1, 2))
    assert first == again != other


def test_choosing_options_leaves_the_test_split_out(sample):
    _, trains, tests = watched(sample, by="documents", folds=2, with_test=False)
    used = {document.id for part in (*trains, *tests) for document in part}
    assert used == {d.id for split in ("train", "dev") for d in sample.splits[split]}


def test_other_corpora_teach_each_fold_all_but_its_own_documents(sample):
    contexts = []

    class Watched(BertBiLSTM):
        def fit(self, context):
            contexts.append(context)
            super().fit(context)

    few = sample.splits["train"][:6]
    data = tempre.Dataset("few", sample.scheme, {"train": few[:4], "test": few[4:]})
    settings = {**QUICK, "train.epochs": 0, "train.also": "sample"}
    tempre.crossval(Watched(), data, folds=2, by="documents", with_test=False, settings=settings)
    for context in contexts:
        assert len(context.also) == 32 - 4
        assert {d.id for d in context.also} & {d.id for d in few} == {d.id for d in context.train}


def test_a_neural_scorer(sample):
    data = tempre.Dataset("few", sample.scheme, {"train": sample.splits["train"][:3]})
    settings = {**QUICK, "train.epochs": 1}
    result = tempre.crossval("bert-bilstm", data, folds=3, settings=settings)
    assert len(result["fold_accuracies"]) == 3 and result["accuracy"] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"folds": 1}, "2 or more"),
        ({"by": "document"}, "Did you mean 'documents'"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"collapse": "no"}, "collapse cannot be 'no'"),
        ({"settings": {"decoder.time_limit": 1}}, "belongs to nothing"),
    ],
)
def test_mistakes(sample, arguments, message):
    with pytest.raises(tempre.TempreError, match=message):
        watched(sample, **arguments)
