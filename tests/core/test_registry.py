"""A faulty or absent plugin is named, with its package, and stops only what asks for it."""

import sys

import pytest

import tempre
from plugin_packages import visible, write_installed

PAIRS = [("a", "b"), ("b", "c"), ("a", "c")]
CYCLE = [[0.9, 0.1], [0.8, 0.2], [0.4, 0.6]]
LABELS = ["BEFORE", "AFTER"]
NO_DETECTOR = {"train.detect_events": False}

DECODER = """
import numpy as np
import tempre

class Plugin(tempre.Decoder):
    def decode(self, problem):
        return {answer}
"""
SOLVER = """
import numpy as np
import tempre

class Plugin(tempre.ExactDecoder):
    def solve(self, program, seconds):
        return tempre.Status.OPTIMAL, np.zeros(len(program.costs))
"""
SCORER = """
import numpy as np
import tempre

class Plugin(tempre.Scorer):
    def fit(self, context):
        self.scheme = context.scheme

    def score(self, documents, kind):
        pairs, labels = sum(len(d.pairs) for d in documents), len(self.scheme.labels(kind))
        return {answer}

    def save(self, folder):
        pass

    def load(self, folder, context):
        self.fit(context)
"""
NEURAL = """
import torch
import tempre

class Network(torch.nn.Linear):
    def forward(self, examples):
        kinds = [pair.kind for example in examples for pair in example.pairs]
        widths = dict(temporal=6, causal=2)
        logits = {{k: self.bias[:w].expand(kinds.count(k), w) for k, w in widths.items()}}
        return {answer}

class Plugin(tempre.NeuralScorer):
    def build(self):
        return Network(1, 6)

    def examples(self, documents):
        return [tempre.Example(d, {pairs}, None) for d in documents]
"""
CONSTRAINTS = """
import tempre

class Plugin(tempre.ConstraintSet):
    def constraints(self, graph):
        return {answer}
"""
CORPUS = """
import tempre

class Plugin(tempre.Corpus):
    scheme = tempre.INTERVALS

    def load(self):
        return tempre.load_data("sample").splits
"""
GREEDY = DECODER.format(answer="tempre.decode_greedily(problem)")


def decode(**choices):
    return tempre.decode(PAIRS, CYCLE, LABELS, **choices).labels


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def broken(:", "failed to import .SyntaxError"),
        ("raise SystemExit(3)", "failed to import .SystemExit"),
        ("assert False", "failed to import .AssertionError"),
        ("Other = 1", "failed to import .AttributeError"),
        ("import an_absent_solver", "needs the module an_absent_solver, which is not installed"),
        ("from tempre import Scorer as Plugin", "must be a subclass of tempre.Decoder"),
        ("Plugin = len", "must be a subclass of tempre.Decoder"),
        ("import tempre\nclass Plugin(tempre.ExactDecoder): pass", "must define solve"),
        (SOLVER + "    class Options(tempre.Options): pass", "from tempre.Decoder.Options"),
    ],
)
def test_a_plugin_that_cannot_load_stops_only_its_own_use(tmp_path, source, cause):
    write_installed(tmp_path, "acme", "decoder", "odd", source)
    with visible(tmp_path):
        assert decode() == ["BEFORE"] * 3
        assert "acme" not in sys.modules
        with pytest.raises(tempre.TempreError, match=f"'odd' of the package acme .*{cause}"):
            decode(decoder="odd")


def test_a_name_registered_twice_names_both_packages(tmp_path):
    write_installed(tmp_path, "acme", "decoder", "cpsat", GREEDY)
    with visible(tmp_path):
        assert decode() == ["BEFORE"] * 3
        with pytest.raises(tempre.TempreError, match="registered twice, by acme and tempre"):
            decode(decoder="cpsat")


def test_a_plugin_installed_later_is_found_and_prints_nothing_among_results(tmp_path, capsys):
    decode()
    write_installed(tmp_path, "acme", "decoder", "odd", "print('Hello')" + GREEDY)
    with visible(tmp_path):
        assert decode(decoder="odd") == ["BEFORE"] * 3
    assert capsys.readouterr() == ("", "Hello\n")


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(tempre.TempreError, match=r"'tarns'\. Did you mean 'trans'"):
        decode(constraints="sym,tarns")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (DECODER.format(answer="problem.solution(problem.argmax(), 'optimal')"), "break a constr"),
        (DECODER.format(answer="problem.argmax()"), "must return a Solution"),
        (DECODER.format(answer="tempre.Solution(np.full(6, 9), 0, 'unknown')"), "does not exist"),
        (SOLVER, "breaks a row"),
    ],
)
def test_a_false_answer_of_a_decoder_is_caught(tmp_path, source, cause):
    write_installed(tmp_path, "acme", "decoder", "odd", source)
    with visible(tmp_path), pytest.raises(tempre.TempreError, match=f"'odd' .* acme .*{cause}"):
        decode(decoder="odd")


@pytest.mark.parametrize("answer", ["[None]", "[tempre.Table([[99]], [True] * 4)]"])
def test_a_malformed_constraint_names_its_set(tmp_path, answer):
    write_installed(tmp_path, "acme", "constraints", "odd", CONSTRAINTS.format(answer=answer))
    with visible(tmp_path), pytest.raises(tempre.TempreError, match="'odd' of the package acme"):
        decode(constraints="sym,odd")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (SCORER.format(answer="np.full((pairs, labels), np.nan)"), "NaN"),
        (SCORER.format(answer="np.ones((labels, pairs))"), "returned shape"),
        (SCORER.format(answer="None"), "returned shape"),
        (NEURAL.format(answer="logits['temporal']", pairs="d.pairs"), "must return"),
        (NEURAL.format(answer="logits", pairs="d.pairs[1:]"), "out of its examples"),
        (NEURAL.format(answer="logits", pairs="[*d.pairs] * 2"), "twice"),
        (NEURAL.format(answer="{k: v / 0 for k, v in logits.items()}", pairs="d.pairs"), "NaN"),
    ],
    ids=["nan", "transposed", "none", "no-kinds", "dropped", "doubled", "nan-loss"],
)
def test_a_scorers_bad_output_is_caught_and_leaves_no_run(tmp_path, source, cause):
    write_installed(tmp_path, "acme", "scorer", "odd", source)
    with visible(tmp_path), pytest.raises(tempre.TempreError, match=f"'odd' .* acme .*{cause}"):
        tempre.train("odd", settings=NO_DETECTOR, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("scorer", SCORER.format(answer="np.eye(labels)[[0] * pairs]")),
        ("decoder", GREEDY),
        ("constraints", CONSTRAINTS.format(answer="[]")),
        ("corpus", CORPUS),
    ],
    ids=["scorer", "decoder", "constraints", "corpus"],
)
def test_a_run_names_the_package_that_is_no_longer_installed(tmp_path, kind, source):
    kept, removed, run = tmp_path / "kept", tmp_path / "removed", tmp_path / "run"
    write_installed(kept, "plain", "scorer", "plain", SCORER.format(answer="np.eye(pairs, labels)"))
    write_installed(removed, "acme", kind, "odd", source)
    choices = {"scorer": "plain", "constraints": "none", {"corpus": "data"}.get(kind, kind): "odd"}
    with visible(kept):
        with visible(removed):
            trained = tempre.train(**choices, settings=NO_DETECTOR, out=run).metrics["test"]
            assert tempre.load_run(run).evaluate()["global"]["f1"] == trained["global"]["f1"]
        with pytest.raises(tempre.TempreError, match=r"'odd'.*Install the package acme .*1\.2"):
            tempre.load_run(run).evaluate()
