"""The study file: what it may say, and the cells that it expands to."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import pydantic

from tempre.data.loading import DEFAULT_DATA
from tempre.errors import TempreError, unknown
from tempre.experiments.reading_steps import Step
from tempre.files import PathLike, read_toml
from tempre.plugins.registry import entry_points
from tempre.plugins.settings import flattened, split_config


class CellSpec(pydantic.BaseModel, extra="allow"):
    """Keys other than these are those of a training configuration."""

    name: str
    against: str | None = None
    only: list[str] | None = None
    on: dict[str, dict[str, Any]] = {}
    crossval: dict[str, Any] | None = None
    up_to: Step | None = None
    published: dict[str, dict[str, float | list[float]]] = {}


class Study(pydantic.BaseModel, extra="forbid"):
    name: str
    title: str = ""
    note: str = ""
    data: list[str] = pydantic.Field([DEFAULT_DATA], min_length=1)
    seeds: pydantic.PositiveInt = 3
    columns: list[str] = []
    plot: list[str] = []
    by_label: bool = False
    default_order: int | None = None
    defaults: dict[str, Any] = {}
    on: dict[str, dict[str, Any]] = {}
    published_baseline: dict[str, float] = {}
    published_sizes: dict[str, dict[str, tuple[int, int]]] = {}
    cell: list[CellSpec] = pydantic.Field(min_length=1)

    @pydantic.field_validator("data", mode="before")
    @classmethod
    def _one_or_several(cls, data: object) -> object:
        return [data] if isinstance(data, str) else data

    @pydantic.field_validator("cell")
    @classmethod
    def _named_apart(cls, cells: list[CellSpec]) -> list[CellSpec]:
        names = [cell.name for cell in cells]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two cells have the name {repeated[0]!r}")
        for cell in cells:
            others = [other.name for other in cells if other is not cell and other.crossval is None]
            if cell.against and (cell.against not in others or cell.crossval is not None):
                raise ValueError(
                    f"{cell.name!r} cannot be against {cell.against!r}. Name another cell, and "
                    "cross-validate neither"
                )
        return cells


@dataclass(frozen=True)
class Cell:
    """One row of results to make. `config` is what the cell says, and `shared` its study."""

    study: str
    name: str
    data: str
    seed: int
    config: Mapping[str, Any]
    shared: Mapping[str, Any]
    crossval: Mapping[str, Any] | None
    compared: bool = False
    up_to: Step | None = None


def installed_studies() -> dict[str, str]:
    return {point.name: point.value for point in entry_points("study")}


def read_study(choice: PathLike) -> Study:
    installed = installed_studies()
    path = Path(choice)
    if isinstance(choice, str) and choice in installed:
        path = Path(str(resources.files(installed[choice]) / f"{choice}.toml"))
    elif not path.is_file():
        raise TempreError(f"{unknown('study', str(choice), installed)} Or give a TOML file's path.")
    content = read_toml(path)
    for key in content.keys() - Study.model_fields.keys():
        raise TempreError(
            f"{path}: {unknown('key', key, Study.model_fields)} "
            "A training configuration's keys go in [defaults] or a [[cell]]."
        )
    try:
        return Study.model_validate({"name": path.stem, **content})
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise TempreError(f"{path}, at {place}: {first['msg']}.") from None


def default_studies() -> list[Study]:
    studies = [study for study in map(read_study, installed_studies()) if study.default_order]
    return sorted(studies, key=lambda study: (study.default_order, study.name))


def cells_of(study: Study, data: Sequence[str] | None, seeds: int | None) -> Iterator[Cell]:
    for corpus in data or study.data:
        shared = {**flattened(study.defaults), **flattened(study.on.get(corpus, {}))}
        for spec in study.cell:
            if spec.only is not None and corpus not in spec.only:
                continue
            config = {**flattened(spec.model_extra or {}), **flattened(spec.on.get(corpus, {}))}
            try:
                if reserved := split_config({**shared, **config}).keys() & {"data", "seed"}:
                    raise TempreError(
                        f"a cell cannot set its {min(reserved)}. Set `data` or `seeds` above."
                    )
                _check_kind(spec, {**shared, **config}.keys())
            except TempreError as error:
                raise TempreError(f"Study {study.name}, cell {spec.name!r}: {error}") from None
            compared = bool(spec.against) or spec.name in {other.against for other in study.cell}
            for seed in range(seeds or study.seeds):
                place = study.name, spec.name, corpus, seed
                yield Cell(*place, config, shared, spec.crossval, compared, spec.up_to)


def _check_kind(spec: CellSpec, keys: Set[str]) -> None:
    if "reader" not in keys and spec.up_to:
        raise TempreError("up_to is for a cell with a reader. Name one, or leave it out.")
    if "reader" in keys and (spec.crossval is not None or keys & {"scorer", "detector", "loss"}):
        raise TempreError("a reader needs no scorer, detector, loss or crossval. Leave those out.")
