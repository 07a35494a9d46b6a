"""The tutorial, followed in an empty folder. Its packages are really built and installed."""

import csv
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from plugin_packages import forget_plugins, pip_install, visible

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = DOCS / "example-plugin"
BLOCKS = re.findall(
    r"(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)```",
    (DOCS / "plugins.md").read_text(encoding="utf-8"),
    re.DOTALL,
)


def test_the_tutorial_holds_the_examples_very_files():
    shown = {name: text for name, _, text in BLOCKS if name.startswith("example-plugin/")}
    paths = [path for pattern in ("*.py", "*.toml") for path in EXAMPLE.rglob(pattern)]
    assert shown == {p.relative_to(DOCS).as_posix(): p.read_text(encoding="utf-8") for p in paths}


@pytest.mark.parametrize(("module", "most"), [("share", 25), ("milp", 40), ("word_gru", 60)])
def test_plugins_are_short(module, most):
    assert len((EXAMPLE / "tempre_example" / f"{module}.py").read_bytes().splitlines()) <= most


def follow(cli, site):
    """Each command's output, by the command's second word."""
    outputs = {}
    for name, language, text in BLOCKS:
        if name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        for line in text.splitlines() if language in ("sh", "bash") else ():
            program, *words = shlex.split(line)
            if program == "pip":
                pip_install(site, *(word for word in words if word.startswith("./")))
                forget_plugins()
            elif program == "tempre":
                outputs[words[0]] = cli(*words).stdout
            else:
                command = [sys.executable, "-m", program, *words]
                outputs[program] = subprocess.check_output(command, text=True)
    return outputs


def test_following_the_tutorial(cli, tmp_path, monkeypatch):
    for name in ("site", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    with visible(tmp_path / "site"):
        outputs = follow(cli, tmp_path / "site")

    assert re.search(r"= \d+ passed", outputs["pytest"])
    labels = [json.loads(line)["label"] for line in outputs["decode"].splitlines()]
    assert labels == ["BEFORE", "VAGUE", "BEFORE"]

    record = json.loads(Path("run/run.json").read_text())
    packages = [record[part]["package"] for part in ("scorer", "decoder", "data")]
    assert packages == ["tempre-example"] * 3
    assert [each["package"] for each in record["constraints"]] == ["tempre"] * 2
    assert record["history"]["stage_one"]["epochs"]
    assert record["history"]["stage_two"]["decodes"]
    test = json.loads(Path("run/metrics.json").read_text())["test"]["global"]
    assert (test["pairs"], test["violations"]) == (12, 0)

    rows = list(csv.DictReader(Path("study/results.csv").read_text().splitlines()))
    assert [row["cell"] for row in rows] == ["without", "with"]
    assert "A prior on MEANWHILE" in Path("study/report.html").read_text(encoding="utf-8")
