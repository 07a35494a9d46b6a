"""A built wheel holds everything that the commands need."""

import json
import os
from pathlib import Path

from support import QUICK, as_flags, python

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_the_demo_command_from_any_folder(tmp_path):
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    [wheel], site = tmp_path.glob("*.whl"), tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    assert python("-c", "import tempre; print(tempre.__file__)", **elsewhere).startswith(str(site))
    command = [
        "train",
        "--scorer",
        "bert-bilstm",
        "--decoder",
        "gurobi",
        "--constraints",
        "sym,trans",
    ]
    python(site / "bin/tempre", *command, *as_flags(QUICK), **elsewhere)
    metrics = json.loads((tmp_path / "runs/1/metrics.json").read_text())
    assert metrics["test"]["global"]["violations"] == 0
    sources = (p for top in ("core", "plugins", "cli") for p in (ROOT / top).rglob("*.*"))
    files = [Path(*p.relative_to(ROOT).parts[1:]) for p in sources if p.suffix != ".pyc"]
    assert [file for file in files if not (site / file).exists()] == []
