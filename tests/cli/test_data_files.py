"""`tempre data convert`, `tempre data check` and `--data PATH`."""

import json

import pytest

import tempre


def stats(cli, data):
    return json.loads(cli("data", "stats", data, "--json").stdout)


def test_the_sample_survives_both_formats(cli, tmp_path):
    folder, file = tmp_path / "timeml", tmp_path / "sample.jsonl"
    assert "Saved 48 documents" in cli("data", "convert", "sample", folder).stdout
    cli("data", "convert", folder, file)
    assert stats(cli, "sample") == stats(cli, folder) == stats(cli, file)
    assert "no faults" in cli("data", "check", file).stdout
    assert "{" not in cli("data", "stats", file).stdout
    scores = json.loads(cli("score", folder / "test", folder / "test", "--json").stdout)
    assert scores["awareness"]["f1"] == 100


def test_overwriting_replaces_the_whole_folder(cli, tmp_path):
    tempre.save_data(
        tempre.Dataset("old", tempre.INTERVALS, {"dev": [tempre.Document("stale", "")]}), tmp_path
    )
    cli("data", "convert", "sample", tmp_path, fails=True)
    cli("data", "convert", "sample", tmp_path, "--overwrite")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dev", "test", "train"]
    assert not list(tmp_path.rglob("stale*"))


def test_check_shows_the_words_and_fails(cli, tmp_path):
    row = {
        "text": "It rang and fell.",
        "events": [{"start": 3, "end": 7}, {"start": 12, "end": 16}],
        "relations": [
            {"source": "e1", "target": "e2", "label": "before"},
            {"source": "e2", "target": "e1", "label": "before"},
        ],
    }
    path = tmp_path / "a.jsonl"
    path.write_text(json.dumps(row))
    assert '  e2 "fell" BEFORE e1 "rang"\n' in cli("data", "check", path, fails=True).stdout
    [fault] = json.loads(cli("data", "check", path, "--json", fails=True).stdout)["faults"]
    assert (fault["kind"], fault["links"][0]["source"]) == ("contradiction", "e1")
    refusal = cli("data", "check", path, "--set", "data.sheme=x", fails=True).stderr
    assert "Did you mean 'data.scheme'" in refusal


@pytest.mark.parametrize("name", ["sample.jsonl", "timeml"])
def test_a_run_scores_the_same_on_its_converted_corpus(cli, sample_run, tmp_path, name):
    tempre.save_data("sample", tmp_path / name)
    measured = json.loads(cli("evaluate", sample_run, "--data", tmp_path / name, "--json").stdout)
    own = tempre.load_run(sample_run).metrics["test"]["global"]
    assert (measured["f1"], measured["causal"]) == (own["f1"], own["causal"])
