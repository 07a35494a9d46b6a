"""Stage one's checkpoint: one safetensors file, written whole."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from tempre.cache import is_cached, write_cached

Groups = Mapping[str, Mapping[str, torch.Tensor]]


def save_checkpoint(path: Path, groups: Groups, facts: Mapping[str, Any]) -> None:
    tensors = {
        f"{group}/{name}": value.contiguous()
        for group, members in groups.items()
        for name, value in members.items()
    }
    write_cached(path, lambda draft: save_file(tensors, draft, {"facts": json.dumps(facts)}))


def load_checkpoint(path: Path) -> tuple[Groups, dict[str, Any]] | None:
    """None if there is no sound checkpoint, since training can always start afresh."""
    if not is_cached(path):
        return None
    groups: dict[str, dict[str, torch.Tensor]] = {}
    with safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118 (not a dict)
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = file.get_tensor(key)
        return groups, json.loads(file.metadata()["facts"])


def optimizer_tensors(optimizer: torch.optim.Optimizer) -> dict[str, torch.Tensor]:
    state = optimizer.state_dict()["state"]
    return {f"{n}/{name}": value for n, own in state.items() for name, value in own.items()}


def restore_optimizer(optimizer: torch.optim.Optimizer, tensors: Mapping[str, Any]) -> None:
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, value in tensors.items():
        number, _, name = key.partition("/")
        state.setdefault(int(number), {})[name] = value
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
