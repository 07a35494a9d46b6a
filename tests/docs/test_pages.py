"""Runs the documented examples. docs/testing.md says which blocks run."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tempre_cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if any(not file and kind in ("sh", "python") for file, kind, _ in blocks(page))
    ],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "example"}
    for file, language, code in blocks(page):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "sh":
            command = ["bash", "-e", "-o", "pipefail", "-c", code]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            assert done.returncode == 0, f"{code}\n{done.stderr}"


@each_page
def test_commands_that_are_too_slow_to_run_at_least_parse(page):
    scripts = (code for _, language, code in blocks(page) if language == "bash")
    for line in (line for code in scripts for line in code.replace("\\\n", " ").splitlines()):
        if match := re.match(r"(?:\.venv/bin/)?tempre ([^|>&;]*)", line):
            command, words = main, shlex.split(match[1], comments=True)
            while isinstance(command, click.Group) and words and words[0] in command.commands:
                command = command.commands[words.pop(0)]
            assert command is not main, line
            command.make_context("tempre", words)


@each_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}
