import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import tempre

ROOT = Path(__file__).parents[2]
PACKAGES = ["core/tempre", "plugins/tempre_plugins", "cli/tempre_cli"]


def lint_imports(folder):
    program = shutil.which("lint-imports", path=Path(sys.executable).parent)
    command = [program, "--no-cache", "--config", ROOT / ".importlinter"]
    wide = {**os.environ, "COLUMNS": "200"}
    return subprocess.run(command, cwd=folder, env=wide, capture_output=True, text=True)


def test_imports_keep_the_contracts():
    result = lint_imports(ROOT)
    assert result.returncode == 0, result.stdout


def test_each_contract_can_be_broken(tmp_path):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / Path(package).name)
    for path, module in {
        "tempre/slip.py": "tempre_plugins.decoders.argmax",
        "tempre/structured/slip.py": "tempre.temporal.graph",
        "tempre_plugins/slip.py": "tempre.files",
        "tempre_plugins/constraints/slip.py": "gurobipy",
    }.items():
        (tmp_path / path).write_text(f"import {module}\n")
    assert "0 kept, 4 broken" in lint_imports(tmp_path).stdout


def names_taken_from_tempre(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "tempre":
            yield node.attr
        elif isinstance(node, ast.ImportFrom) and node.module == "tempre":
            yield from (alias.name for alias in node.names)


def test_plugins_name_only_what_is_public():
    """`import tempre` followed by `tempre.files.read_text` would pass the import contracts."""
    folders = ["plugins", "docs/example-plugin/tempre_example"]
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    used = {name for path in paths for name in names_taken_from_tempre(path)}
    assert "ExactDecoder" in used
    assert used <= set(tempre.__all__)


def test_the_api_is_marked_as_typed():
    assert (Path(tempre.__file__).parent / "py.typed").is_file()
