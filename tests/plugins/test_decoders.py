"""The decoders against brute force and known optima. It needs no torch, and runs on both PuLPs."""

from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pulp
import pytest

import tempre
from benchmarks import whole_ilp
from benchmarks.instances import synthetic
from support import python
from tempre import LinearRows, Problem, Status, Table
from tempre_plugins.decoders import highs

EXACT = ["highs", "gurobi", "pulp", "cpsat"]
OPTIMA = [
    ("model", "sym", 2218.8080),
    ("model", "trans", 2220.1579),
    ("model", "sym,trans", 2218.2336),
    ("noisy", "trans", 833.8518),
    ("noisy", "sym,trans", 829.1171),
    ("causal", "sym,trans", 1510.3762),
    ("causal", "sym,trans,causal", 1503.7253),
    ("dense", "sym,trans", 10239.5154),
]


def random_problem(seed, with_rows):
    """A problem, and every labelling that its constraints allow by their definitions."""
    random = np.random.default_rng(seed)
    count, width = random.integers(0, 6), random.integers(1, 4)
    scores = random.normal(size=(count, width))
    match seed % 6:
        case 0:
            scores = scores.round()
        case 1:
            scores *= 1e-300
        case 2:
            scores *= 1e306
        case 3:
            scores += 1e9
        case 4:
            scores[random.random(scores.shape) < 0.2] = -1e12
    allowed = random.random(scores.shape) < 0.95
    constraints, tests = [], []
    for _ in range(random.integers(0, 4) if count else 0):
        arity = random.integers(1, 4)
        table = random.random((width,) * arity) < 0.75
        if random.random() < 0.4:
            table = np.eye(width, dtype=bool)[random.permutation(width)]
        tuples = random.integers(0, count, (random.integers(0, 3), table.ndim))
        constraints.append(Table(tuples, table))
        tests.append(lambda y, t=table, own=tuples: all(t[tuple(y[row])] for row in own))
    for _ in range(random.integers(0, 3) if count and with_rows else 0):
        variables = random.integers(0, count, random.integers(0, 5))
        weights = random.integers(-4, 5, (len(variables), width)) / random.choice([1, 3, 10])
        bound = random.integers(-1, 3) / 2
        constraints.append(LinearRows.at_most(variables, weights, bound))
        tests.append(
            lambda y, v=variables, w=weights, b=bound: sum(w[range(len(v)), y[v]]) <= b + 1e-9
        )
    labellings = (np.array(y, dtype=int) for y in product(*map(np.flatnonzero, allowed)))
    return Problem(scores, constraints, allowed), [
        y for y in labellings if all(t(y) for t in tests)
    ]


def loss(problem, labels):
    """The score lost against the argmax, in exact arithmetic."""
    rows = zip(problem.scores, problem.argmax(), labels, strict=True)
    return sum(Fraction(row[best]) - Fraction(row[label]) for row, best, label in rows)


def assert_agrees_with_brute_force(decoder, seeds):
    outcomes = set()
    for seed in seeds:
        problem, feasible = random_problem(seed, with_rows=True)
        solution = decoder.decode(problem)
        outcomes.add(solution.status)
        assert solution.status == (Status.OPTIMAL if feasible else Status.INFEASIBLE), seed
        if feasible:
            assert any((solution.labels == y).all() for y in feasible), seed
            least = min(loss(problem, y) for y in feasible)
            assert loss(problem, solution.labels) <= least * Fraction(1 + 1e-6), seed
    assert outcomes == {Status.OPTIMAL, Status.INFEASIBLE}


@pytest.mark.parametrize("name", EXACT)
def test_exact_decoders_agree_with_brute_force(name):
    assert_agrees_with_brute_force(tempre.load_plugin("decoder", name), range(600))


def test_highs_agrees_when_it_hands_over_to_its_own_branch_and_bound(monkeypatch):
    monkeypatch.setattr(highs, "MOST_NODES", 0)
    assert_agrees_with_brute_force(highs.Highs(), range(300))


def test_pulp_takes_cbc_where_it_is_bundled_and_otherwise_lists_the_solvers():
    decoder = tempre.load_plugin("decoder", "pulp", solver="cbc")
    if any("CBC" in name or "COIN" in name for name in pulp.listSolvers(onlyAvailable=True)):
        assert_agrees_with_brute_force(decoder, range(150))
    with pytest.raises(tempre.TempreError, match=r"no solver 'nothing'.*HiGHS"):
        tempre.load_plugin("decoder", "pulp", solver="nothing").check()


def test_greedy_finds_a_consistent_labelling_exactly_when_there_is_one():
    for seed in range(1500):
        problem, feasible = random_problem(seed, with_rows=False)
        solution = tempre.decode_greedily(problem)
        assert solution.status.consistent == bool(feasible), seed
        if feasible:
            assert any((solution.labels == y).all() for y in feasible), seed
        if solution.status is Status.OPTIMAL:
            assert loss(problem, solution.labels) <= min(loss(problem, y) for y in feasible) * 1.001


def test_greedy_backs_out_of_a_dead_end_that_propagation_cannot_see():
    # Label 0 for the first variable makes the other three differ pairwise, in only two colours.
    table = np.ones((2, 2, 2), dtype=bool)
    table[0] = ~np.eye(2, dtype=bool)
    scores = [[9, 0], [1, 0], [1, 0], [1, 0]]
    problem = Problem(scores, [Table([[0, 1, 2], [0, 2, 3], [0, 1, 3]], table)])
    assert tempre.decode_greedily(problem).labels.tolist() == [1, 0, 0, 0]


def test_greedy_refuses_what_is_no_table():
    with pytest.raises(tempre.TempreError, match="tables only"):
        tempre.decode(*synthetic(0, 5, 2, 1), constraints="timeline", decoder="greedy-closure")


@pytest.mark.parametrize("name", [*EXACT, "greedy-closure", "search"])
@pytest.mark.parametrize(("file", "constraints", "optimum"), OPTIMA)
def test_known_optima(score_files, name, file, constraints, optimum):
    strict = {"decoder.fallback": False} if name == "gurobi" and file != "dense" else {}
    path = score_files / f"{file}.jsonl"
    decoded = tempre.decode_file(path, constraints=constraints, decoder=name, settings=strict)
    objective = sum(row["scores"][row["label"]] for row in decoded.rows)
    assert not decoded.failed
    if name not in EXACT:
        assert (0.99 if name == "search" else 0.97) * optimum <= objective <= optimum + 0.001
    else:
        assert objective == pytest.approx(optimum, abs=0.001)


@pytest.mark.parametrize("name", EXACT)
def test_hard_documents_match_the_whole_ilp_and_repeat_their_labels(name):
    for seed in range(3):
        instance = synthetic(seed, events=9, reach=4, signal=0.5)
        decoded = tempre.decode(*instance, decoder=name)
        assert decoded.objective == pytest.approx(whole_ilp.solve(*instance)[0], abs=1e-6)
        tied = instance._replace(scores=instance.scores.round(1))
        assert tempre.decode(*tied, decoder=name) == tempre.decode(*tied, decoder=name)


@pytest.mark.parametrize("name", EXACT)
@pytest.mark.parametrize("constraints", ["sym,trans", "sym,trans,timeline"])
def test_at_the_time_limit_near_uniform_scores_get_consistent_labels(name, constraints):
    instance = synthetic(0, events=30, reach=12, signal=0)
    settings = {"decoder.time_limit": 0.05}
    decoded = tempre.decode(*instance, constraints=constraints, decoder=name, settings=settings)
    assert decoded.status is Status.FEASIBLE
    chosen = np.array(decoded.labels)[:, None] == instance.labels
    recheck = tempre.decode(instance.pairs, chosen, instance.labels, constraints=constraints)
    assert recheck.changed == 0


def test_out_of_time_an_infeasible_problem_is_never_called_consistent():
    pigeons = Table(list(permutations(range(4), 2)), ~np.eye(3, dtype=bool))
    hurried = tempre.load_plugin("decoder", "highs", time_limit=1e-9)
    assert not hurried.decode(Problem(np.zeros((4, 3)), [pigeons])).status.consistent


def test_gurobi_falls_back_past_the_licence_with_one_notice_or_refuses(caplog):
    count = 2500
    problem = Problem([[1, 0]] * count, [LinearRows.at_most(range(count), [1, 0], count - 3)])
    decoder = tempre.load_plugin("decoder", "gurobi")
    assert [decoder.decode(problem).objective for _ in range(2)] == [count - 3] * 2
    if not decoder.counts:
        pytest.skip("this Gurobi licence has no size limit")
    assert decoder.counts == {"sub-problems sent to HiGHS": 2}
    assert caplog.text.count("exceeds the Gurobi licence") == 1
    with pytest.raises(tempre.TempreError, match="exceeds the Gurobi licence"):
        tempre.load_plugin("decoder", "gurobi", fallback=False).decode(problem)


@pytest.mark.parametrize("order", [EXACT, EXACT[::-1]])
def test_all_solvers_work_in_one_process_in_either_order_without_torch(order):
    script = f"""
import sys, tempre
pairs, scores = [("a", "b"), ("b", "c"), ("a", "c")], [[3, 0], [2, 0], [0, 1]]
print(*(tempre.decode(pairs, scores, ["BEFORE", "AFTER"], decoder=d).objective for d in {order}))
print({{"torch", "transformers", "spacy"}} & sys.modules.keys())
"""
    assert python("-c", script) == "5.0 5.0 5.0 5.0\nset()\n"
