"""Results that could be wrong without anyone noticing are right, or come with a notice."""

import json
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pytest
import torch

import tempre
from support import FEATURES, write_rows
from tempre import Document, Mention, Pair

NO_DETECTOR = {"train.detect_events": False}
MARKED = "It <e>rained</e> and we <e>left</e>."


class Constant(tempre.Scorer):
    """The same scores for every temporal pair."""

    class Options(tempre.Options):
        scale: float = 1.0

    row = (0.7, 0.1, 0.1, 0.1)

    def fit(self, context):
        self.context = context

    def score(self, documents, kind):
        return np.tile(self.row, (sum(len(document.pairs) for document in documents), 1))

    def save(self, folder):
        pass

    def load(self, folder, context):
        self.context = context


def note(name, label):
    text = f"{name} woke and then {name} ate."
    spans = ((text.index(word), text.index(word) + len(word)) for word in ("woke", "ate"))
    events = [Mention(f"e{number}", *span) for number, span in enumerate(spans)]
    return Document(name, text, events, [Pair("e0", "e1", label)] if label else [])


def notes(**labels):
    splits = {
        s: [note(f"{s}{n}", label) for n, label in enumerate(own)] for s, own in labels.items()
    }
    return tempre.Dataset("notes", tempre.START_POINTS, splits)


def trained(scorer, data=None, **settings):
    data = data or notes(train=["BEFORE"], test=["BEFORE", "AFTER"])
    return tempre.train(scorer, constraints="none", data=data, settings=NO_DETECTOR | settings)


def test_a_constraint_set_sees_no_gold():
    seen = []

    class Peeking(tempre.ConstraintSet):
        def review(self, documents, scheme):
            seen.extend(pair for pairs in documents for pair in pairs)

        def implied_pairs(self, graph):
            seen.extend([*graph.document.pairs, *graph.document.links])
            return ()

        constraints = implied_pairs

    data = notes(train=["BEFORE"], dev=["AFTER"], test=["AFTER"])
    [test] = data.splits["test"]
    data.splits["test"][0] = replace(test, links=test.pairs)
    run = tempre.train(Constant(), constraints=[Peeking()], data=data, settings=NO_DETECTOR)
    run.evaluate()
    run(data.splits["test"][0])
    assert seen and {pair.label for pair in seen} == {None}


@pytest.mark.parametrize(("own", "given"), [({"scale": 2}, {}), ({}, {"scorer.scale": 2})])
def test_a_scorer_instance_keeps_its_state(own, given):
    scorer = Constant(**own)
    scorer.row = (0.1, 0.7, 0.1, 0.1)
    run = trained(scorer, **given)
    assert {row["global"] for row in run.predictions} == {"AFTER"}
    assert run.scorer.options.scale == 2 and scorer.options == Constant(**own).options


def test_what_an_instance_derives_from_its_options_follows_them():
    class Derived(Constant):
        def __init__(self, row=None, **options):
            super().__init__(**options)
            self.row, self.double = row, 2 * self.options.scale

        @cached_property
        def triple(self):
            return 3 * self.options.scale

    scorer = Derived(row=(0, 1, 0, 0))
    assert scorer.triple == 3
    changed = trained(scorer, **{"scorer.scale": 5}).scorer
    assert (changed.row, changed.double, changed.triple) == ((0, 1, 0, 0), 10, 15)


@pytest.mark.parametrize("shift", [None, 0, 1])
def test_without_a_dev_split_probabilities_are_the_scorers(shift):
    scorer = Constant()
    if shift is not None:
        scorer.row = np.log(scorer.row) + shift
    [relation] = trained(scorer)(MARKED).relations
    assert relation.probability == pytest.approx(0.7)


def test_a_model_that_is_no_better_than_the_majority_label_is_called_so(caplog):
    run = trained(Constant())
    assert "On test, the model is no better than the majority label, BEFORE." in caplog.text
    caplog.clear()
    run.evaluate()
    assert "majority" in caplog.text
    caplog.clear()
    tempre.train("svm", settings=FEATURES)
    assert "majority" not in caplog.text


def test_a_split_without_gold_is_named(caplog):
    trained(Constant(), notes(train=["BEFORE"], dev=["VAGUE"], test=[None]))
    assert "The dev figures say nothing" in caplog.text and "no test figures" in caplog.text


def test_evaluating_under_another_scheme_is_said(sample_run, tmp_path, caplog):
    events = [{"start": 3, "end": 9}, {"start": 17, "end": 21}]
    row = {"text": "It rained and we left.", "events": events}
    row["relations"] = [{"source": "e1", "target": "e2", "label": "before"}]
    tempre.load_run(sample_run).evaluate(write_rows(tmp_path / "a.jsonl", [row]))
    assert "under the run's, intervals" in caplog.text and "choose start-points" in caplog.text
    stated = write_rows(tmp_path / "b.jsonl", [{**row, "scheme": "start-points"}])
    tempre.load_run(sample_run).evaluate(stated, settings={"data.scheme": "intervals"})
    assert "states the scheme start-points, and is read as intervals" in caplog.text


@pytest.mark.parametrize(
    "disguise", ["Anawoke", "Ana wo ke", "ANA-WOKE", "Ana\u00a0wo\u00adke", "\uff21na woke"]
)
def test_a_copy_with_other_spacing_is_known_to_be_seen(disguise):
    def document(opening):
        text = f"Early on Friday {opening} and then ate."
        events = [Mention("a", 0, 5), Mention("b", len(text) - 4, len(text) - 1)]
        return Document(opening, text, events, [Pair("a", "b", "BEFORE")])

    def data(**splits):
        return tempre.Dataset(
            "x", tempre.START_POINTS, {s: [document(o)] for s, o in splits.items()}
        )

    run = trained(Constant(), data(train="Ana woke"))
    assert run.evaluate(data(test="the gulls screamed"))
    with pytest.raises(tempre.TempreError, match="near-duplicates"):
        run.evaluate(data(test=disguise))


@pytest.mark.parametrize(
    "text",
    [
        "It closed on JAN. 5 for repairs. |It opened again.",
        "THE SHIP SAILED ON MON. AND CAME BACK.",
        "We met Mon. and again Tues. afternoon. |Nothing came of it.",
        "She was seen on Thurs. March 4 by the nurse.",
        "It fell on the 21st. of March and broke.",
        "It fell on the 21st. |Nobody saw it.",
        "The doors opened at 9 a.m. |They left.",
        'The doors opened at 9 A.M. |"Go home," she said.',
        "The doors opened at 9 p.m. |Police came soon after.",
        "It was sent in Jan. |The reply took a year.",
        "It opened at 9 a.m. Monday and shut at 5 p.m. EST for good.",
        "It opened at 9 a.m. New York time and shut.",
        "They slept. |At 9 a.m. Smith woke them.",
        "It was approx. 40 km, said Sgt. Okafor of No. 3 squad.",
        "we sat. |then we saw the sun. |it was late.",
        "He said no. |She went on.",
    ],
)
def test_sentences_end_where_a_reader_ends_them(text):
    document = Document("d", text.replace("|", ""))
    starts = [document.tokens[sentence.start].start for sentence in document.sentences]
    found = [document.text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
    assert found == text.split("|")


def test_a_cause_binds_both_directions_without_sym():
    pairs = [Pair("a", "b"), Pair("b", "a"), Pair("a", "b", kind="causal")]
    scores = {"temporal": [[1, 0], [1, 0]], "causal": [[9, 0]]}
    result = tempre.decode(pairs, scores, ["BEFORE", "AFTER"], constraints="causal")
    assert result.labels == ["BEFORE", "AFTER", "CAUSES"]


def test_trans_follows_the_meaning_of_labels_that_have_the_papers_names(caplog):
    overlap = "source.start <= target.end, source.end >= target.start"
    meanings = {label: tempre.INTERVALS.meanings[label] for label in ("BEFORE", "AFTER")}
    inverses = {"BEFORE": "AFTER", "SIMULTANEOUS": "SIMULTANEOUS"}
    scheme = tempre.Scheme("overlaps", {**meanings, "SIMULTANEOUS": overlap}, inverses)
    pairs = [("a", "b"), ("b", "c"), ("a", "c")]
    for spans in product(combinations(range(4), 2), repeat=3):
        at = dict(zip("abc", spans, strict=True))
        truth = scheme.holds(np.array([at[source] + at[target] for source, target in pairs]))
        assert tempre.decode(pairs, truth, scheme=scheme).changed == 0
    tempre.decode(pairs, truth, scheme=scheme, settings={"trans.table": "paper"})
    assert "do not mean what the paper's do" in caplog.text


def test_a_cycle_that_the_constraints_allow_is_pointed_out(caplog, tmp_path):
    ring = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a")]
    row = {"doc": "x", "scores": {"BEFORE": 1, "AFTER": 0}}
    path = write_rows(tmp_path / "s.jsonl", [{**row, "source": s, "target": t} for s, t in ring])
    tempre.decode_file(path, constraints="sym,trans,timeline")
    assert not caplog.text
    assert tempre.decode_file(path).documents["x"].status == "optimal"
    assert "a BEFORE b, b BEFORE c, c BEFORE d, d BEFORE a" in caplog.text
    assert "'x'" in caplog.text and "timeline to remove it" in caplog.text


@pytest.mark.parametrize("scheme", [tempre.START_POINTS, tempre.INTERVALS, tempre.TIMEML])
def test_a_cycle_is_reported_exactly_when_closure_finds_a_contradiction(scheme, caplog):
    random, labels = np.random.default_rng(0), scheme.labels()
    for _ in range(150):
        pairs = [pair for pair in combinations("abcde", 2) if random.random() < 0.5]
        caplog.clear()
        scores = random.random((len(pairs), len(labels)))
        result = tempre.decode(pairs, scores, scheme=scheme, constraints="none")
        links = [Pair(*pair, label) for pair, label in zip(pairs, result.labels, strict=True)]
        if caplog.text:
            named = [p for p in links if f"{p.source} {p.label} {p.target}" in caplog.text]
            with pytest.raises(tempre.Contradiction):
                tempre.closure(named, scheme)
        else:
            tempre.closure(links, scheme)


@pytest.mark.parametrize(
    "twin",
    ["Caf\u00e9", "caf\u00e9.", '"caf\u00e9"', "cafe\u0301", "\uff43af\u00e9", "ca\u200bf\u00e9"],
)
def test_events_that_are_spelled_nearly_alike_are_pointed_out(tmp_path, caplog, twin):
    def decode(other):
        ends = [("caf\u00e9", "e1"), (other, "e10")]
        rows = [{"source": s, "target": t, "scores": {"BEFORE": 1}} for s, t in ends]
        tempre.decode_file(write_rows(tmp_path / "scores.jsonl", rows))

    decode("e1.0")
    assert not caplog.text
    decode(twin)
    assert f"{twin!a}" in caplog.text and "kept apart" in caplog.text


@pytest.mark.parametrize(
    "form", [torch.Tensor.requires_grad_, torch.Tensor.bfloat16, lambda t: [*t.requires_grad_()]]
)
def test_tensors_are_decoded_as_they_come_from_a_model(form):
    scores = form(torch.tensor([[0.9, 0.1], [0.8, 0.2], [0.4, 0.6]]))
    result = tempre.decode([("a", "b"), ("b", "c"), ("a", "c")], scores, ["BEFORE", "AFTER"])
    assert result.labels == ["BEFORE"] * 3
    assert tempre.Problem(scores).argmax().tolist() == [0, 0, 1]


def test_awareness_counts_vague_links_only_under_that_convention(cli, tmp_path):
    gold = [Pair("a", "b", "BEFORE"), Pair("b", "c", "VAGUE"), Pair("c", "d", "VAGUE")]
    system = [Pair("a", "b", "AFTER"), Pair("c", "b", "VAGUE")]
    assert tempre.awareness([(gold, system)])["f1"] == 0
    counted = tempre.awareness([(gold, system)], convention="vague-as-label")
    assert counted == pytest.approx({"precision": 50, "recall": 100 / 3, "f1": 40})
    events = [Mention(name, 2 * n, 2 * n + 1) for n, name in enumerate("abcd")]
    for name, pairs in (("gold", gold), ("system", system)):
        splits = {"test": [Document("d", "a b c d", events, pairs)]}
        tempre.save_data(tempre.Dataset(name, tempre.INTERVALS, splits), tmp_path / name)
    command = ["score", tmp_path / "gold/test", tmp_path / "system/test", "--json"]
    assert (
        json.loads(cli(*command, "--convention", "vague-as-label").stdout)["awareness"] == counted
    )


@pytest.mark.parametrize("saved", [False, True])
def test_no_scorer_has_a_cache_when_it_predicts(tmp_path, saved):
    caches = []

    class Keeping(Constant):
        def fit(self, context):
            self.context, self.folder = context, context.cache

        def load(self, folder, context):
            self.fit(context)

        def score(self, documents, kind):
            caches.append((self.context.cache, self.folder))
            return super().score(documents, kind)

    run = trained(Keeping())
    assert caches[-1] == (tempre.cache_folder(),) * 2
    if saved:
        run.save(tmp_path / "run")
    run(MARKED)
    assert caches[-1] == (None, None)


def test_the_parse_of_a_users_text_is_not_cached(tmp_path, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    monkeypatch.setenv("TEMPRE_CACHE", str(tmp_path))
    run = trained("svm", notes(train=["BEFORE", "AFTER"]))
    before = set(tmp_path.rglob("*"))
    run(MARKED)
    assert before and set(tmp_path.rglob("*")) == before
