import json
import re
from importlib import util

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import OrdinalEncoder
from sklearn.svm import SVC

import tempre
from tempre_plugins.scorers.features import parsing
from tempre_plugins.scorers.features.groups import GROUPS
from tempre_plugins.scorers.features.naive_bayes import NaiveBayes, select
from tempre_plugins.scorers.features.scorer import Examples
from tempre_plugins.scorers.features.svm import SVM

needs_parser = pytest.mark.skipif(
    not util.find_spec("en_core_web_sm"),
    reason="needs `python -m spacy download en_core_web_sm`",
)
SCORERS = [
    NaiveBayes(without="syntax"),
    *(SVM(without="syntax", kernel=kernel) for kernel in ("linear", "polynomial", "radial")),
]


def marked(text, *attributes):
    """A document whose two events stand in square brackets."""
    spans = [
        (m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(re.finditer(r"\[.*?]", text))
    ]
    own = attributes or ({}, {})
    events = [tempre.Mention(f"e{n}", *span, own[n]) for n, span in enumerate(spans)]
    return tempre.Document(
        "d", re.sub(r"[][]", "", text), events, [tempre.Pair("e0", "e1", "BEFORE")]
    )


def features(document, scheme=tempre.INTERVALS, cache=None, **options):
    scorer = NaiveBayes(**{"features": "all", **options})
    scorer.fit(tempre.Context(scheme=scheme, train=[document], cache=cache))
    return scorer.features(document)[0]


def only(documents, kind="temporal"):
    return [document.with_pairs(document.pairs_of(kind)) for document in documents]


@pytest.fixture(scope="module")
def sample():
    return tempre.load_data("sample")


def fitted(scorer, sample):
    scorer = type(scorer)(**dict(scorer.options))
    scorer.fit(tempre.Context(scheme=sample.scheme, train=sample.splits["train"]))
    return scorer


@needs_parser
@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("Jane [fell]. Mike [pushed] her.", "yes"),
        ("Jane [fell]. Mike [pushed] Mary.", "no"),
        ("Jane Smith [fell]. Later, Ms. Smith [sued].", "yes"),
        ("Mr. Smith [fell]. She [laughed].", "no"),
        ("Mr. Smith [fell]. Mrs. Smith [laughed].", "no"),
        ("Microsoft Corp. [grew] quickly. It [bought] a bank.", "yes"),
        ("Jane [opened] the door and [left].", "yes"),
        ("Jane [said] that Mike [left].", "no"),
        ("Mike [arrived]. Rain fell. Snow fell. Hail fell. He [left].", "no"),
    ],
)
def test_shared_entity(text, shared):
    assert features(marked(text))["same_entity"] == shared


@needs_parser
def test_dominance_and_prepositions():
    found = features(marked("The minister [resigned] after the long [strike]."))
    assert (found["source.dominates"], found["target.dominates"]) == ("yes", "no")
    assert (found["source.preposition"], found["target.preposition"]) == ("NONE", "after")
    found = features(marked("Before the guests [arrived], the cook [left]."))
    assert (found["source.dominates"], found["target.dominates"]) == ("no", "yes")
    assert (found["source.connective"], found["path"]) == ("before", "advcl head")
    found = features(marked("The minister [resigned]. The [strike] went on."))
    assert (found["source.dominates"], found["target.dominates"]) == ("no", "no")


def test_attributes_are_derived_where_they_are_missing():
    text = "They had not [left]. We could be [waiting] there."
    found = features(marked(text), without="syntax")
    facts = ("tense", "aspect", "modality", "polarity", "tag-2", "bigram")
    source = ["PAST", "PERFECTIVE", "NONE", "NEG", "VBD", "RB VBN"]
    assert [found[f"source.{fact}"] for fact in facts] == source
    target = ["NONE", "PROGRESSIVE", "COULD", "POS", "MD", "VB VBG"]
    assert [found[f"target.{fact}"] for fact in facts] == target
    given = {"tense": "future", "aspect": "NONE", "class": "STATE"}
    found = features(marked(text, given, given), without="syntax")
    assert (found["source.tense"], found["target.modality"]) == ("FUTURE", "NONE")
    assert [found[f"same_{fact}"] for fact in ("tense", "aspect", "class")] == ["yes"] * 3


def test_a_missing_class_is_the_words_usual_one():
    scorer = NaiveBayes(features="class")
    known = marked("They [said] we [know].", {"class": "REPORTING"}, {"class": "I_STATE"})
    scorer.fit(tempre.Context(scheme=tempre.INTERVALS, train=[known]))
    found = scorer.features(marked("She [said] it [rained]."))
    assert found == [{"source.class": "REPORTING", "target.class": "OCCURRENCE"}]


def test_text_order_is_a_feature_of_collapsed_labels():
    scheme = tempre.Scheme("one-way", {"BEFORE": "source.end < target.start"})
    forward = marked("It [rained] and [cleared].")
    backward = forward.with_pairs([tempre.Pair("e1", "e0", "BEFORE")])
    assert features(forward, scheme, features="order") == {"source.first": "yes"}
    assert features(backward, scheme, features="order") == {"source.first": "no"}


def test_groups_switch():
    document = marked("It [rained] and [cleared].")
    found = features(document, features=["Base", "bigram"], without="string, agreement")
    groups = ("class", "tense", "aspect", "modality", "polarity", "bigram")
    assert set(found) == {f"{end}.{group}" for end in ("source", "target") for group in groups}
    with pytest.raises(tempre.TempreError, match=r"scorer\.features.*'tnese' is none of"):
        tempre.load_plugin("scorer", "svm", features="tnese")
    with pytest.raises(tempre.TempreError, match="leave no feature"):
        SVM(without=",".join(GROUPS)).check()


def test_without_the_parser_the_user_is_told_the_command(monkeypatch):
    monkeypatch.setattr(parsing, "MODEL", "en_core_web_absent")
    with pytest.raises(tempre.TempreError, match=r"spacy download.*scorer\.without=syntax"):
        SVM().check()
    assert "source.tense" in features(marked("It [rained] and [cleared]."), without="syntax")


@needs_parser
def test_parses_are_cached_only_where_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPRE_CACHE", str(tmp_path))
    document = marked("Jane [sang] and [danced].")
    features(document)
    assert not list(tmp_path.iterdir())
    words = parsing.parse(document, tmp_path)
    [entry] = tmp_path.rglob("*.json")
    edited = entry.read_text().replace("nsubj", "kept")
    tempre.write_cached(entry, lambda draft: draft.write_text(edited))
    assert parsing.parse(document, tmp_path)[0].relation == "kept"
    entry.write_text("[[")
    assert parsing.parse(document, tmp_path) == words


@pytest.mark.parametrize("scorer", SCORERS, ids=lambda s: getattr(s.options, "kernel", "bayes"))
def test_scorers_learn_agree_both_ways_and_reload(scorer, sample, tmp_path):
    scorer, scheme = fitted(scorer, sample), sample.scheme
    scorer.save(tmp_path)
    assert {file.suffix for file in tmp_path.iterdir()} <= {".json", ".safetensors", ".txt"}
    loaded = type(scorer)(**dict(scorer.options))
    loaded.load(tmp_path, tempre.Context(scheme=scheme))
    for kind in ("causal", "temporal"):
        test = only(sample.splits["test"], kind)
        scores = scorer.score(test, kind)
        assert scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1)
        assert np.array_equal(loaded.score(test, kind), scores)
        flipped = [d.with_pairs(pair.flipped(scheme) for pair in d.pairs) for d in test]
        assert np.array_equal(scorer.score(flipped, kind)[:, scheme.inverse_indices(kind)], scores)
    gold = np.array([scheme.labels().index(pair.label) for d in test for pair in d.pairs])
    assert (scores.argmax(axis=1) == gold).sum() > 1.2 * np.bincount(gold).max()


def test_naive_bayes_is_scikit_learns(sample):
    scorer = fitted(NaiveBayes(without="syntax", selection="none", smoothing=0.5), sample)
    train = only(sample.splits["train"])
    assert all(d.event(p.source).start < d.event(p.target).start for d in train for p in d.pairs)
    rows = OrdinalEncoder().fit_transform(
        [[*r.values()] for d in train for r in scorer.features(d)]
    )
    oracle = CategoricalNB(alpha=0.5).fit(rows, [pair.label for d in train for pair in d.pairs])
    columns = [sample.scheme.labels().index(label) for label in oracle.classes_]
    assert np.allclose(scorer.score(train, "temporal")[:, columns], oracle.predict_proba(rows))


def random_examples(labels, count=200, seed=0):
    """Only the first of six features says something of the label."""
    random = np.random.default_rng(seed)
    gold, codes = random.integers(labels, size=count), random.integers(4, size=(count, 6))
    codes[:, 0] = np.where(random.random(count) < 0.8, gold, codes[:, 0])
    return Examples(codes + 4 * np.arange(6), np.full(6, 4), gold, np.arange(count))


@pytest.mark.parametrize("labels", [2, 4])
@pytest.mark.parametrize("kernel", ["polynomial", "radial"])
def test_kernels_are_scikit_learns(kernel, labels):
    examples, scorer = random_examples(labels), SVM(kernel=kernel)
    logits = scorer.logits(scorer.learn(examples, 0), examples.codes)
    one_hot = np.eye(24)[examples.codes].sum(axis=1)
    polynomial = {"kernel": "poly", "gamma": 1 / 12, "coef0": 0.5}
    own = polynomial if kernel == "polynomial" else {"kernel": "rbf", "gamma": 1 / 6}
    oracle = SVC(C=2, decision_function_shape="ovo", **own).fit(one_hot, examples.labels)
    odds = np.ones((len(one_hot), labels, labels))
    margins = oracle.decision_function(one_hot).reshape(len(one_hot), -1) * (-1) ** (labels == 2)
    first, second = np.triu_indices(labels, 1)
    odds[:, first, second], odds[:, second, first] = np.exp(-2 * margins), np.exp(2 * margins)
    assert np.allclose(
        softmax(logits, axis=1), softmax(-np.log(odds.sum(axis=2)), axis=1), atol=0.01
    )


def test_a_kernels_sample_keeps_every_label():
    examples = random_examples(2, count=5000)
    examples.labels[17] = 2
    arrays = SVM(kernel="radial", most_pairs=100).learn(examples, 0)
    assert len(arrays["support"]) <= 100 and arrays["offsets"].shape == (3, 3)


@pytest.mark.parametrize("selection", ["addition", "removal", "best"])
def test_selection_drops_a_feature_that_only_memorises(selection):
    codes, sizes, labels, _ = random_examples(2, count=400)
    # Three copies of a random feature with many values outvote the telling one.
    noisy = np.random.default_rng(1).integers(100, size=400)
    codes = np.column_stack([codes[:, 0], *(4 + 100 * n + noisy for n in range(3))])
    sizes = np.array([4, 100, 100, 100])
    scorer = NaiveBayes(selection=selection, smoothing=0.01)
    weights = scorer.learn(Examples(codes, sizes, labels, np.arange(400)), 0)["weights"]
    assert weights[:4].any() and not weights[4:].any()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("full", [False, True])
def test_no_further_switch_helps_after_selection(seed, full):
    random = np.random.default_rng(seed)
    evidence, priors = random.normal(size=(7, 80, 3)), random.normal(size=(80, 3))
    labels = random.integers(3, size=80)

    def right(on):
        return ((priors + evidence[on].sum(axis=0)).argmax(axis=1) == labels).sum()

    best, on = select(evidence, priors, labels, np.full(7, full))
    assert best == right(on) >= right(np.full(7, full))
    assert all(right(on ^ (np.arange(7) == f)) <= best for f in np.flatnonzero(on == full))


@pytest.mark.parametrize("scorer", [NaiveBayes, SVM])
def test_telling_features_find_a_planted_cue(scorer, tmp_path):
    def story(verb, label):
        document = marked(f"They [met] and [{verb}].")
        return document.with_pairs([tempre.Pair("e0", "e1", label)])

    train = [story("left", "BEFORE"), story("chatted", "SIMULTANEOUS")] * 6
    model = scorer(features="string")
    model.fit(tempre.Context(scheme=tempre.INTERVALS, train=train))
    best = {label: listed[0][0] for label, listed in model.telling_features(1).items()}
    assert best == {"BEFORE": "target.word=left", "SIMULTANEOUS": "target.word=chatted"}
    model.save(tmp_path)
    assert re.search(r"BEFORE\n.*target.word=left", (tmp_path / "telling-features.txt").read_text())
    with pytest.raises(tempre.TempreError, match="no linear model of causal"):
        model.telling_features(kind="causal")


def test_a_model_that_cannot_be_used_is_refused(sample, tmp_path):
    fitted(SCORERS[1], sample).save(tmp_path)
    context = tempre.Context(scheme=sample.scheme)
    with pytest.raises(tempre.TempreError, match="other features"):
        SVM(features="base").load(tmp_path, context)
    (tmp_path / "temporal.safetensors").write_bytes(b"cut")
    with pytest.raises(tempre.TempreError, match="damaged"):
        SVM(without="syntax").load(tmp_path, context)
    (tmp_path / "model.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(tempre.TempreError, match="Upgrade"):
        SVM(without="syntax").load(tmp_path, context)
