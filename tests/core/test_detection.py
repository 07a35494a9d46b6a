import shutil

import numpy as np
import pytest

import tempre
from tempre.learning.detection import Detector, train_detector

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]


class WithoutEncoder(tempre.Scorer):
    fit = score = save = load = None


def story(name):
    """One event of two words, one that is paired with it, and one that is never paired."""
    text = f"{name} gave up after the storm. Then {name} slept."
    spans = [(text.index(w), text.index(w) + len(w)) for w in ("gave up", "storm", "slept")]
    events = [tempre.Mention(f"e{n}", *span) for n, span in enumerate(spans, start=1)]
    return tempre.Document(name, text, events, [tempre.Pair("e1", "e3", "BEFORE")])


@pytest.fixture(scope="module")
def detector():
    return train_detector(WithoutEncoder(), [story(name) for name in NAMES * 10], [], seed=0)


def test_it_learns_spans_and_which_events_are_paired(detector, tmp_path):
    detector.save(tmp_path)
    unseen = story("Gus")
    texts = [tempre.Document("empty", ""), tempre.Document("new", unseen.text)]
    found = Detector.load(tmp_path).detect(WithoutEncoder(), texts)
    assert found == [([], []), (unseen.events, ["e1", "e3"])]


def test_an_event_ends_with_its_sentence(detector):
    text = "Gus gave up after the storm."
    cut = tempre.Document("cut", text, sentence_starts=[0, text.index("up")])
    [(events, _)] = detector.detect(WithoutEncoder(), [cut])
    assert text[events[0].start : events[0].end] == "gave"


def test_the_seed_decides_the_weights(detector):
    again = train_detector(WithoutEncoder(), [story(name) for name in NAMES * 10], [], seed=0)
    for name, weights in detector.state_dict().items():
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
