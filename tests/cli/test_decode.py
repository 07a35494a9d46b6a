import json
from itertools import combinations

import pytest

import tempre
from support import python, read_rows, write_rows
from tempre.temporal import graph


def row(source, target, before, doc="d", **more):
    scores = {"BEFORE": before, "AFTER": 1 - before, "SIMULTANEOUS": 0, "VAGUE": 0}
    return {"doc": doc, "source": source, "target": target, "scores": scores, **more}


CYCLE = [row("a", "b", 0.9), row("b", "c", 0.8), row("a", "c", 0.4)]


@pytest.fixture
def decode(cli, tmp_path):
    def run(rows, *arguments, **options):
        return cli("decode", write_rows(tmp_path / "scores.jsonl", rows), *arguments, **options)

    return run


def labels(result):
    return [row["label"] for row in read_rows(result.stdout)]


def test_rows_come_back_in_order_with_their_other_keys(decode):
    rows = [CYCLE[0], row("a", "c", 0.4, doc="other", note={"é": [1]}), *CYCLE[1:]]
    result = decode(rows)
    expected = ["BEFORE", "AFTER", "BEFORE", "BEFORE"]
    assert read_rows(result.stdout) == [
        {**r, "label": x} for r, x in zip(rows, expected, strict=True)
    ]
    assert result.stderr == "Changed 1 of 4 labels. Objective 2.7000. Documents: 2 optimal.\n"


def test_a_file_as_people_save_it_on_standard_input(cli):
    lines = [
        '{"source": 1, "target": "2", "scores": {"before": 9, "After": 0, "EQUAL": 0}}',
        "",
        '{"source": 2.0, "target": 3, "scores": {"equal": "8", "AFTER": 0, "BEFORE": 0}}',
        '{"source": "1", "target": 3, "scores": {"BEFORE": 1, "AFTER": 2, "Simultaneous": 0}}',
    ]
    result = cli("decode", "-", stdin="\r\n".join(lines).encode("utf-8-sig"))
    assert labels(result) == ["BEFORE", "SIMULTANEOUS", "BEFORE"]


def test_an_empty_file_gives_nothing(decode):
    assert decode([]).stdout == ""


def test_a_label_that_is_never_scored_is_never_chosen(decode):
    assert labels(decode([{**CYCLE[0], "scores": {"BEFORE": -2, "AFTER": -1}}])) == ["AFTER"]


def test_argmax_reports_what_it_breaks(decode):
    result = decode(CYCLE, "--decoder", "argmax")
    assert labels(result) == ["BEFORE", "BEFORE", "AFTER"]
    assert "Broken constraints: 1." in result.stderr


def test_the_scheme_may_be_a_corpus(decode):
    assert labels(decode(CYCLE, "--scheme", "matres")) == ["BEFORE"] * 3
    assert "Unknown scheme 'matre'" in decode(CYCLE, "--scheme", "matre", fails=True).stderr


@pytest.mark.parametrize("decoder", ["highs", "greedy-closure"])
def test_a_pin_holds_and_conflicting_pins_are_named(decode, decoder):
    pinned = [*CYCLE[:2], {**CYCLE[2], "pin": "after"}]
    assert labels(decode(pinned, "--decoder", decoder)) == ["BEFORE", "AFTER", "AFTER"]
    rows = [row(*ends, 0.5, pin="BEFORE") for ends in ("xy", "ab", "ax", "bc", "yz", "ca")]
    result = decode(rows, "--decoder", decoder, fails=True)
    assert (
        "lines 2, 4, 6: These pins cannot all hold: a BEFORE b; b BEFORE c; c BEFORE a"
        in result.stderr
    )
    assert result.stdout == ""


def test_a_document_without_a_consistent_labelling_gets_null_and_the_rest_finish(decode):
    rows = [{**row(*ends, 1), "scores": {"BEFORE": 1}} for ends in ("ab", "ba")]
    result = decode([*rows, {**rows[0], "doc": "fine"}], fails=True)
    assert labels(result) == [None, None, "BEFORE"]
    assert "1 infeasible, 1 optimal" in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"doc": "d", ', "not valid JSON"),
        ("[1]", "not a JSON object"),
        (row("x", "y", float("nan")), "the score of BEFORE is nan"),
        (row("x", "y", 10**400), "Give a finite number"),
        ({**CYCLE[1], "scores": {"BEFORE": "1,300"}}, "Give a finite number"),
        ({**CYCLE[1], "scores": {"BEFOR": 1}}, "Unknown label 'BEFOR'. Did you mean 'BEFORE'?"),
        ({**CYCLE[1], "scores": {"EQUAL": 1, "simultaneous": 1}}, "spell the same label"),
        ('{"scores": {"BEFORE": 1, "BEFORE": 2}}', "'BEFORE' is given twice"),
        ({**CYCLE[1], "scores": None}, 'needs "scores"'),
        ({**CYCLE[1], "source": None}, '"source" is None'),
        ({k: v for k, v in CYCLE[1].items() if k != "doc"}, '"doc" is missing'),
        ({**CYCLE[1], "pin": "CAUSES"}, "Unknown label 'CAUSES'"),
        (CYCLE[0], "(a, b) is also on line 1"),
        (row("a", "a", 1), "a is paired with itself"),
    ],
)
def test_a_bad_line_is_named(cli, line, message):
    text = f"{json.dumps(CYCLE[0])}\n\n{line if isinstance(line, str) else json.dumps(line)}\n"
    result = cli("decode", "-", stdin=text, fails=True)
    assert "line 3: " in result.stderr
    assert message in result.stderr
    assert result.stdout == ""


def test_a_misspelt_constraint_set_stops_the_command(decode):
    result = decode(CYCLE, "--constraints", "sym,tarns", fails=True)
    assert "Unknown constraint set 'tarns'. Did you mean 'trans'?" in result.stderr


def test_size_limits(decode, monkeypatch):
    pairs = list(combinations(map(str, range(520)), 2))
    with pytest.raises(
        tempre.TempreError, match="chains of two pairs, and the limit is 21,000,000"
    ):
        tempre.decode(pairs, [[1]] * len(pairs), ["BEFORE"])
    monkeypatch.setattr(graph, "MOST_PAIRS", 2)
    assert "line 3: A document has 3 pairs" in decode(CYCLE, fails=True).stderr


@pytest.mark.parametrize(
    ("pairs", "scores", "message"),
    [
        (["ab"], [[1, 2, 3]], r"shape \(1, 3\)"),
        (["ab"], [[1, float("inf")]], "finite"),
        (["ab", "ab"], [[1, 2]] * 2, "listed twice"),
        (["aa"], [[1, 2]], "paired with itself"),
    ],
)
def test_bad_arrays_in_python(pairs, scores, message):
    with pytest.raises(tempre.TempreError, match=message):
        tempre.decode(pairs, scores, ["BEFORE", "AFTER"])


@pytest.mark.parametrize(("command", "unused"), [("--help", "numpy"), ("decode", "spacy")])
def test_light_commands_import_nothing_heavy(tmp_path, command, unused):
    arguments = [command, str(write_rows(tmp_path / "scores.jsonl", CYCLE))]
    script = f"""
import sys
from tempre_cli.main import main
main({arguments}, standalone_mode=False)
print({{"torch", "transformers", "{unused}"}} & sys.modules.keys())
"""
    assert python("-c", script).endswith("set()\n")
