"""`--overwrite` removes only what tempre wrote, and never an input."""

import json
import resource
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

import tempre
from support import FEATURES, QUICK, as_flags

STORED = Path(__file__).parent / "stored"
TRAIN = ["train", "--scorer", "naive-bayes", *as_flags(FEATURES), "--overwrite", "--out"]
MINE = '<TimeML><TEXT>It <EVENT eid="e1">rained</EVENT>.</TEXT></TimeML>'


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("name", ["mine.tml", "train/mine.tml", "test/empty.tml", "copy"])
def test_converting_spares_a_folder_with_a_file_of_the_users(cli, tmp_path, name):
    cli("data", "convert", "sample", tmp_path)
    if name == "copy":
        shutil.copy(next(tmp_path.glob("dev/*")), tmp_path / (name := "dev/my version.tml"))
    else:
        (tmp_path / name).write_text("" if "empty" in name else MINE)
    before = contents(tmp_path)
    assert name in cli("data", "convert", "sample", tmp_path, "--overwrite", fails=True).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("content", ['{"text": "Mine."}', "notes", None])
def test_converting_spares_json_lines_of_the_users(cli, tmp_path, content):
    content = content or (STORED / "predictions-1.jsonl").read_text()
    (out := tmp_path / "out.jsonl").write_text(content)
    assert "would delete" in cli("data", "convert", "sample", out, "--overwrite", fails=True).stderr
    assert out.read_text() == content


def test_converting_spares_each_kind_of_input(tmp_path):
    tempre.save_data("sample", file := tmp_path / "train.jsonl")
    tempre.save_data("sample", folder := tmp_path / "timeml")
    before = contents(tmp_path)
    for data, out, options in [
        (tempre.load_data(file), file, {}),
        ("sample", file, {"exclude": str(file)}),
        (folder, folder / "train", {}),
        (tmp_path, file, {}),
    ]:
        with pytest.raises(tempre.TempreError, match="the source"):
            tempre.save_data(data, out, overwrite=True, **options)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("record", ["{}", '{"format": 1, "job": "another tool"}', "[]", ""])
def test_a_run_json_of_another_program_does_not_make_a_run(cli, tmp_path, record):
    (tmp_path / "run.json").write_text(record)
    (tmp_path / "thesis.txt").write_text("years of work")
    before = contents(tmp_path)
    assert "is not a run" in cli(*TRAIN, tmp_path, fails=True).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("released", [False, True])
def test_training_again_keeps_the_users_files_and_drops_the_old_runs(
    cli, sample_run, tmp_path, released
):
    [old] = (STORED / "ablation-1/runs").iterdir() if released else [sample_run]
    run = Path(shutil.copytree(old, tmp_path / "run"))
    tempre.save_data("sample", run / "data.jsonl")
    (run / "plots").mkdir()
    for name in ("notes.txt", "plots/f1.json", "scorer/README.md"):
        (run / name).write_text("mine")
    mine = {name: own for name, own in contents(run).items() if not (old / name).exists()}
    cli(*TRAIN, run, "--data", run / "data.jsonl")
    cli(*TRAIN, tmp_path / "fresh")
    assert contents(run).keys() == mine.keys() | contents(tmp_path / "fresh").keys()
    assert mine.items() <= contents(run).items() and not (run / "detector").exists()
    assert json.loads(cli("evaluate", run, "--json").stdout)["pairs"]


def test_what_would_be_in_the_way_or_is_an_input_stops_training(cli, sample_run, tmp_path):
    run = Path(shutil.copytree(sample_run, tmp_path / "run"))
    again = {**QUICK, "train.start_from": run, "train.allow_overlap": True}
    refusal = cli("train", *as_flags(again), "--overwrite", "--out", run, fails=True)
    assert "is an input" in refusal.stderr and contents(run) == contents(sample_run)
    cli(*TRAIN, run)
    (run / "detector").mkdir()
    (run / "detector/weights.safetensors").write_text("mine")
    assert "in the way" in cli(*TRAIN, run, fails=True).stderr


def test_predicting_spares_the_run(cli, sample_run, tmp_path):
    run = Path(shutil.copytree(sample_run, tmp_path / "run"))
    result = cli("predict", run, "-", "-o", run / "predictions.jsonl", stdin="Go.", fails=True)
    assert "is an input" in result.stderr and contents(run) == contents(sample_run)


def test_a_failure_while_files_are_swapped_restores_the_old_run(cli, tmp_path, monkeypatch):
    cli(*TRAIN, tmp_path / "run")
    before, rename = contents(tmp_path), Path.rename

    def failing(source, target):
        if source.name == "metrics.json" and source.parent.name == "new":
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing)
    cli(*TRAIN, tmp_path / "run", "--seed", 1, fails=True)
    assert contents(tmp_path) == before


@contextmanager
def no_file_over(size):
    """The system then refuses to write on, as it does when the disk is full."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_is_named_and_the_old_run_stays(sample_run, tmp_path):
    folder, run = Path(shutil.copytree(sample_run, tmp_path / "run")), tempre.load_run(sample_run)
    assert run.scorer
    with no_file_over(20_000), pytest.raises(tempre.TempreError, match="Free some space"):
        run.save(folder, overwrite=True)
    assert contents(folder) == contents(sample_run) and list(tmp_path.iterdir()) == [folder]
