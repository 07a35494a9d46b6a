import json
from itertools import combinations, permutations, product

import numpy as np
import pytest

import tempre
from tempre import Pair
from tempre_plugins.constraints.trans import PAPER_RULES

TRIANGLE = [("a", "b"), ("b", "c"), ("a", "c")]


def violations(pairs, scheme, constraints, **settings):
    """How many constraints these labelled pairs break."""
    scores = {
        kind: [[label == p.label for label in scheme.labels(kind)] for p in pairs if p.kind == kind]
        for kind in ("temporal", "causal")
    }
    options = {"scheme": scheme, "constraints": constraints, "decoder": "argmax"}
    return tempre.decode(pairs, scores, **options, settings=settings).violations


def labelled(ends, labels):
    return [Pair(*pair, label) for pair, label in zip(ends, labels, strict=True)]


def test_the_papers_table_is_the_authors(score_files):
    theirs = json.loads((score_files / "transitivity.json").read_text())
    ours = {(a, b): set(c) for a, rules in PAPER_RULES.items() for b, c in rules.items()}
    assert ours == {(a, b): set(c) for a, b, c in theirs}


@pytest.mark.parametrize(
    ("corpus", "constraints", "table", "triangles", "documents"),
    [
        ("tbdense", "sym,trans", "paper", 74, 20),
        ("tbdense", "sym,trans", "exact", 97, 22),
        ("matres-36", "sym,trans", "exact", 0, 0),
        ("tcr-25", "sym,trans", "paper", 122, 23),
        ("tcr", "sym,trans", "exact", 161, 23),
        ("tdd-auto", "sym,trans", "paper", 0, 0),
        ("tdd-auto", "sym,trans", "exact", 339, 8),
    ],
)
def test_gold_breaks_the_known_number_of_triangles(
    corpora, corpus, constraints, table, triangles, documents
):
    data = tempre.load_data(corpus)
    counts = [
        violations(document.pairs_of(), data.scheme, constraints, **{"trans.table": table})
        for split in data.splits.values()
        for document in split
    ]
    assert (sum(counts), np.count_nonzero(counts)) == (triangles, documents)


@pytest.mark.parametrize(("corpus", "expected"), [("tbdense", 0), ("tcr", 23), ("tdd-auto", 8)])
def test_gold_has_the_known_number_of_documents_without_a_timeline(corpora, corpus, expected):
    data = tempre.load_data(corpus)
    every = [document for split in data.splits.values() for document in split]
    assert sum(bool(violations(d.pairs_of(), data.scheme, "timeline")) for d in every) == expected


def test_under_sym_a_triangle_is_checked_in_all_six_orders():
    scheme = tempre.INTERVALS
    for labels in product(scheme.labels(), repeat=3):
        pairs = labelled(TRIANGLE, labels)
        every = {(p.source, p.target): p.label for q in pairs for p in (q, q.flipped(scheme))}
        holds = all(
            every[i, k] in PAPER_RULES[every[i, j]].get(every[j, k], scheme.labels())
            for i, j, k in permutations("abc")
        )
        assert violations(pairs, scheme, "sym,trans") == (not holds), labels


def test_without_sym_only_listed_directions_bind():
    cycle = labelled([("a", "b"), ("b", "c"), ("c", "a")], ["BEFORE"] * 3)
    assert violations(cycle, tempre.INTERVALS, "trans") == 0
    assert violations(cycle, tempre.INTERVALS, "trans,sym") == 1


def test_the_exact_table_is_stricter_than_the_papers():
    pairs = labelled(TRIANGLE, ["BEFORE", "INCLUDES", "VAGUE"])
    assert violations(pairs, tempre.INTERVALS, "trans") == 0
    assert violations(pairs, tempre.INTERVALS, "trans", **{"trans.table": "exact"}) == 1


def test_other_labels_get_the_exact_table_and_cannot_have_the_papers():
    pairs = labelled(TRIANGLE, ["IBEFORE", "IBEFORE", "IBEFORE"])
    assert violations(pairs, tempre.TIMEML, "sym,trans") == 1
    with pytest.raises(tempre.TempreError, match=r"trans\.table=exact"):
        violations(pairs, tempre.TIMEML, "trans", **{"trans.table": "paper"})


def interval_label(first, second):
    if first[1] < second[0] or second[1] < first[0]:
        return "BEFORE" if first < second else "AFTER"
    if (first[0] - second[0]) * (first[1] - second[1]) < 0:
        return "INCLUDES" if first < second else "IS_INCLUDED"
    return "SIMULTANEOUS" if first == second else "VAGUE"


def start_label(first, second):
    return "BEFORE" if first < second else "AFTER" if second < first else "SIMULTANEOUS"


@pytest.mark.parametrize(
    ("scheme", "places", "label_of", "count"),
    [
        (tempre.START_POINTS, range(5), start_label, 5),
        (tempre.INTERVALS, list(combinations(range(8), 2)), interval_label, 4),
    ],
)
def test_timeline_finds_the_best_real_timeline_on_a_ring(scheme, places, label_of, count):
    ring = [(i, (i + 1) % count) for i in range(count)]
    between = np.array([[scheme.labels().index(label_of(a, b)) for b in places] for a in places])
    layouts = np.indices((len(places),) * count).reshape(count, -1)
    real = between[layouts, np.roll(layouts, -1, axis=0)]
    _, distinct = np.unique(10 ** np.arange(count) @ real, return_index=True)
    indices = real.T[distinct]
    changed = 0
    for seed in range(150):
        scores = np.random.default_rng(seed).random((count, len(scheme.labels())))
        vague = scores[:, scheme.labels().index("VAGUE")]
        best = np.maximum(scores[range(count), indices], vague).sum(axis=1).max()
        decoded = tempre.decode(ring, scores, scheme=scheme, constraints="timeline")
        assert decoded.objective == pytest.approx(best), seed
        changed += decoded.changed
    assert changed > 5


@pytest.mark.parametrize("constraints", ["causal", "sym,causal"])
@pytest.mark.parametrize(
    ("causal", "temporal", "broken"),
    [
        ("CAUSES", Pair("a", "b", "BEFORE"), 0),
        ("CAUSES", Pair("a", "b", "VAGUE"), 1),
        ("CAUSES", Pair("b", "a", "BEFORE"), 1),
        ("CAUSED_BY", Pair("a", "b", "BEFORE"), 1),
        ("CAUSED_BY", Pair("b", "a", "BEFORE"), 0),
        ("CAUSES", Pair("a", "c", "AFTER"), 0),
    ],
)
def test_a_cause_is_before_its_effect(constraints, causal, temporal, broken):
    pairs = [Pair("a", "b", causal, "causal"), temporal]
    assert violations(pairs, tempre.START_POINTS, constraints) == broken


def test_causal_warns_without_causal_pairs(caplog):
    violations([Pair("a", "b", "BEFORE")], tempre.START_POINTS, "causal")
    assert "no causal pairs" in caplog.text


def test_sym_needs_inverses():
    one_way = tempre.Scheme("one-way", {"BEFORE": "source.end < target.start", "VAGUE": ""})
    with pytest.raises(tempre.TempreError, match="none for BEFORE, VAGUE"):
        violations([Pair("a", "b", "BEFORE")], one_way, "sym")


def test_implied_pairs_are_declared_first_so_the_order_of_sets_never_matters():
    class Diagonal(tempre.ConstraintSet):
        def implied_pairs(self, graph):
            return [Pair("a", "c")]

        def constraints(self, graph):
            return ()

    square = labelled(["ab", "bc", "cd", "da"], ["BEFORE"] * 4)
    scores = [[1, 0, 0, 0]] * 4
    for sets in permutations(["sym", "trans", Diagonal()]):
        assert tempre.decode(square, scores, scheme="start-points", constraints=sets).changed == 1
