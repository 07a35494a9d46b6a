"""What users stored with earlier releases, and wrote against them. No fixture is ever rewritten."""

import csv
import dataclasses
import json
import shutil
from pathlib import Path

import pytest

import tempre
from released_surface import surface
from stored_files import STORED, assert_gives_its_figures, within
from support import read_rows, serving
from tempre.runs import plan as jobs

SECOND = STORED / "18df5aa"
RUNS = ["bert-bilstm", "glove-bilstm", "naive-bayes", "svm", "svm-radial", "transformer"]
DIGESTS = {
    "eventstoryline": "1cfae26386d160d1",
    "maccrobat": "3edaa800225aa784",
    "matres": "6bf64a079f74dc0c",
    "matres-36": "bfdabe26670d376c",
    "narrativetime": "89d5920fff4d7ae6",
    "omnitemp": "9a5d6e99d40f7c5e",
    "tbdense": "d721126478f5f83f",
    "tcr": "e4a55048c06b14d8",
    "tdd-man": "41a28e0b2da35fac",
    "tdg": "6ed74f7738512fec",
    "tempeval3": "524eb5dec69149ce",
    "timebank": "00ae3e3f9aa4d41f",
}


def stored_run(name, folder=STORED / "runs-1"):
    moved = {"scorer.encoder": str(STORED / "encoder")}
    return tempre.load_run(
        folder / name, settings=moved if name in ("bert-bilstm", "document", "transformer") else {}
    )


@pytest.mark.parametrize("name", RUNS)
def test_a_run_of_each_scorer_gives_its_stored_figures_and_can_be_saved_again(name, tmp_path):
    run = stored_run(name)
    assert_gives_its_figures(run)
    assert run("The <e>flood</e> <e>closed</e> the road.").relations
    assert tempre.compare(run)["pairs"] == 73
    run.save(tmp_path / name)
    assert_gives_its_figures(stored_run(name, tmp_path))


def test_a_run_on_a_named_corpus_opens_and_predicts_the_same():
    [folder] = (STORED / "ablation-1/runs").iterdir()
    run = tempre.load_run(folder)
    stored, measured = run.metrics["test"]["global"], run.evaluate()["global"]
    assert measured["confusion"] == stored["confusion"]
    assert measured["calibration_error"] == pytest.approx(stored["calibration_error"], abs=0.01)
    assert run("The bridge closed after a barge struck it, officials said.").relations


def test_prediction_json_is_a_corpus_and_input_and_is_still_written(cli):
    path = STORED / "predictions-1.jsonl"
    rows = read_rows(path.read_text())
    documents = tempre.load_data(path, dev=0, test=0).splits["train"]
    assert [[pair.label for pair in document.pairs] for document in documents] == [
        [relation["label"] for relation in row["relations"]] for row in rows
    ]
    assert within(rows, read_rows(cli("predict", STORED / "runs-1/naive-bayes", path).stdout))
    run = stored_run("naive-bayes")
    for row in rows:
        assert within(row, json.loads(run(tempre.Document(row["id"], row["text"])).render("json")))


@pytest.mark.parametrize("name", ["document", "scores", "ensemble"])
def test_a_run_of_the_second_release_gives_its_figures_and_can_be_saved_again(
    name, tmp_path, monkeypatch
):
    monkeypatch.chdir(SECOND)
    run = stored_run(name, SECOND / "runs")
    assert_gives_its_figures(run)
    monkeypatch.chdir(tmp_path)
    run.save(tmp_path / name)
    assert_gives_its_figures(stored_run(name, tmp_path))


def test_a_stored_ensembles_member_timeline_is_the_run_that_had_the_name(tmp_path, monkeypatch):
    shutil.copy(SECOND / "votes.csv", tmp_path)
    shutil.copytree(STORED / "runs-1/svm", tmp_path / "timeline")
    monkeypatch.chdir(tmp_path)
    news = tempre.load_run("timeline-news")
    assert tempre.load_run("timeline").record["files"] != news.record["files"]
    run = stored_run("ensemble", SECOND / "runs")
    assert_gives_its_figures(run)
    assert run.scorer.built_on() == [news.path]


def test_kept_answers_are_not_paid_for_again(tmp_path):
    answers = shutil.copytree(SECOND / "answers", tmp_path / "answers")
    # This server refuses every question, so only kept answers can give the figures.
    with serving(lambda _: None) as address:
        settings = {"scorer.address": address, "scorer.answers": answers, "scorer.retries": 0}
        assert_gives_its_figures(tempre.load_run(SECOND / "runs/llm", settings=settings))


def second_rows(name):
    return read_rows((SECOND / name).read_text(encoding="utf-8"))


def test_timeline_news_gives_what_the_second_releases_timeline_gave(cli):
    found = read_rows(cli("predict", "timeline-news", SECOND / "texts.jsonl").stdout)
    for stored, row in zip(second_rows("timelines.jsonl"), found, strict=True):
        assert [key for key in stored if not within(stored[key], row[key])] == [], row["id"]


@pytest.mark.parametrize("name", ["timelines.jsonl", "pinned.jsonl", "corrected.jsonl"])
def test_prediction_json_with_times_and_pins_is_a_corpus_and_input(cli, name):
    rows = second_rows(name)
    documents = tempre.load_data(SECOND / name, dev=0, test=0).splits["train"]
    again = read_rows(cli("predict", "timeline-news", SECOND / name).stdout)
    for row, document, found in zip(rows, documents, again, strict=True):
        assert document.date == row["date"] == found["date"]
        assert [(pair.source, pair.target, pair.label) for pair in document.pairs] == [
            (relation["source"], relation["target"], relation["label"])
            for relation in row["relations"]
        ]
        for time in row["times"]:
            assert document.event(time["id"]).attributes["value"] == time["value"]
        assert within(row["times"], found["times"])
        spans = [{key: event[key] for key in ("id", "start", "end")} for event in row["events"]]
        assert within(spans, found["events"])


@pytest.mark.parametrize("notes", [True, False], ids=["as saved", "as typed, without notes"])
@pytest.mark.parametrize("command", ["timeline", "predict timeline-news"])
def test_released_corrections_still_mean_the_same_words(cli, tmp_path, command, notes):
    """In them e6 is "called", e8 "arrived" and e10 "found", whatever a later run detects."""
    pins = SECOND / "corrections.csv"
    if not notes:
        with pins.open(newline="", encoding="utf-8") as file:
            typed = "".join(",".join(cells[:4]) + "\n" for cells in csv.reader(file))
        (pins := tmp_path / "corrections.csv").write_text(typed)
    flags = "--date", "2024-05-16", "--pins", pins
    [row] = read_rows(cli(*command.split(), SECOND / "ferry.txt", *flags).stdout)

    def event_on(word):
        at = row["text"].index(word)
        [event] = [event for event in row["events"] if event["start"] <= at < event["end"]]
        return event

    called, arrived, found = map(event_on, ("called", "arrived", "found"))
    assert row["timeline"].index(arrived["id"]) < row["timeline"].index(called["id"])
    assert (arrived["earliest"], arrived["latest"]) == ("2024-05-14",) * 2
    assert (found["earliest"], found["latest"]) == ("2024-05-15",) * 2


def test_an_ablation_folder_of_format_1_takes_more_work_and_keeps_its_own(tmp_path, monkeypatch):
    out = Path(shutil.copytree(STORED / "ablation-1", tmp_path / "out"))
    [old_run] = (out / "runs").iterdir()
    # Other versions of the libraries rightly make the work anew.
    monkeypatch.setattr(jobs, "_packages", tempre.load_run(old_run).record["packages"].copy)
    with (out / "results.csv").open(newline="", encoding="utf-8") as file:
        [stored] = csv.DictReader(file)
    before = {path: path.read_bytes() for path in out.glob("*/**/*.*")}
    reused, new = tempre.ablate([STORED / "stored.toml"], seeds=2, out=out).rows
    assert {column: str(reused[column]) for column in stored} == stored
    assert new["status"] == "done" and len(list(out.glob("runs/*"))) == 2
    changed = {"decoder.time_limit": 30}
    [row] = tempre.ablate([STORED / "stored.toml"], settings=changed, out=out).rows
    assert row["run"] != stored["run"] and str(row["local_f1"]) == stored["local_f1"]
    assert len(list(out.glob("stage-one/*"))) == 2
    assert {path: path.read_bytes() for path in before} == before


def test_the_data_digest_keeps_its_values_when_documents_gain_a_field(monkeypatch):
    converted = STORED.parents[1] / "core/converted/format-1.jsonl"
    assert tempre.load_data(converted).digest.startswith("89d696fb1332f47c")
    assert tempre.load_data("sample", closure=True).digest.startswith("acb9ca8e6280803c")
    for kind in (tempre.Document, tempre.Mention, tempre.Pair, tempre.Scheme):
        monkeypatch.setattr(kind, "__repr__", lambda self: f"{dataclasses.astuple(self)}, new=0")
    assert tempre.load_data("sample").digest.startswith("97cd27d5b3c37f1a")


@pytest.mark.parametrize("name", DIGESTS)
def test_the_public_corpora_keep_their_digests(corpora, name):
    assert tempre.load_data(name).digest.startswith(DIGESTS[name])


@pytest.mark.parametrize(
    "release", sorted(STORED.glob("surface-*.json")), ids=lambda path: path.stem
)
def test_released_names_arguments_flags_and_defaults_remain(release):
    then, now = json.loads(release.read_text()), surface()
    assert then["names"].keys() <= now["names"].keys()
    for name, old in then["names"].items():
        new = now["names"][name]
        if old is not None:
            positional = [given[:2] for given in old if given[1].startswith("POSITIONAL")]
            assert [given[:2] for given in new[: len(positional)]] == positional, name
            assert {given[0] for given in old} <= {given[0] for given in new}, name
            assert all(given in old for given in new if given[2]), f"{name} requires more"
    for name, old in then["abstract"].items():
        assert set(now["abstract"][name]) <= set(old), name
    for command, old in then["flags"].items():
        assert set(old) <= set(now["flags"][command]), command
    for flag, old in then.get("choices", {}).items():
        assert set(old) <= set(now["choices"][flag]), flag
    for plugin, old in then["options"].items():
        assert old.items() <= now["options"][plugin].items(), plugin
