from itertools import combinations, product

import numpy as np
import pytest

import tempre
from tempre import Pair

ALLEN = {
    "BEFORE": lambda a, b, c, d: b < c,
    "IBEFORE": lambda a, b, c, d: b == c,
    "BEGINS": lambda a, b, c, d: (a == c) & (b < d),
    "ENDS": lambda a, b, c, d: (a > c) & (b == d),
    "INCLUDES": lambda a, b, c, d: (a < c) & (b > d),
    "SIMULTANEOUS": lambda a, b, c, d: (a == c) & (b == d),
}
INVERSES = {"AFTER": "BEFORE", "IAFTER": "IBEFORE", "BEGUN_BY": "BEGINS", "ENDED_BY": "ENDS"}
INVERSES["IS_INCLUDED"] = "INCLUDES"
SYNONYMS = dict.fromkeys(["IDENTITY", "DURING", "DURING_INV"], "SIMULTANEOUS")
# Every way to lay out four intervals.
LAYOUTS = np.array(list(product(combinations(range(8), 2), repeat=4)), dtype=np.int8).T.copy()


def true_in(link, layouts):
    source, target = layouts[:, int(link.source)], layouts[:, int(link.target)]
    if link.label in INVERSES:
        return ALLEN[INVERSES[link.label]](*target, *source)
    return ALLEN[SYNONYMS.get(link.label, link.label)](*source, *target)


def models(links):
    layouts = LAYOUTS
    for link in links:
        layouts = layouts[..., true_in(link, layouts)]
    return layouts


@pytest.mark.parametrize("seed", range(80))
def test_closure_reduction_and_contradictions_agree_with_enumeration(seed):
    random = np.random.default_rng(seed)
    links = [
        Pair(
            *map(str, random.permutation(4)[:2]), str(random.choice([*ALLEN, *INVERSES, *SYNONYMS]))
        )
        for _ in range(random.integers(2, 5))
    ]
    possible = models(links)
    if not possible.size:
        with pytest.raises(tempre.Contradiction) as caught:
            tempre.closure(links)
        assert set(caught.value.chain) <= set(links)
        assert not models(caught.value.chain).size
        return
    candidates = (
        Pair(*ends, label) for ends in combinations("0123", 2) for label in [*ALLEN, *INVERSES]
    )
    implied = {link for link in candidates if true_in(link, possible).all()}
    closed = tempre.closure(links)
    assert {p if p.source < p.target else p.flipped(tempre.TIMEML) for p in closed} == implied
    reduced = tempre.reduction([*closed, *links])
    assert models(reduced).size == possible.size
    for link in reduced:
        assert models([other for other in reduced if other != link]).size > possible.size


def test_a_contradiction_names_only_the_links_that_cause_it():
    chain = [Pair(a, b, "BEFORE") for a, b in ("ab", "bc", "cd", "de", "ad")]
    with pytest.raises(tempre.Contradiction, match="a BEFORE d; d BEFORE e; a AFTER e") as caught:
        tempre.closure([*chain, Pair("a", "e", "AFTER")])
    assert len(caught.value.chain) == 3


def test_start_points_say_nothing_of_ends():
    links = [Pair("a", "b", "BEFORE"), Pair("b", "c", "SIMULTANEOUS"), Pair("c", "d", "VAGUE")]
    closed = tempre.closure(links, tempre.START_POINTS)
    assert set(closed) == {*links[:2], Pair("a", "c", "BEFORE")}


def test_awareness_on_a_worked_example():
    gold = [Pair("a", "b", "BEFORE"), Pair("b", "c", "BEFORE"), Pair("a", "c", "BEFORE")]
    gold.append(Pair("c", "d", "DURING"))
    system = [Pair("c", "a", "AFTER"), Pair("a", "c", "AFTER"), Pair("d", "c", "SIMULTANEOUS")]
    system += [Pair("b", "c", "INCLUDES"), Pair("d", "e", "BEFORE"), Pair("a", "b", "VAGUE")]
    # Gold reduces to three links, of which c-d follows. The system's second link is dropped as a
    # contradiction, and two of the four that remain follow from gold.
    assert tempre.awareness([(gold, system)]) == pytest.approx(
        {"precision": 50, "recall": 100 / 3, "f1": 40}
    )


def test_awareness_of_caevo_is_near_the_official_scorers(corpora):
    scores = tempre.score_timeml(corpora / "tbdense/gold-test", corpora / "tbdense/caevo-test")
    assert scores["f1"] == pytest.approx(45.68, abs=1.0)


@pytest.mark.parametrize(
    ("meanings", "inverses", "message"),
    [({"A": "source.end << target.start"}, {}, "Cannot read"), ({"A": ""}, {"A": "B"}, "both be")],
)
def test_a_faulty_scheme_is_refused(meanings, inverses, message):
    with pytest.raises(tempre.TempreError, match=message):
        tempre.Scheme("faulty", meanings, inverses)
