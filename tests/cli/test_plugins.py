import json
import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

import tempre
from plugin_packages import pip_install, visible, write_installed
from support import QUICK
from tempre.plugins.kinds import KINDS
from tempre_cli.main import main

DECODER = '''
import tempre

class Plugin(tempre.Decoder):
    """A [bold]summary[/bold].

    And more.
    """

    def check(self):
        {check}

    def decode(self, problem):
        return {answer}
'''
GREEDY = "tempre.decode_greedily(problem)"
SOUND = DECODER.format(check="pass", answer=GREEDY)


def test_the_list_says_why_each_plugin_cannot_run(cli, tmp_path):
    unlicensed = DECODER.format(check="raise tempre.TempreError('No licence.')", answer=GREEDY)
    sources = {
        "absent": ("import an_absent_solver", "an_absent_solver, which is not installed"),
        "broken": ("def broken(:", "acme-broken failed to import (SyntaxError"),
        "unlicensed": (unlicensed, "No licence."),
        "buggy": (DECODER.format(check="1 / 0", answer=GREEDY), "ZeroDivisionError"),
        "argmax": (SOUND, "registered twice, by acme-argmax and tempre"),
    }
    for name, (source, _) in {**sources, "sound": ("print('Hello')" + SOUND, None)}.items():
        write_installed(tmp_path, f"acme-{name}", "decoder", name, source)
    with visible(tmp_path):
        rows = json.loads(cli("plugins", "--kind", "decoder", "--json").stdout)
        table = cli("plugins", "--kind", "decoder").stdout
    found = {row["name"]: row for row in rows}
    for name, (_, cause) in sources.items():
        assert not found[name]["ready"]
        assert cause in found[name]["problem"]
        assert f"{name}: {found[name]['problem']}" in table
    assert found["highs"]["ready"]
    assert found["sound"] == {
        "kind": "decoder",
        "name": "sound",
        "package": "acme-sound",
        "version": "1.2",
        "summary": "A [bold]summary[/bold].",
        "problem": None,
        "ready": True,
    }
    assert re.search(r"sound +acme-sound 1\.2 +yes +A \[bold\]summary", table)


def test_the_list_has_every_entry_point_with_a_summary(cli):
    rows = json.loads(cli("plugins", "--json").stdout)
    points = {
        (k, p.name) for k, own in KINDS.items() for p in metadata.entry_points(group=own.group)
    }
    assert {(row["kind"], row["name"]) for row in rows} == points
    assert all(row["summary"] for row in rows)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("trans", r"trans\.table +auto, paper, exact +auto +The paper's rules"),
        ("gurobi", r"decoder\.time_limit +number > 0 +60\.0 +Seconds"),
        ("bert-bilstm", r"scorer\.revision +string +unset"),
        ("train", r"train\.flip +boolean +true"),
        ("data", r"data\.closure +boolean +false"),
        ("sym", r"sym\.weight"),
        ("ssvm", "no options"),
    ],
)
def test_show(cli, name, line):
    assert re.search(line, cli("plugins", "show", name).stdout)


def test_shown_defaults_are_the_plugins_own(cli):
    [entry] = json.loads(cli("plugins", "show", "pulp", "--json").stdout)
    own = tempre.load_plugin("decoder", "pulp").options
    assert {o["key"]: o["default"] for o in entry["options"]} == {f"decoder.{k}": v for k, v in own}


def test_one_name_in_two_kinds(cli, tmp_path):
    write_installed(tmp_path, "acme", "decoder", "sym", SOUND)
    with visible(tmp_path):
        entries = json.loads(cli("plugins", "show", "sym", "--json").stdout)
        assert [entry["package"] for entry in entries] == ["acme", "tempre"]
        assert "--kind decoder or" in cli("plugins", "check", "sym", fails=True).stderr
        assert "passed all" in cli("plugins", "check", "sym", "--kind", "decoder").stdout


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        ("problem.solution(problem.argmax(), 'optimal')", "on_tables: It claims optimal, but"),
        ("problem.nothing", r"AttributeError.*acme\.py, line 14"),
    ],
)
def test_check_reports_each_failure(cli, tmp_path, answer, line):
    write_installed(tmp_path, "acme", "decoder", "odd", DECODER.format(check="pass", answer=answer))
    with visible(tmp_path):
        result = cli("plugins", "check", "odd", fails=True)
    assert re.search(f"FAILED .*{line}", result.stdout)
    assert f"odd failed {result.stdout.count('FAILED')} of" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show tarns", "Did you mean 'trans'"),
        ("check hihgs", "Did you mean 'highs'"),
        ("check trans --set trans.table=round", "trans.table cannot be 'round'"),
        ("check trans --set train.epochs=1", "belongs to nothing"),
        ("check pulp --set decoder.solver=abacus", "no solver 'abacus'"),
        ("check highs --data sample", "Only constraint sets"),
        ("--json show sym", "only apply to the list"),
        ("new decoder highs", "installed already"),
        ("new decoder My.Decoder", "cannot be named"),
        ("new decoder .", "cannot be named"),
        ("new constraints none", "has a meaning"),
        ("new scorer cli", "would hide the installed module tempre_cli"),
        ("new scorer taken", "exists already"),
        ("new scorer taken/inner", "Cannot write"),
        ("new solver fresh", "is not one of"),
    ],
)
def test_mistakes(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (taken := tmp_path / "taken").write_text("mine")
    assert message in cli("plugins", *arguments.split(), fails=True).output
    assert list(tmp_path.iterdir()) == [taken]


def test_starters_install_pass_their_own_tests_and_work_together(cli, tmp_path):
    folders = [tmp_path / f"my-{kind}" for kind in KINDS]
    for kind, folder in zip(KINDS, folders, strict=True):
        cli("plugins", "new", kind, folder)
    pip_install(tmp_path / "site", *folders)
    with visible(tmp_path / "site"):
        command = [sys.executable, "-m", "pytest", "-q", *folders]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout
        names = ["my-scorer", "my-decoder", "sym,my-constraints", "my-corpus"]
        run = tempre.train(*names, settings={"train.detect_events": False})
        settings = {**QUICK, "train.epochs": 0, "train.ssvm_epochs": 2, "loss.factor": 2}
        settings |= {"train.ssvm_decay": 0, "train.detect_events": False}
        tuned = tempre.train(decoder="greedy-closure", loss="my-loss", settings=settings)
    assert [row["global"] for row in run.predictions] == ["BEFORE", "AFTER"]
    first, second = tuned.record["history"]["stage_two"]["epochs"]
    assert tuned.record["loss"]["package"] == "tempre-my-loss" and second["loss"] < first["loss"]


@pytest.mark.parametrize(
    ("words", "typed", "offers"),
    [
        ("decode --decoder", "g", ["greedy-closure", "gurobi", "guess"]),
        ("train --scorer", "bert", ["bert-bilstm"]),
        ("train --constraints", "sym,t", ["sym,timeline", "sym,trans"]),
        ("train --data", "tcr", ["tcr", "tcr-25"]),
        ("plugins check", "gu", ["guess", "gurobi"]),
        ("plugins show", "tra", ["train", "trans", "transformer"]),
    ],
)
def test_completion_knows_the_names_without_importing_plugins(tmp_path, words, typed, offers):
    write_installed(tmp_path, "acme", "decoder", "guess", "raise SystemExit")
    with visible(tmp_path):
        found = ShellComplete(main, {}, "tempre", "").get_completions(words.split(), typed)
    assert [item.value for item in found] == sorted(offers)


def test_completion_in_bash_as_the_manual_sets_it_up():
    page = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
    [setup] = re.findall(r"`(eval .*bash_source.*?)`", page)
    typing = "COMP_WORDS=(tempre decode --decoder hi); COMP_CWORD=3; _tempre_completion tempre"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-c", f"{setup}; {typing}; echo ${{COMPREPLY[@]}}"]
    assert subprocess.check_output(command, env={**os.environ, "PATH": path}) == b"highs\n"
