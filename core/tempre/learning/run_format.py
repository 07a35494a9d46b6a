"""The layout of a run's folder. docs/runs.md describes it for users."""

from pathlib import Path
from typing import Any

import pydantic

from tempre.errors import TempreError
from tempre.files import check_writable, read_versioned
from tempre.plugins.registry import PluginRecord
from tempre.temporal.schemes import Scheme

FORMAT = 1
MANIFEST, METRICS, PREDICTIONS = "run.json", "metrics.json", "predictions.jsonl"
SCORER, LOCAL_SCORER, DETECTOR = "scorer", "local-scorer", "detector"


class Manifest(pydantic.BaseModel):
    """run.json"""

    format: int = FORMAT
    scorer: PluginRecord
    decoder: PluginRecord
    constraints: list[PluginRecord]
    data: PluginRecord | None
    data_digest: str
    scheme: Scheme
    seed: int
    train: dict[str, Any]
    packages: dict[str, str]
    kinds: list[str]
    sentence_window: int
    notices: list[str] = []
    history: dict[str, Any] = {}
    decoder_counts: dict[str, int] = {}
    calibration: dict[str, Any] = {}
    components: dict[str, str] = {}
    seen: list[tuple[str, list[int]]]

    @pydantic.field_validator("components")
    @classmethod
    def _inside_the_run(cls, components: dict[str, str]) -> dict[str, str]:
        if any(Path(folder).name != folder or folder == ".." for folder in components.values()):
            raise ValueError("a component must be a folder directly in the run")
        return components


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise TempreError(
            f"{folder} is not a run: it has no {MANIFEST}. Give a folder from `tempre train`."
        )
    try:
        return Manifest.model_validate(read_versioned(folder / MANIFEST, FORMAT))
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise TempreError(
            f"{folder / MANIFEST} is damaged at {'.'.join(map(str, first['loc']))}: "
            f"{first['msg']}. Restore it from a copy."
        ) from None


def check_destination(folder: Path, overwrite: bool) -> None:
    """Only a run is ever replaced, so that a slip in a path cannot delete other files."""
    if (folder / MANIFEST).exists():
        if not overwrite:
            raise TempreError(f"{folder} already holds a run. Choose another, or pass --overwrite.")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TempreError(f"{folder} exists and is not a run. Choose a new or empty folder.")
    if Path.cwd().is_relative_to(folder.resolve()):
        raise TempreError(f"A run cannot replace the working folder {folder}. Name one inside it.")
    check_writable(folder)
