"""Prints the decoders' dependencies, each pinned to the lowest version that tempre declares."""

import re
import tomllib
from pathlib import Path

NEEDED = (
    *("click", "gurobipy", "highspy", "lazy-loader", "numpy", "ortools", "platformdirs", "pulp"),
    *("networkx", "pydantic", "python-dateutil", "scipy", "stevedore", "tqdm"),
)

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
bounds = dict(re.split(">=|,", line)[:2] for line in project["dependencies"])
print(*(f"{name}=={bounds[name]}" for name in NEEDED))
