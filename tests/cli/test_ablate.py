import csv
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tempre
from support import TINY_ENCODER
from tempre.experiments import execution
from tempre.plugins import registry

STUDY = f"""
title = "Mine <script>"
seeds = 2

[defaults]
scorer = {{ encoder = "{TINY_ENCODER}", hidden = 8 }}
train = {{ epochs = 2, ssvm_epochs = 1 }}

[[cell]]
name = "=1+1 & <b>100%</b> | $x$"
published.sample = {{ global_f1 = 12.3 }}

[[cell]]
name = "unconstrained"
constraints = "none"
train.ssvm_epochs = 0
"""


def results(folder):
    with (folder / "results.csv").open(newline="", encoding="utf-8") as file:
        return [{**row, "decode_ms": None} for row in csv.DictReader(file)]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "mine.toml"
    path.write_text(STUDY)
    return path


@pytest.fixture(scope="module")
def finished(study):
    tempre.ablate([study], out=study.parent / "out")
    return study.parent / "out"


def test_the_report_says_what_was_run_and_what_its_columns_mean(finished, study):
    page = (finished / "report.html").read_text()
    assert f"<code>tempre ablate {study}</code>" in page and "<dd>0, 1</dd>" in page
    assert "<dt>global violations</dt><dd>The final model" in page


def test_cells_share_stage_one_and_equal_a_plain_run(finished):
    rows = results(finished)
    assert [(row["cell"][:3], row["seed"]) for row in rows] == [
        (cell, seed) for cell in ("'=1", "unc") for seed in "01"
    ]
    assert len(list((finished / "stage-one").iterdir())) == 2
    run = tempre.load_run(finished / rows[1]["run"])
    settings = {f"train.{key}": value for key, value in run.record["train"].items()}
    settings |= {"scorer.encoder": TINY_ENCODER, "scorer.hidden": 8}
    assert tempre.train(seed=1, settings=settings).metrics == run.metrics
    assert float(rows[1]["global_f1"]) == run.metrics["test"]["global"]["f1"]


def test_the_tables_give_mean_and_spread_and_keep_text_as_text(finished):
    scores = [float(row["global_f1"]) for row in results(finished)[:2]]
    summary = f"{statistics.mean(scores):.1f} ± {statistics.stdev(scores):.1f}"
    page, markdown, latex = (
        (finished / name).read_text(encoding="utf-8")
        for name in ("report.html", "tables.md", "tables.tex")
    )
    assert summary in page and summary in markdown and summary.replace("±", r"$\pm$") in latex
    assert "<b>100" not in page and "<script" not in page and "http" not in page
    assert 'class="published">12.3</td>' in page and "data:image/svg+xml" in page
    assert r"\<b\>100%\</b\> \| \$x\$" in markdown
    assert r"\& \textless{}b\textgreater{}100\%" in latex


def test_a_killed_study_resumes_to_the_same_results(cli, study, finished, tmp_path):
    command = ["ablate", str(study), "--jobs", "1", "--out", str(tmp_path)]
    with subprocess.Popen([sys.executable, "-m", "tempre_cli", *command]) as process:
        while not list(tmp_path.glob("results/*.json")) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    done = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/*.json")}
    assert 0 < len(done) < 4
    cli(*command)
    assert results(tmp_path) == results(finished)
    assert {path: path.stat().st_mtime_ns for path in done} == done


def test_worker_processes_give_the_same_results(cli, study, finished, tmp_path):
    cli("ablate", study, "--jobs", 2, "--out", tmp_path)
    assert results(tmp_path) == results(finished)


def test_dask_gives_the_same_results(cli, study, finished, tmp_path):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, worker_dashboard_address="127.0.0.1:0", **options) as cluster:
        cli("ablate", study, "--cluster", cluster.scheduler_address, "--out", tmp_path)
        assert len(cluster.scheduler.workers) == 2 and cluster.scheduler.n_tasks >= 2
    assert results(tmp_path) == results(finished)


def test_nothing_is_reused_after_a_change_of_options_data_or_version(
    study, finished, tmp_path, monkeypatch
):
    shutil.copytree(finished, tmp_path / "out")

    def runs(**changes):
        ablation = tempre.ablate([study], seeds=1, out=tmp_path / "out", **changes)
        return [row["run"] for row in ablation.rows]

    before = runs()
    assert before == [row["run"] for row in results(finished)[::2]]
    # Only the first cell has this constraint set.
    assert [
        a == b for a, b in zip(runs(settings={"trans.table": "exact"}), before, strict=True)
    ] == [False, True]
    assert not set(runs(settings={"data.closure": True})) & set(before)
    record_of = registry.record_of
    monkeypatch.setattr(
        registry, "record_of", lambda *given: record_of(*given).model_copy(update={"version": "9"})
    )
    assert not set(runs()) & set(before)


def test_a_failed_cell_is_reported_and_the_rest_finish(cli, study, tmp_path):
    failing = tmp_path / "failing.toml"
    cell = '[[cell]]\nname = "refused"\ndecoder = "greedy-closure"\nconstraints = "timeline"\n'
    failing.write_text(STUDY.replace("[[cell]]", cell + "[[cell]]", 1))
    result = cli(
        "ablate", failing, "--seeds", 1, "--jobs", 1, "--out", tmp_path / "out", fails=True
    )
    assert "refused, sample, seed 0: Greedy decoding handles tables only" in result.stderr
    assert [row["status"] for row in results(tmp_path / "out")] == ["failed", "done", "done"]
    assert "Failed:" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cell", "flags", "message"),
    [
        ('scorer = "glove-bilstm"\nscorer.vectors = "x"', "", "not valid TOML"),
        ('scorer = { name = "glove-bilstm", vectors = "absent.txt" }', "", "no file of vectors"),
        ('decoder = { name = "pulp", solver = "absent" }', "", "PuLP finds no solver"),
        ('scoer = "svm"', "", "Did you mean 'scorer'?"),
        ("seed = 3", "", "cannot set its seed"),
        ('[[cell]]\nname = "last"', "", "two cells have the name 'last'"),
        ("", "--data tbdense", "TEMPRE_DATA"),
        ("", "--data nowhere", "Unknown corpus"),
        ("", "--set scorer.hiden=3", "No cell has the option 'scorer.hiden'"),
    ],
)
def test_what_is_missing_is_found_before_the_first_cell(
    cli, tmp_path, monkeypatch, cell, flags, message
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEMPRE_DATA", str(tmp_path))
    monkeypatch.setattr(execution.Store, "stage_one", None)
    first = f'[[cell]]\nname = "first"\nscorer.encoder = "{TINY_ENCODER}"\n'
    Path("study.toml").write_text(f'{first}[[cell]]\nname = "last"\n{cell}')
    assert message in cli("ablate", "study.toml", *flags.split(), fails=True).stderr
    assert os.listdir() == ["study.toml"]  # noqa: PTH208


def test_a_folder_of_other_files_is_left_alone(cli, study):
    assert "holds no ablation" in cli("ablate", study, "--out", study.parent, fails=True).stderr


def test_the_bare_command_plans_the_papers_studies_without_touching_anything(cli, tmp_path):
    plan = cli("ablate", "--dry-run", "--out", tmp_path / "out").stdout
    assert "Plan: 165 results" in plan and "tbdense, matres-36, tcr" in plan
    assert "timebank" not in plan and not list(tmp_path.iterdir())


def test_every_built_in_study_runs_on_the_sample(cli, tmp_path):
    (tmp_path / "vectors.txt").write_text("the 1 0\nsaid 0 1\n")
    settings = [f"scorer.encoder={TINY_ENCODER}", f"scorer.vectors={tmp_path / 'vectors.txt'}"]
    settings += ["train.epochs=1", "train.ssvm_epochs=1", "scorer.hidden=8"]
    flags = [word for setting in settings for word in ("--set", setting)]
    result = cli(
        "ablate", "--data", "sample", "--seeds", 1, "--jobs", 1, *flags, "--out", tmp_path / "out"
    )
    assert "has no column" not in result.stderr
    rows = {row["cell"]: row for row in results(tmp_path / "out")}
    assert len(rows) == 18
    assert (
        len({rows[f"stage one, {d}"]["global_f1"] for d in ("highs", "gurobi", "pulp", "cpsat")})
        == 1
    )
    assert rows["proposed"]["global_f1_both_ways"] == rows["proposed"]["global_f1"]
    assert rows["M1: forward, local"]["stage_two_epoch"] == "0"
