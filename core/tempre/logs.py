"""Holding back log lines for a while."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quiet_training(level: int) -> Iterator[None]:
    """Within the block, training logs nothing below this level."""
    names = (
        "tempre.neural",
        "tempre.runs",
        "tempre.experiments.crossvalidation",
        "tempre_plugins.detectors",
    )
    before = {logger: logger.level for logger in map(logging.getLogger, names)}
    for logger in before:
        logger.setLevel(level)
    try:
        yield
    finally:
        for logger, own in before.items():
            logger.setLevel(own)
