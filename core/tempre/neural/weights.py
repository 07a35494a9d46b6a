"""Saving, loading and copying a module's weights, however they share memory.

On CUDA, cuDNN packs all of an LSTM's weights into one storage, which safetensors refuses.
"""

import copy
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file


def _tied_names(module: torch.nn.Module) -> list[list[str]]:
    """The weights' names, with those of one and the same tensor together."""
    groups: dict[object, list[str]] = {}
    for name, value in module.state_dict().items():
        same = value.data_ptr(), value.shape, value.stride(), value.dtype
        groups.setdefault(same if value.numel() else name, []).append(name)
    return list(groups.values())


def save_weights(module: torch.nn.Module, path: Path) -> None:
    weights = module.state_dict()
    names = map(min, _tied_names(module))
    save_file({name: weights[name].to("cpu", copy=True).contiguous() for name in names}, path)


def load_weights(module: torch.nn.Module, path: Path) -> None:
    weights = load_file(path)
    for names in _tied_names(module):
        if stored := weights.keys() & names:
            weights |= dict.fromkeys(names, weights[min(stored)])
    module.load_state_dict(weights)


def copied(module: torch.nn.Module) -> torch.nn.Module:
    """A deep copy, with its recurrent layers packed again."""
    twin = copy.deepcopy(module)
    for part in twin.modules():
        if isinstance(part, torch.nn.RNNBase):
            part.flatten_parameters()
    return twin
