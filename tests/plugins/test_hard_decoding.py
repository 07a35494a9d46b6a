"""Search, bounds, soft constraints, margins and conflicts, against brute force where it can go."""

import json
import threading
from itertools import combinations, product

import numpy as np
import pytest
from scipy.sparse import csr_array

import tempre
from benchmarks.instances import ring, synthetic, votes
from support import read_rows, write_rows
from tempre import LinearRows, Problem, Status
from tempre.structured import constraints as rows_module
from tempre.structured.soft import Softened
from tempre.temporal import graph as graph_module
from tempre.testing.problems import cases

EXACT = ["highs", "gurobi", "pulp", "cpsat"]
HIGHS = tempre.load_plugin("decoder", "highs")
CASES = [case for family in ("tables", "rows", "lazy", "tight") for case in cases(family)]
CYCLE = [("a", "b"), ("b", "c"), ("a", "c")], [[9, 1], [8, 2], [4, 6]], ["BEFORE", "AFTER"]


def ranked(case):
    labellings = np.argwhere(case.consistent)
    totals = case.scores[np.arange(len(case.scores)), labellings].sum(axis=1)
    return labellings[np.argsort(-totals)], np.sort(totals)[::-1]


def near(value, case):
    return pytest.approx(value, abs=1e-5 * np.abs(case.scores).max())


def test_search_claims_only_what_is_true_and_its_bound_is_better_than_the_argmax():
    best, tighter = [], []
    for case in (case for case in CASES if case.consistent.any()):
        found, slack = tempre.decode_by_search(case.problem()), 1e-6 * np.abs(case.scores).max()
        assert found.bound >= case.optimum() - slack
        assert not found.status.consistent or case.consistent[tuple(found.labels)]
        assert found.status is not Status.OPTIMAL or found.objective == near(case.optimum(), case)
        best.append(found.status.consistent and found.objective >= case.optimum() - slack)
        tighter.append(found.bound < np.where(case.allowed, case.scores, -np.inf).max(1).sum())
    assert np.mean(best) > 0.8 and np.mean(tighter) > 0.5


@pytest.mark.parametrize("name", EXACT)
def test_out_of_time_the_bound_lies_above_the_optimum(name):
    for seed in range(3):
        instance = synthetic(seed, events=8, reach=7, signal=0.5)
        hurried = tempre.decode(*instance, decoder=name, settings={"decoder.time_limit": 1e-6})
        assert hurried.status.consistent
        assert (
            hurried.objective - 1e-6 <= tempre.decode(*instance).objective <= hurried.bound + 1e-6
        )


@pytest.mark.parametrize("sets", ["sym,trans,timeline", "sym,timeline", "trans"])
@pytest.mark.parametrize("kind", [(30, 1, 0.4), (55, 3, 0.7)])
def test_search_does_as_well_as_the_true_timeline_and_repeats_itself(sets, kind):
    instance, truth = votes(7, *kind)
    first, again = (tempre.decode(*instance, decoder="search", constraints=sets) for _ in "ab")
    assert first == again and first.status.consistent and first.objective >= 0.995 * truth


def test_search_on_a_large_document_comes_near_a_much_longer_search():
    instance, _ = votes(2, 120, 1, 0.5)
    usual, long = (
        tempre.decode(
            *instance,
            decoder="search",
            constraints="sym,trans,timeline",
            settings={"decoder.effort": effort},
        )
        for effort in (1, 6)
    )
    assert usual.objective >= 0.99 * long.objective


@pytest.mark.parametrize("scheme", [tempre.START_POINTS, tempre.INTERVALS, tempre.TIMEML])
@pytest.mark.parametrize("sets", ["sym,trans,timeline", "sym,timeline"])
@pytest.mark.parametrize("share", [1.0, 0.4])
def test_search_keeps_pins_in_any_scheme(scheme, sets, share):
    random = np.random.default_rng(0)
    ends = [own for own in combinations(range(28), 2) if random.random() < share]
    starts = random.integers(0, 40, 28)
    spans = np.column_stack([starts, starts + random.integers(1, 9, 28)])
    holds = scheme.holds(spans[ends].reshape(-1, 4))
    vague = scheme.labels().index("VAGUE")
    holds[:, vague] = holds.sum(axis=1) == 1
    truth = holds.argmax(axis=1)
    scores = random.random(holds.shape) + 0.4 * holds
    pins = {n: scheme.labels()[truth[n]] for n in range(0, len(ends), 9) if truth[n] != vague}
    found = tempre.decode(
        ends, scores, scheme=scheme, decoder="search", constraints=sets, pins=pins
    )
    assert found.status.consistent and all(found.labels[n] == pin for n, pin in pins.items())
    assert found.objective >= 0.97 * scores[np.arange(len(ends)), truth].sum()


@pytest.mark.parametrize(
    ("sets", "plain"),
    [("sym,trans,timeline", [548, 2399, 2889, 622]), ("sym,timeline", [602, 2614, 3327, 738])],
)
def test_search_matches_the_known_objectives_of_hard_documents(score_files, sets, plain):
    decoded = tempre.decode_file(score_files / "hard.jsonl", decoder="search", constraints=sets)
    for result, known in zip(decoded.documents.values(), plain, strict=True):
        assert result.status.consistent and result.bound > result.objective >= 0.99 * known
    assert "a gap of" in decoded.summary()


@pytest.mark.parametrize("sets", ["timeline", "sym,timeline"])
@pytest.mark.parametrize("name", EXACT)
def test_a_long_ring_loses_its_weakest_link(sets, name):
    instance, optimum = ring(3000)
    decoded = tempre.decode(*instance, constraints=sets, decoder=name)
    assert decoded.status is Status.OPTIMAL and decoded.objective == pytest.approx(optimum)


def test_tables_and_triangles_read_in_pieces_give_the_same(monkeypatch):
    instance = synthetic(0, events=12, reach=8, signal=1.5)
    whole = [tempre.decode(*instance, decoder=name) for name in ("highs", "argmax")]
    monkeypatch.setattr(graph_module, "CHAINS_AT_ONCE", 17)
    monkeypatch.setattr(rows_module, "TUPLES_AT_ONCE", 23)
    monkeypatch.setattr(rows_module, "MOST_BROKEN_TUPLES", 5)
    assert [tempre.decode(*instance, decoder=name) for name in ("highs", "argmax")] == whole


class Stuck(tempre.ExactDecoder):
    """Ignores its limit, until it is stopped."""

    def solve(self, program, seconds):
        stopped = threading.Event()
        program.stoppers.append(stopped.set)
        if threading.current_thread() is not threading.main_thread():
            self.counts["stopped"] += stopped.wait(60)
        return Status.UNKNOWN, None


def test_a_solver_that_overruns_is_stopped_and_the_search_answers():
    decoder = Stuck(time_limit=1)
    assert tempre.decode(*votes(0, 25, 1, 0.5)[0], decoder=decoder).status is Status.FEASIBLE
    assert decoder.counts["stopped"]


@pytest.mark.parametrize("name", EXACT)
def test_each_solver_can_be_stopped(name):
    weights = np.random.default_rng(0).integers(100, size=(7, 60)).astype(float)
    halves = weights.sum(axis=1) // 2
    # Splitting seven sums in half at once takes any solver days.
    program = tempre.Program(
        np.ones(60), csr_array(np.r_[weights, -weights]), np.r_[halves, -halves]
    )
    decoder, answers = tempre.load_plugin("decoder", name), []
    solving = threading.Thread(target=lambda: answers.append(decoder.solve(program, 600)))
    solving.start()
    while solving.join(0.05) or solving.is_alive():
        for stop in list(program.stoppers):
            stop()
    assert answers[0][0] in (Status.UNKNOWN, Status.FEASIBLE)


@pytest.mark.parametrize("name", EXACT)
def test_huge_weights_are_solved_or_named(name):
    decoder = tempre.load_plugin("decoder", name)
    row = LinearRows.at_most([0, 1, 2], [[1e8 + 0.5, 0], [2e8, 0], [1.5e8, 0]], 3.2e8)
    assert decoder.decode(Problem([[3, 0], [2, 0], [1, 0]], [row])).objective == 5
    if name == "highs":
        with pytest.raises(tempre.TempreError, match="largest weight is 1e"):
            decoder.decode(Problem([[1, 0]] * 2, [LinearRows.at_most([0, 1], [1e18, 0], 1.5e18)]))


@pytest.mark.parametrize("name", ["highs", "cpsat"])
def test_soft_rows_agree_with_brute_force(name):
    paid = 0
    for number, case in enumerate(cases("tables") + cases("rows")):
        hard, *rest = case.constraints
        weight = np.abs(case.scores).max() * (0.05, 0.3, 0)[number % 3]
        problem, every = Problem(case.scores, [hard], case.allowed), np.arange(len(case.scores))
        totals = [
            case.scores[every, y].sum() - weight * sum(each.violations(y) for each in rest)
            for y in map(np.array, product(*map(np.flatnonzero, case.allowed)))
            if not hard.violations(y)
        ]
        soft = Softened(tempre.load_plugin("decoder", name), [(each, weight) for each in rest])
        found = soft.decode(problem)
        assert found.status is (Status.OPTIMAL if totals else Status.INFEASIBLE)
        assert not totals or found.objective == near(max(totals), case)
        paid += any(each.violations(found.labels) for each in rest)
    assert paid > 10


@pytest.mark.parametrize("decoder", ["highs", "search"])
@pytest.mark.parametrize("name", ["trans", "timeline"])
@pytest.mark.parametrize(("weight", "objective", "broken"), [(0.5, 22.5, 1), (3, 21, 0)])
def test_a_set_is_broken_only_where_that_pays(decoder, name, weight, objective, broken):
    sets = "sym,trans" if name == "trans" else name
    found = tempre.decode(
        *CYCLE, decoder=decoder, constraints=sets, settings={f"{name}.weight": weight}
    )
    assert (found.objective, found.violations) == (objective, broken)


def test_a_run_keeps_a_sets_weight(tmp_path):
    settings = {"scorer.without": "syntax", "train.detect_events": False, "trans.weight": 0.01}
    trained = tempre.train("naive-bayes", settings=settings, out=tmp_path / "run")
    figures = trained.metrics["test"]["global"]
    assert figures["violations"]
    assert tempre.load_run(tmp_path / "run").evaluate()["global"] == figures


def test_margins_and_the_k_best_agree_with_brute_force():
    for case in (case for case in CASES if case.consistent.any()):
        labellings, totals = ranked(case)
        found = tempre.k_best(case.problem(), HIGHS, 5)
        assert [each.objective for each in found] == near(list(totals[:5]), case)
        assert len({tuple(each.labels) for each in found}) == len(found)
        others = np.where(labellings != labellings[0], totals[:, None], -np.inf).max(axis=0)
        assert tempre.margins(case.problem(), HIGHS) == near(totals[0] - others, case)


def score_file(folder, pairs, scores, labels, **extras):
    rows = [
        {"source": a, "target": b, "scores": dict(zip(labels, own, strict=True))}
        | {key: values[n] for key, values in extras.items()}
        for n, ((a, b), own) in enumerate(zip(pairs, scores, strict=True))
    ]
    return write_rows(folder / "scores.jsonl", rows)


def test_the_command_tells_ties_runners_up_and_what_follows(cli, tmp_path):
    pairs = [*CYCLE[0], ("c", "d")]
    path = score_file(
        tmp_path, pairs, [[9, 1], [8, 2], [0, 6], [1, 0]], CYCLE[2], pin=[*[None] * 3, "before"]
    )
    flags = ["--margins", "--best", "2", "--implied", "--summary", tmp_path / "summary.json"]
    result = cli("decode", path, *flags)
    rows, summary = read_rows(result.stdout), json.loads((tmp_path / "summary.json").read_text())
    assert [row["margin"] for row in rows[:4]] == [2, 0, 0, "forced"]
    assert "tied with another: 2" in result.stderr
    assert [row["runners_up"] == [row["label"]] for row in rows[:4]] == [True, False, False, True]
    assert (summary["objective"], summary["bound"], summary["status"]) == (18, 18, "optimal")
    assert summary["documents"][""]["runners_up"] == [18]
    follow = [("a", "d"), ("b", "d")] if rows[1]["label"] == "BEFORE" else []
    assert [(row["source"], row["target"]) for row in rows[4:]] == follow


def test_a_chain_implies_its_ends(tmp_path):
    path = score_file(tmp_path, CYCLE[0][:2], CYCLE[1][:2], CYCLE[2])
    *_, added = tempre.decode_file(path, implied=True).rows
    assert added == {"source": "a", "target": "c", "label": "BEFORE", "implied": True}


class Sworn(tempre.ConstraintSet):
    """Holds each pair to the label that its row swears to."""

    def constraints(self, graph):
        assert all(set(own) <= {"sworn"} for own in graph.extras)
        for variable, own in enumerate(graph.extras):
            if own["sworn"]:
                yield tempre.Table([[variable]], np.array(graph.scheme.labels()) == own["sworn"])


@pytest.mark.parametrize("decoder", ["highs", "greedy-closure", "search"])
def test_an_infeasible_problem_names_its_sets_and_pairs(tmp_path, decoder):
    pairs, scores = [("x", "a"), *CYCLE[0], ("c", "y")], [[1, 0], *CYCLE[1], [1, 0]]
    sworn = ["AFTER", "BEFORE", "BEFORE", "AFTER", None]
    path = score_file(tmp_path, pairs, scores, CYCLE[2], sworn=sworn, Gold=sworn)
    decoded = tempre.decode_file(path, constraints=["sym", "trans", Sworn()], decoder=decoder)
    assert decoded.figures()["status"] == "infeasible"
    assert decoded.documents[""].conflict == (
        "No labels for the pairs (a, b), (b, c), (a, c) satisfy: trans, Sworn."
    )


def test_a_proposal_is_checked_before_it_is_used():
    class Wishful(tempre.Table):
        def propose(self, task):
            yield self.wish

    table = Wishful([[0, 1, 2]], np.zeros((2, 2, 2), dtype=bool))
    table.wish = np.zeros(3, dtype=int)
    assert not tempre.decode_by_search(Problem(np.eye(3, 2), [table])).status.consistent
    table.wish = [0, 7, 0]
    with pytest.raises(tempre.TempreError, match=r"Wishful\.propose must give 3"):
        tempre.decode_by_search(Problem(np.eye(3, 2), [table]))
