"""What users stored with earlier releases. The fixtures are never rewritten."""

import shutil
from pathlib import Path

import pytest

import tempre

STORED = Path(__file__).parent / "stored"


def test_a_run_of_format_1_opens_and_predicts_the_same():
    [folder] = (STORED / "ablation-1/runs").iterdir()
    run = tempre.load_run(folder)
    stored, measured = run.metrics["test"]["global"], run.evaluate()["global"]
    assert measured["confusion"] == stored["confusion"]
    assert measured["calibration_error"] == pytest.approx(stored["calibration_error"], abs=0.01)
    assert run("The bridge closed after a barge struck it, officials said.").relations


def test_an_ablation_folder_of_format_1_takes_more_work_and_keeps_its_own(tmp_path):
    out = Path(shutil.copytree(STORED / "ablation-1", tmp_path / "out"))
    before = {path: path.read_bytes() for path in out.glob("*/**/*.*")}
    ablation = tempre.ablate([STORED / "stored.toml"], seeds=2, out=out)
    assert [row["status"] for row in ablation.rows] == ["done", "done"]
    assert {path: path.read_bytes() for path in before} == before
