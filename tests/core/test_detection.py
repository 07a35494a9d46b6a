import shutil

import numpy as np
import pytest

import tempre
from tempre.scoring.detector import checked_events

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]


class WithoutEncoder(tempre.Scorer):
    fit = score = save = load = None


def story(name):
    """One event of two words, one that is paired with it, and one that is never paired."""
    text = f"{name} gave up after the storm. Then {name} slept."
    spans = [(text.index(w), text.index(w) + len(w)) for w in ("gave up", "storm", "slept")]
    events = [tempre.Mention(f"e{n}", *span) for n, span in enumerate(spans, start=1)]
    return tempre.Document(name, text, events, [tempre.Pair("e1", "e3", "BEFORE")])


CONTEXT = tempre.Context(scheme=tempre.INTERVALS, train=[story(name) for name in NAMES * 10])


def trained():
    detector = tempre.load_plugin("detector", "token-classifier")
    detector.fit(CONTEXT, WithoutEncoder())
    return detector


@pytest.fixture(scope="module")
def detector():
    return trained()


def test_it_learns_spans_and_which_events_are_paired(detector, tmp_path):
    detector.save(tmp_path)
    unseen = story("Gus")
    texts = [tempre.Document("empty", ""), tempre.Document("new", unseen.text)]
    loaded = tempre.load_plugin("detector", "token-classifier")
    loaded.load(tmp_path, CONTEXT)
    found = checked_events(loaded, texts, WithoutEncoder())
    assert found == [((), []), (tuple(unseen.events), ["e1", "e3"])]


def test_an_event_ends_with_its_sentence(detector):
    text = "Gus gave up after the storm."
    cut = tempre.Document("cut", text, sentence_starts=[0, text.index("up")])
    [(events, _)] = checked_events(detector, [cut], WithoutEncoder())
    assert text[events[0].start : events[0].end] == "gave"


def test_the_seed_decides_the_weights(detector):
    again = trained().network
    for name, weights in detector.network.state_dict().items():
        assert np.array_equal(weights, again.state_dict()[name])


def test_a_runs_detector_finds_unseen_stories_events(sample_run):
    run, stories = tempre.load_run(sample_run), tempre.load_data("sample").split("test")
    gold = {(d.id, e.start, e.end) for d in stories for e in d.events}
    found = {(d.id, e.start, e.end) for d in stories for e in run(d.text).events}
    assert 2 * len(gold & found) / (len(gold) + len(found)) > 0.75


def test_a_damaged_detector_is_named(sample_run, tmp_path):
    shutil.copytree(sample_run, tmp_path / "run")
    (tmp_path / "run/detector/weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(tempre.TempreError, match=r"detector.* is damaged"):
        tempre.load_run(tmp_path / "run")("She left.")


class Capitals(tempre.EventDetector):
    """Each word in capitals is an event."""

    def fit(self, context, scorer):
        pass

    def detect(self, documents, scorer):
        return [[(t.start, t.end, True) for t in d.tokens if t.text.isupper()] for d in documents]


class AlwaysBefore(tempre.Scorer):
    """Trusts the order of the text."""

    needs_training = False
    save = load = None

    def fit(self, context):
        assert not context.train
        self.width = len(context.scheme.labels())

    def score(self, documents, kind):
        firsts = [
            d.event(p.source).start < d.event(p.target).start for d in documents for p in d.pairs
        ]
        return np.eye(self.width)[[0 if first else 1 for first in firsts]]


def test_a_run_uses_the_detector_that_it_is_given():
    data = tempre.Dataset("own", tempre.INTERVALS, {"train": [story("Ann")]})
    run = tempre.train(AlwaysBefore(), data=data, detector=Capitals())
    prediction = run("They ATE and slept and LEFT.")
    assert [prediction.event_text(e.id) for e in prediction.timeline()] == ["ATE", "LEFT"]


def test_a_scorer_that_needs_no_training_needs_no_train_split():
    data = tempre.Dataset("own", tempre.INTERVALS, {"test": [story("Ann")]})
    assert tempre.train(AlwaysBefore(), data=data).metrics["test"]["global"]["f1"] == 100
