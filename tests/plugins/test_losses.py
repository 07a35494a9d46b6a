"""Each loss's value and gradient, against enumeration of all labellings of a tiny graph."""

from itertools import combinations, product

import numpy as np
import pytest
import torch

import tempre
from support import QUICK, as_flags
from tempre import Pair

SCHEME = tempre.START_POINTS
BEFORE, AFTER, SAME, VAGUE = range(4)
INVERSE = [AFTER, BEFORE, SAME, VAGUE]
EXACT = {"trans.table": "exact"}


def fits(ab, bc, ac):
    """Three start points, by arithmetic: definite premises that force a label demand it."""
    signs = {BEFORE: 1, AFTER: -1, SAME: 0}
    for first, second, third in ((ab, bc, ac), (ac, INVERSE[bc], ab), (INVERSE[ab], ac, bc)):
        forcing = VAGUE not in (first, second) and signs[first] * signs[second] >= 0
        if forcing and signs.get(third) != np.sign(signs[first] + signs[second]):
            return False
    return True


def triangles(pairs, labels):
    """Whether each triangle fits, whichever way round its pairs are listed."""
    of = dict(zip(pairs, labels, strict=True))
    of |= {(b, a): INVERSE[label] for (a, b), label in of.items()}
    return [
        fits(of[a, b], of[b, c], of[a, c])
        for a, b, c in combinations("abcd", 3)
        if {(a, b), (b, c), (a, c)} <= of.keys()
    ]


def instance(seed):
    random = np.random.default_rng(seed)
    pairs = [own[:: random.choice([1, -1])] for own in combinations("abcd", 2)][: 5 + seed % 2]
    logits = torch.tensor(random.normal(scale=1.5, size=(len(pairs), 4)), requires_grad=True)
    every = np.array(list(product(range(4), repeat=len(pairs))))
    holds = np.array([triangles(pairs, labels) for labels in every.tolist()])
    return pairs, logits, random.integers(4, size=len(pairs)), every, holds


def check(seed, oracle, loss, options):
    """`oracle` takes probabilities in numpy, and its gradient is by finite differences."""
    pairs, logits, gold, every, holds = instance(seed)
    settings = {**EXACT, **{f"loss.{key}": value for key, value in options.items()}}
    value = tempre.structured_loss(
        logits.softmax(1), pairs, gold, SCHEME, loss=loss, settings=settings
    )

    def at(step):
        return oracle((logits.detach() + step).softmax(1).numpy(), gold, every, holds)

    steps = 1e-6 * torch.eye(logits.numel(), dtype=torch.float64).reshape(-1, *logits.shape)
    slopes = [(at(step) - at(-step)) / 2e-6 for step in steps]
    assert value.item() == pytest.approx(at(0))
    assert torch.autograd.grad(value, logits)[0].flatten().tolist() == pytest.approx(
        slopes, abs=1e-6
    )


def sums(scores, labellings):
    return scores[np.arange(len(scores)), labellings].sum(axis=-1)


@pytest.mark.parametrize("seed", range(6))
def test_ssvm(seed):
    def oracle(scores, gold, every, holds):
        consistent = every[holds.all(axis=1)]
        best = consistent[sums(scores, consistent).argmax()]
        return max((best != gold).sum() + sums(scores, best) - sums(scores, gold), 0) / len(gold)

    check(seed, oracle, "ssvm", {})


@pytest.mark.parametrize("seed", range(6))
def test_margin(seed):
    costs, scale = 1 - np.eye(4), ("plain", "log")[seed % 3 == 0]
    costs[BEFORE, AFTER], costs[VAGUE, SAME] = 3, 0.25

    def oracle(scores, gold, every, holds):
        scores = np.log(scores) if scale == "log" else scores
        worst = sums(scores + costs[gold], every[holds.all(axis=1)]).max()
        return max(worst - sums(scores, gold), 0) / len(gold)

    check(
        seed, oracle, "margin", {"costs": "before:after=3, VAGUE:SIMULTANEOUS=.25", "scale": scale}
    )


@pytest.mark.parametrize("seed", range(6))
def test_soft_logic(seed):
    def oracle(scores, gold, every, holds):
        chances = np.exp(sums(np.log(scores), every)) @ holds
        return -sums(np.log(scores), gold) / len(gold) - 2 * np.log(chances).mean()

    check(seed, oracle, "soft-logic", {"weight": 2})


def test_soft_logic_takes_any_table_and_never_decodes():
    class Broken(tempre.Decoder):
        def decode(self, problem):
            raise AssertionError

    # "b CAUSES a" needs b BEFORE a, which is the listed pair's AFTER.
    pairs = [Pair("a", "b"), Pair("b", "a", kind="causal")]
    scores = torch.tensor([[0.5, 0.2, 0.2, 0.1], [0.6, 0.4, 0, 0]])
    value = tempre.structured_loss(
        scores,
        pairs,
        ["after", "causes"],
        SCHEME,
        loss="soft-logic",
        constraints="sym,causal",
        decoder=Broken(),
    )
    surprise = -np.log([0.2, 0.6]).mean()
    assert value.item() == pytest.approx(surprise - np.log(0.6 * 0.2 + 0.4 * 0.5))


def test_a_sample_of_tuples_estimates_the_penalty():
    pairs = list(combinations(range(30), 2))
    torch.manual_seed(0)
    given = torch.randn(len(pairs), 4).softmax(1), pairs, [0] * len(pairs), SCHEME
    whole, sampled = (
        tempre.structured_loss(*given, loss="soft-logic", settings={"loss.tuples": count}).item()
        for count in (5000, 1000)
    )
    assert whole != sampled == pytest.approx(whole, abs=0.03)


def test_the_hinge_is_clipped_where_infeasible_gold_outscores_the_prediction():
    scores = (9 * torch.eye(4)[[BEFORE, BEFORE, AFTER]]).requires_grad_()
    value = tempre.structured_loss(scores, ["ab", "bc", "ac"], scores.argmax(1), SCHEME)
    assert value == 0 and not torch.autograd.grad(value, scores)[0].any()


@pytest.mark.parametrize(
    ("changes", "saying"),
    [
        ({"scores": torch.ones(1, 3)}, r"shape \(1, 4\)"),
        ({"scores": [[1, 0, 0, 0]]}, "torch tensor"),
        ({"gold": [7]}, "index below 4"),
        ({"gold": ["soon"]}, "soon"),
        ({"loss": "soft-logic"}, "softmax"),
        ({"loss": "margin", "settings": {"loss.costs": "BEFORE=2"}}, "GOLD:GIVEN=COST"),
        ({"loss": "margin", "settings": {"loss.costs": "BEFORE:AFTER=-1"}}, "0 or more"),
        ({"loss": "marjin"}, "margin"),
    ],
)
def test_bad_arguments_are_named(changes, saying):
    sound = {"scores": torch.ones(1, 4), "pairs": ["ab"], "gold": [0], "scheme": "start-points"}
    with pytest.raises(tempre.TempreError, match=saying):
        tempre.structured_loss(**{**sound, **changes})


@pytest.mark.parametrize("loss", ["margin", "soft-logic"])
def test_a_loss_alone_trains_a_model_and_the_run_records_it(loss, cli, tmp_path):
    steps = {"epochs": 0, "ssvm_epochs": 2, "ssvm_batch_size": 4, "ssvm_optimizer": "adam"}
    steps |= {"ssvm_learning_rate": 0.01, "ssvm_decay": 0, "detect_events": False}
    settings = {**QUICK, **{f"train.{key}": value for key, value in steps.items()}}
    choices = "--loss", loss, "--decoder", "search", "--constraints", "sym,trans,causal"
    cli(
        "train",
        *choices,
        *as_flags({**settings, "decoder.effort": 0.05}),
        "--out",
        tmp_path / "run",
    )
    record = tempre.load_run(tmp_path / "run").record
    first, second = record["history"]["stage_two"]["epochs"]
    assert record["loss"]["name"] == loss and second["loss"] < first["loss"]
    assert record["history"]["stage_two"]["kept_epoch"]
