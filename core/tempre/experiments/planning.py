"""Turning cells into checked work, and finding the work that cells share."""

import inspect
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tempre.data.corpus import Dataset
from tempre.data.loading import DataOptions, load_data
from tempre.errors import TempreError, unknown
from tempre.experiments.crossvalidation import crossval as cross_validate
from tempre.experiments.reader_cells import check_readings
from tempre.experiments.reading_steps import LAST_STEP, Step
from tempre.experiments.study import Cell
from tempre.neural.loss import DEFAULT_LOSS
from tempre.plugins import registry
from tempre.plugins.base import parse_options
from tempre.plugins.kinds import Kind
from tempre.plugins.settings import Settings, constraint_choices, section, split_config
from tempre.runs.plan import DEFAULT_SCORER, SECTIONS, TrainingPlan, digest
from tempre.runs.predictor import READER_CONSTRAINTS, READER_DECODER
from tempre.runs.reader_training import SECTIONS as READER_SECTIONS
from tempre.runs.reader_training import ReaderPlan
from tempre.scoring.detector import DEFAULT_DETECTOR
from tempre.scoring.options import TrainOptions
from tempre.scoring.tagger import DEFAULT_TAGGER
from tempre.temporal.document_problem import DEFAULT_DECODER
from tempre.temporal.inference import DEFAULT_CONSTRAINTS, Inference

# One thread makes a result independent of how many cells run at once. No table needs a detector.
STUDY_SETTINGS = {"train.threads": 1, "train.detect_events": False}
DEFAULTS: Mapping[Kind, str] = {
    "scorer": DEFAULT_SCORER,
    "decoder": DEFAULT_DECODER,
    "detector": DEFAULT_DETECTOR,
    "loss": DEFAULT_LOSS,
}
READER_CHOICES = {"decoder": READER_DECODER, "constraints": READER_CONSTRAINTS}
READER_PLUGINS: Mapping[Kind, str] = {"reader": "", "decoder": "", "tagger": DEFAULT_TAGGER}


@dataclass(frozen=True)
class Experiment:
    """Arguments for `train` or `crossval`. Equal keys mean equal results, or equal stage ones."""

    arguments: Mapping[str, Any]
    crossval: Mapping[str, Any] | None
    key: str = ""
    stage_one_key: str = ""
    compared: bool = False
    up_to: Step = LAST_STEP


class Planner:
    """It keeps each dataset, so that cells share its tokens and tags."""

    def __init__(self) -> None:
        self.datasets: dict[str, Dataset] = {}

    def dataset(self, experiment: Experiment) -> Dataset:
        name, options = (
            experiment.arguments["data"],
            section(experiment.arguments["settings"], "data"),
        )
        key = json.dumps([name, options], sort_keys=True, default=str)
        if key not in self.datasets:
            self.datasets[key] = load_data(name, **options)
        return self.datasets[key]

    def plan(self, experiment: Experiment) -> TrainingPlan | ReaderPlan:
        given = experiment.arguments["settings"].items()
        settings = {key: value for key, value in given if not key.startswith("data.")}
        arguments = {**experiment.arguments, "data": self.dataset(experiment), "settings": settings}
        if "reader" not in arguments:
            return TrainingPlan.of(**arguments)
        check_readings(plan := ReaderPlan.of(**arguments))
        return plan


def with_result_keys(experiment: Experiment, plan: TrainingPlan | ReaderPlan) -> Experiment:
    if isinstance(plan, ReaderPlan):
        key = digest([plan.key, experiment.up_to])
        return replace(experiment, key=key, stage_one_key=plan.stage_one_key)
    if experiment.crossval is None:
        return replace(experiment, key=plan.key, stage_one_key=plan.stage_one_key)
    key = digest([plan.key, experiment.crossval])
    return replace(experiment, key=key, stage_one_key=key)


def experiments_of(cells: Sequence[Cell], settings: Settings, device: str) -> list[Experiment]:
    """Checks names and options, without loading data or models.

    Each of `settings` goes to the cells whose plugins have that option, unless the cell sets it.
    """
    experiments = []
    used: set[str] = set()
    for cell in cells:
        try:
            implied = READER_CHOICES if "reader" in {**cell.shared, **cell.config} else {}
            shared = {**STUDY_SETTINGS, **implied, **cell.shared}
            config = {**shared, **cell.config}
            fitting = {key: value for key, value in settings.items() if _takes(config, key)}
            used |= fitting.keys()
            arguments = split_config({**shared, **fitting, **cell.config})
            arguments = {"device": device, **arguments, "data": cell.data, "seed": cell.seed}
            _check_names(arguments, cell.crossval)
        except TempreError as error:
            raise TempreError(f"Study {cell.study}, cell {cell.name!r}: {error}") from error
        up_to = cell.up_to or LAST_STEP
        experiments.append(
            Experiment(arguments, cell.crossval, compared=cell.compared, up_to=up_to)
        )
    if unused := sorted(settings.keys() - used):
        raise TempreError(
            f"No cell has the option {unused[0]!r}. `tempre plugins show NAME` lists a plugin's."
        )
    return experiments


def _takes(config: Settings, key: str) -> bool:
    owner, _, option = key.partition(".")
    for kind, default in (READER_PLUGINS if "reader" in config else DEFAULTS).items():
        if owner == kind:
            plugin = registry.plugin_class(kind, config.get(kind, default))
            return option in plugin.Options.model_fields
    if owner in constraint_choices(config.get("constraints", DEFAULT_CONSTRAINTS)):
        return option in {
            "weight",
            *registry.plugin_class("constraints", owner).Options.model_fields,
        }
    return bool(option) and owner in ("train", "data")


def _check_names(arguments: Mapping[str, Any], crossval: Mapping[str, Any] | None) -> None:
    settings, reads = arguments["settings"], "reader" in arguments
    for kind, default in (READER_PLUGINS if reads else DEFAULTS).items():
        if kind not in ("decoder", "detector"):
            registry.load_plugin(kind, arguments.get(kind, default), **section(settings, kind))
    parse_options(TrainOptions, section(settings, "train"), "train")
    common = {k: v for k, v in section(settings, "data").items() if k in DataOptions.model_fields}
    parse_options(DataOptions, common, "data")
    Inference.build(
        arguments.get("decoder", DEFAULT_DECODER),
        arguments.get("constraints", DEFAULT_CONSTRAINTS),
        settings,
        READER_SECTIONS if reads else SECTIONS,
    )
    if crossval:
        known = inspect.signature(cross_validate).parameters.keys() - arguments.keys()
        for key in crossval.keys() - known:
            raise unknown("key of crossval", key, known)
