"""Votes files, the scorers `scores` and `ensemble`, and `llm` against servers on loopback."""

import csv
import json
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest

import tempre
from support import FEATURES, as_flags, read_rows, write_rows
from tempre.testing import conformance_checks

VOTES = """source,target,label,weight
a,b,before,2
b,a,After,
b,c,BEFORE,2
c,a,before,1
a,c,uncertain,0.5
"""
KEY = "secret-key-12345"
STORY = "She <e>left</e> after he <e>came</e> and <e>sang</e>."


def decoded(folder, content, **options):
    (folder / "votes.csv").write_bytes(content.encode())
    return tempre.decode_file(folder / "votes.csv", **options)


@pytest.mark.parametrize(
    "saved",
    [
        VOTES,
        "\ufeffMy votes;;\r\n\r\n"
        + VOTES.replace(",", ";").replace("0.5", "0,5").replace("\n", "\r\n")
        + ";;;\r\n",
        VOTES.replace(",", "\t").replace("source", " Source").replace("weight", "CONFIDENCE"),
        f"Here they are:\n```csv\n{VOTES.replace('uncertain', '**Uncertain.**')}```\n",
        "\n".join(map(json.dumps, csv.DictReader(VOTES.splitlines()))),
    ],
)
def test_votes_add_up_whichever_way_round(tmp_path, saved):
    rows = decoded(tmp_path, saved).rows
    assert [(r["source"], r["target"], *r["scores"].values(), r["label"]) for r in rows] == [
        ("a", "b", 3, 0, 0, "BEFORE"),
        ("b", "c", 2, 0, 0, "BEFORE"),
        ("c", "a", 1, 0, 0.5, "AFTER"),
    ]


def test_the_published_votes_reach_their_optima_and_are_scored(score_files):
    for sets, optimum in (("sym,trans", 2846), ("sym,timeline", 2889)):
        result = tempre.decode_file(score_files / "llm-votes.csv", constraints=sets)
        assert (
            result.figures()["objective"] == optimum
            and "F1 75.1 (vague-as-none)" in result.summary()
        )
        assert result.metrics["global"]["violations"] == 0 < result.metrics["local"]["violations"]
    other = tempre.decode_file(score_files / "llm-votes.csv", convention="vague-as-label").metrics
    assert other["local"]["f1"] == pytest.approx(other["local"]["accuracy"])


def test_a_missing_label_is_worth_nothing_or_is_impossible(tmp_path):
    def best(*scores):
        rows = [
            {"source": a, "target": b, "scores": own}
            for (a, b), own in zip(("ab", "bc", "ac"), scores, strict=True)
        ]
        return [row["label"] for row in tempre.decode_file(write_rows(tmp_path / "s", rows)).rows]

    assert best({"BEFORE": 3}, {"BEFORE": 1}, {"AFTER": 2}) == ["BEFORE", "AFTER", "AFTER"]
    logs = {"BEFORE": -0.1, "AFTER": -np.inf}, {"BEFORE": -0.2}, {"AFTER": 0, "BEFORE": -9}
    assert best(*logs) == ["BEFORE"] * 3


def test_columns_of_labels_other_names_and_csv_out(cli, tmp_path):
    (path := tmp_path / "s.csv").write_text(
        "source,target,Earlier,Later,gold\n=a,b,0.9,0.1,earlier\n"
    )
    assert (
        "--labels"
        in cli(
            "decode",
            write_rows(tmp_path / "v", [{"source": 1, "target": 2, "label": "earlier"}]),
            fails=True,
        ).stderr
    )
    result = cli("decode", path, "--labels", "earlier=BEFORE,later=after", "--format", "csv")
    assert result.stdout.split() == [
        "source,target,gold,EARLIER,LATER,label",
        "'=a,b,earlier,0.9,0.1,BEFORE",
    ]
    assert "After decoding: F1 100.0" in result.stderr


def test_clinical_labels_choose_their_scheme(tmp_path):
    votes = "source,target,label,weight\na,b,CONTAINS,3\nb,c,contains,3\na,c,before,1\n"
    votes += "c,d,ends-on,1\na,c,contains,0.5\n"
    assert [row["label"] for row in decoded(tmp_path, votes).rows] == ["CONTAINS"] * 3 + ["ENDS_ON"]


@pytest.mark.parametrize(
    ("row", "saying"),
    [
        ("a,b,before,x", "line 7: the weight"),
        ("a,,before,1", 'line 7: "target"'),
        ("a,b,before,1,2", "line 7: '2' is in no named column"),
    ],
)
def test_a_bad_vote_is_named_with_its_line(tmp_path, row, saying):
    with pytest.raises(tempre.TempreError, match=saying):
        decoded(tmp_path, f"{VOTES}{row}\n")


def gold_votes(path, splits, skipping=0):
    data = tempre.load_data("sample")
    rows = [
        {"doc": d.id, "source": p.target, "target": p.source, "label": data.scheme.inverse(p.label)}
        for split in splits
        for d in data.splits[split]
        for p in d.pairs_of()
    ]
    return write_rows(path, rows[skipping:])


def test_scores_counts_the_pairs_without_an_answer_and_keeps_them(tmp_path, caplog):
    file = gold_votes(tmp_path / "votes.jsonl", ["test"], skipping=20)
    run = tempre.train("scores", settings={"scorer.file": file}, out=tmp_path / "run")
    figures, skipped = (
        run.metrics["test"]["local"],
        [r for r in run.predictions if "CAUSES" not in r["scores"]][:20],
    )
    assert figures["pairs"] == 246 and "no answer for 30 of 256" in caplog.text
    assert figures["f1"] == pytest.approx(
        100 * (226 + sum(r["gold"] == "VAGUE" for r in skipped)) / 246
    )
    file.unlink()
    assert tempre.load_run(tmp_path / "run").evaluate()["local"] == figures


def test_an_ensemble_trusts_what_is_right_on_dev_and_guards_its_members_data(tmp_path):
    weak = tempre.train("naive-bayes", settings=FEATURES, out=tmp_path / "weak")
    file = gold_votes(tmp_path / "votes.jsonl", ["dev", "test"])
    settings = {"scorer.members": f"{weak.path},{file}"}
    run = tempre.train("ensemble", settings=settings, out=tmp_path / "run")
    assert run.scorer.weights[1] > 0.9 and run.metrics["test"]["local"]["f1"] == 100
    sample = tempre.load_data("sample")
    seen = tempre.Dataset("seen", sample.scheme, {"test": sample.splits["train"]})
    with pytest.raises(tempre.TempreError, match="trained or tuned on 32"):
        tempre.train("ensemble", data=seen, settings=settings)
    gold_votes(file, ["dev"])
    with pytest.raises(tempre.TempreError, match="has changed"):
        tempre.load_run(tmp_path / "run").evaluate()


@contextmanager
def stand_in(reply):
    """`reply(request, pairs)` gives the content, (content, reason), or (status, message)."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({**request, "key": self.headers["Authorization"]})
            asked = re.findall(r"^e\d+ e\d+$", request["messages"][0]["content"], re.MULTILINE)
            first, second = (
                own if isinstance(own := reply(request, asked), tuple) else (own, "stop")
            )
            status, content = (first, "") if isinstance(first, int) else (200, first)
            message = {"content": content if isinstance(content, str) else json.dumps(content)}
            body = {"choices": [{"message": message, "finish_reason": second}]}
            data = json.dumps(body if status == 200 else {"error": {"message": second}}).encode()
            with suppress(OSError):
                self.send_response(status)
                for header in {
                    "Content-Type": "application/json",
                    "Content-Length": len(data),
                    "Retry-After-Ms": 1,
                }.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield (
                {
                    "scorer.address": f"http://127.0.0.1:{server.server_port}/v1",
                    "scorer.model": "m",
                },
                requests,
            )
        finally:
            server.shutdown()


def all_before(_, asked):
    return dict.fromkeys(asked, "BEFORE")


def shares(settings, **options):
    scorer = tempre.load_plugin(
        "scorer", "llm", **{k[7:]: v for k, v in settings.items()}, **options
    )
    scorer.fit(tempre.Context(scheme=tempre.START_POINTS))
    events = [tempre.Mention(word, 2 * n, 2 * n + 1) for n, word in enumerate("abc")]
    document = tempre.Document(
        "story", "a b c", events, [tempre.Pair("a", "b"), tempre.Pair("b", "c")]
    )
    return scorer.score([document], "temporal"), " ".join(scorer.notices())


@pytest.mark.parametrize(
    ("answer", "saying"),
    [
        (({"e1 e2": "AFTER"}, "length"), "cut off"),
        ('{"e1 e2": "AFTER"', "not JSON"),
        ({"e1 e9": "AFTER", "e1 e3": "AFTER"}, "not asked: 2"),
        ({"e1 e2": "<b>", "e2 e3": ["AFTER"]}, "nknown labels: 2"),
        ({}, "kipped pairs: 2"),
        ((500, "down"), "after all retries"),
    ],
)
def test_a_faulty_answer_is_counted_and_gives_no_confident_label(answer, saying):
    with stand_in(lambda *_: answer) as (settings, _):
        scores, told = shares(settings, samples=1, retries=1)
    assert saying in told and scores.max() < 0.26 and (scores.argmax(axis=1) == 3).all()


@pytest.mark.parametrize(
    ("order", "best", "saying"),
    [
        ([["e3"], ["E1", "e2"]], [2, 1], ""),
        (["e1", "e2", "e7"], [0, 3], "Unknown events: 1, skipped pairs: 1"),
        (["e1", "e2", "e3", "e1"], [3, 0], "kipped pairs: 1"),
        ("e1 e2 e3", [3, 3], "kipped pairs: 2"),
    ],
)
def test_an_ordered_list_votes_on_each_pair_in_one_request(order, best, saying):
    with stand_in(lambda *_: {"order": order}) as (settings, requests):
        scores, told = shares(settings, samples=1, pairs=1, ask="order")
    assert scores.argmax(axis=1).tolist() == best and saying in told and bool(told) == bool(saying)
    [request] = requests
    assert "\ne1 e2 e3\n" in request["messages"][0]["content"]


def test_rate_limits_time_outs_and_a_refused_format_are_tried_again():
    troubles = [lambda: (429, "slow down"), lambda: time.sleep(1) or "late", lambda: (503, "busy")]

    def reply(request, asked):
        if "response_format" in request:
            return 400, "unknown field response_format"
        return (
            troubles.pop()()
            if troubles
            else '```json\n{"e2 e1": "after", "(E2, E3)": "equal"}\n```'
        )

    with stand_in(reply) as (settings, _):
        scores, told = shares(settings, samples=1, timeout=0.5)
    assert scores.tolist() == [[1, 0, 0, 0], [0, 0, 1, 0]] and not told


@pytest.mark.parametrize(
    ("answer", "saying"),
    [
        ((401, f"bad {KEY}"), "refuses the key"),
        ((400, "maximum context length is 9"), "too long for the model"),
        ((404, f"no model for {KEY}"), "scorer.model"),
    ],
)
def test_what_no_retry_mends_gets_one_message(monkeypatch, answer, saying):
    monkeypatch.setenv("TEMPRE_LLM_KEY", KEY)
    with (
        stand_in(lambda *_: answer) as (settings, _),
        pytest.raises(tempre.TempreError, match=saying) as caught,
    ):
        shares(settings)
    assert KEY not in str(caught.value)


def test_answers_are_paid_for_once_and_a_run_keeps_neither_key_nor_address(
    cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("TEMPRE_LLM_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "another providers")
    with stand_in(all_before) as (settings, requests):
        flags = as_flags({**settings, "scorer.answers": tmp_path / "answers", "scorer.samples": 1})
        dry = cli(
            "train",
            "--scorer",
            "llm",
            *flags,
            "--set",
            "scorer.dry_run=true",
            "--out",
            tmp_path / "run",
        )
        assert "Dry run:" in dry.stdout and not requests
        cli("train", "--scorer", "llm", *flags, "--out", tmp_path / "run")
        paid = len(requests)
        cli("evaluate", tmp_path / "run", *flags)
        assert {request["key"] for request in requests} == {f"Bearer {KEY}"}
        stored = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
        assert KEY not in stored and "127.0.0.1" not in stored
        record = json.loads((tmp_path / "run/run.json").read_text())
        record["scorer"]["options"]["address"] = settings["scorer.address"]
        (tmp_path / "run/run.json").write_text(json.dumps(record))
        assert "scorer.address=URL" in cli("evaluate", tmp_path / "run", fails=True).stderr
        assert len(requests) == paid > 0


def test_it_predicts_with_another_runs_events(cli, sample_run, tmp_path):
    (tmp_path / "a.txt").write_text(STORY)
    with stand_in(lambda _, asked: {"e1 e2": "AFTER", "e1 e3": "AFTER", "e2 e3": "BEFORE"}) as (
        settings,
        requests,
    ):
        result = cli(
            "predict", sample_run, tmp_path / "a.txt", "--scorer", "llm", *as_flags(settings)
        )
    assert read_rows(result.stdout)[0]["timeline"] == ["e2", "e3", "e1"]
    assert "She [e1: left] after" in requests[0]["messages"][0]["content"]


def test_replaying_the_published_votes_gives_the_files_objective(corpora, score_files):
    documents, answers = tempre.load_data("omnitemp").split("test"), {}
    names = {
        d.id: {e.id: f"e{n}" for n, e in enumerate(sorted(d.events, key=lambda e: e.start), 1)}
        for d in documents
    }
    asked = Counter()
    with (score_files / "llm-votes.csv").open() as file:
        for row in csv.DictReader(file):
            ends = [names[row["doc"]][row[end]] for end in ("source", "target")]
            asked[own := (row["doc"], *sorted(ends))] += 1
            answers.setdefault((row["doc"], asked[own] - 1), {})[" ".join(ends)] = row["label"]
    samples, objective = max(asked.values()), 0
    for document in documents:
        with stand_in(
            lambda request, _, name=document.id: answers.get((name, request["seed"]), {})
        ) as (settings, _):
            scorer = tempre.load_plugin(
                "scorer",
                "llm",
                address=settings["scorer.address"],
                model="m",
                samples=samples,
                pairs=999,
            )
            scorer.fit(tempre.Context(scheme=tempre.START_POINTS))
            scores = samples * scorer.score([document], "temporal")
        # What samples without a vote add to all labels alike is no vote.
        given = [
            asked[(document.id, *sorted(names[document.id][e] for e in (p.source, p.target)))]
            for p in document.pairs
        ]
        votes = (scores - (samples - np.array(given))[:, None] / 4).round()
        objective += tempre.decode(document.pairs, votes, scheme="start-points").objective
    assert objective == 2846


@pytest.mark.parametrize("name", ["llm", "scores", "ensemble"])
def test_they_conform(name, tmp_path):
    (file := tmp_path / "votes.csv").write_text("source,target,label\ne1,e2,before\n")
    with stand_in(all_before) as (settings, _):
        own = {
            "llm": {**settings, "scorer.samples": 1},
            "scores": {"scorer.file": file},
            "ensemble": {"scorer.members": str(file)},
        }
        notes = [check() for check in conformance_checks("scorer", name, settings=own[name])]
    assert "it needs no training" in notes


def test_a_real_local_model_gives_only_valid_labels(tmp_path):
    pytest.importorskip("fastapi")
    pytest.importorskip("uvicorn")
    pytest.importorskip("accelerate")
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start = "from transformers.cli.transformers import main; main()"
    command = [
        sys.executable,
        "-c",
        start,
        "serve",
        model,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            while not _listens(port):
                assert server.poll() is None, (tmp_path / "log").read_text()
                time.sleep(0.5)
            settings = {"scorer.address": f"http://127.0.0.1:{port}/v1", "scorer.model": model}
            scores, told = shares(settings, samples=1, max_tokens=24, answers=tmp_path / "answers")
        finally:
            server.kill()
    [kept] = (tmp_path / "answers").iterdir()
    assert json.loads(kept.read_text())["content"].strip()
    assert scores.shape == (2, 4) and np.allclose(scores.sum(axis=1), 1)
    assert told or scores.max() == 1


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_without_a_dev_split_only_test_pairs_are_asked_for(tmp_path, caplog):
    sample = tempre.load_data("sample")
    data = replace(sample, splits={split: sample.splits[split] for split in ("train", "test")})
    gold_votes(tmp_path / "votes.csv", ["test"])
    tempre.train("scores", data=data, settings={"scorer.file": tmp_path / "votes.csv"})
    assert re.findall(r"no answer for .* of (\d+) pairs", caplog.text) == ["256"]
