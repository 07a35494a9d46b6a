"""Stored files that were edited or damaged give the same result, or a message."""

import json
import logging
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import tempre
from support import FEATURES, QUICK, as_flags

STORED = Path(__file__).parent / "stored"
OWN_SCHEME = replace(tempre.INTERVALS, name="mine")


def sort_keys(*paths):
    """What `python -m json.tool --sort-keys` does, in an editor that writes CRLF."""
    for path in paths:
        texts = path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
        indent = None if path.suffix == ".jsonl" else 4
        tidy = (json.dumps(json.loads(text), sort_keys=True, indent=indent) for text in texts)
        path.write_text("\n".join(tidy), newline="\r\n")


def zero_second_half(path):
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def two_stories(scheme=tempre.INTERVALS):
    return tempre.Dataset("two", scheme, {"test": tempre.load_data("sample").splits["test"][:2]})


@pytest.mark.parametrize(
    ("scorer", "settings"),
    [
        ("bert-bilstm", QUICK),
        ("naive-bayes", FEATURES),
        ("svm", {**FEATURES, "scorer.kernel": "radial"}),
    ],
)
def test_no_figure_depends_on_the_order_of_keys(tmp_path, scorer, settings):
    data = replace(tempre.load_data("sample"), scheme=OWN_SCHEME, source=None)
    run = tempre.train(scorer, data=data, settings=settings, out=tmp_path / "run")
    sort_keys(*tmp_path.rglob("*.json*"))
    loaded = tempre.load_run(tmp_path / "run")
    assert loaded.evaluate(data) == run.metrics["test"]
    assert tempre.compare(loaded) == tempre.compare(run)
    if scorer == "naive-bayes":
        for label, best in run.scorer.telling_features(10**6).items():
            assert dict(loaded.scorer.telling_features(10**6)[label]) == pytest.approx(dict(best))


@pytest.mark.parametrize("name", ["glove-bilstm", "svm-radial"])
@pytest.mark.parametrize("files", ["run.json", "*.json", "*.json*"])
@pytest.mark.parametrize("scheme", ["intervals", "mine"])
def test_a_released_run_with_sorted_keys_is_recovered_or_refused(tmp_path, name, files, scheme):
    folder = Path(shutil.copytree(STORED / "runs-1" / name, tmp_path / name))
    record = folder / "run.json"
    record.write_text(record.read_text().replace('"intervals"', f'"{scheme}"'))
    sort_keys(*folder.rglob(files))
    if (files, scheme) == ("*.json*", "mine"):
        with pytest.raises(tempre.TempreError, match=r'reordered.*add "labels"'):
            tempre.load_run(folder)
        labels = {"labels": tempre.INTERVALS.labels()}
        record.write_text(json.dumps(json.loads(record.read_text()) | labels))
    run = tempre.load_run(folder)
    measured = run.evaluate(two_stories())["global"]
    assert measured["confusion"] == run.metrics["test"]["global"]["confusion"]


def test_a_converted_corpus_keeps_the_order_of_its_labels(tmp_path):
    tempre.save_data(two_stories(OWN_SCHEME), path := tmp_path / "own.jsonl")
    sort_keys(path)
    assert tempre.load_data(path).scheme.labels() == OWN_SCHEME.labels()


@pytest.mark.parametrize("part", ["scorer", "detector"])
def test_weights_that_were_partly_zeroed_are_refused(cli, sample_run, tmp_path, part):
    run = Path(shutil.copytree(sample_run, tmp_path / "run"))
    zero_second_half(weights := run / part / "weights.safetensors")
    commands = [["predict", run, "-"]]
    if part == "scorer":
        start = {**QUICK, "train.start_from": run, "train.allow_overlap": True}
        commands += [["evaluate", run], ["train", *as_flags(start), "--out", tmp_path / "next"]]
    for command in commands:
        assert f"{weights} is damaged" in cli(*command, stdin="It rained.", fails=True).stderr


@pytest.mark.parametrize("name", ["bert-bilstm", "glove-bilstm", "transformer"])
@pytest.mark.parametrize("state", ["{}", "[]", "null"])
def test_an_emptied_state_is_named_even_without_checksums(cli, tmp_path, monkeypatch, name, state):
    monkeypatch.chdir(STORED)
    run = Path(shutil.copytree(STORED / "runs-1" / name, tmp_path / name))
    (run / "scorer/state.json").write_text(state)
    assert "state.json is damaged" in cli("predict", run, "-", stdin="Go.", fails=True).stderr


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("metrics.json", lambda _: '{"format": 1, "test": {}}'),
        ("predictions.jsonl", lambda text: text[: text.index("\n", len(text) // 2)]),
        ("predictions.jsonl", lambda _: "{}"),
    ],
)
def test_damaged_figures_are_not_compared(cli, sample_run, tmp_path, file, change):
    run = Path(shutil.copytree(sample_run, tmp_path / "run"))
    (run / file).write_text(change((run / file).read_text()))
    assert f"{file} is damaged" in cli("compare", run, fails=True).stderr


def test_damaged_vectors_in_the_cache_are_made_again(sample_run, tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPRE_CACHE", str(tmp_path))
    clean = tempre.load_run(sample_run).evaluate()
    entries = {path: path.read_bytes() for path in tmp_path.rglob("*.safetensors")}
    for path in entries:
        zero_second_half(path)
    assert tempre.load_run(sample_run).evaluate() == clean
    assert entries and {path: path.read_bytes() for path in entries} == entries


@pytest.fixture
def glove(tmp_path):
    words = ("the", "a", "after", "before", "said", "had", "was", "and")
    path = tmp_path / "vectors.txt"
    path.write_text("".join(f"{w}{f' {n - 3.5} {n % 3}' * 40}\n" for n, w in enumerate(words)))
    settings = {"scorer.vectors": str(path), "scorer.hidden": 4, "train.detect_events": False}
    return {**settings, "train.epochs": 1, "train.ssvm_epochs": 0, "train.checkpoint_seconds": 0}


def test_a_damaged_table_of_words_is_made_again(glove, tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPRE_CACHE", str(tmp_path / "cache"))
    clean = tempre.train("glove-bilstm", settings=glove).predictions
    [table] = tmp_path.glob("cache/vectors/*.safetensors")
    zero_second_half(table)
    assert tempre.train("glove-bilstm", settings=glove).predictions == clean


@pytest.mark.parametrize("scorer", ["bert-bilstm", "glove-bilstm"])
def test_work_goes_on_without_a_cache_that_cannot_be_written(
    glove, tmp_path, monkeypatch, caplog, scorer
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TEMPRE_CACHE", str(tmp_path / "file/cache"))
    settings = glove if scorer == "glove-bilstm" else {**QUICK, "train.checkpoint_seconds": 0}
    run = tempre.train(scorer, settings=settings, out=tmp_path / "run")
    assert tempre.load_run(tmp_path / "run").evaluate() == run.metrics["test"]
    assert caplog.text.count("Going on without the cache") == 1


def test_an_ablation_makes_damaged_work_again(glove, tmp_path, caplog):
    (study := tmp_path / "study.toml").write_text('[[cell]]\nname = "a"\nscorer = "glove-bilstm"')

    def figures():
        [row] = tempre.ablate([study], seeds=1, settings=glove, out=tmp_path / "out").rows
        return {**row, "decode_ms": None}

    clean = figures()
    for pattern in ("results/*.json", "stage-one/*/scorer/weights.safetensors"):
        zero_second_half(*tmp_path.glob(f"out/{pattern}"))
    with caplog.at_level(logging.WARNING):
        assert figures() == clean and clean["status"] == "done"
    assert "is damaged" in caplog.text
