"""Holding back log lines for a while."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager


@contextmanager
def quiet(*names: str, level: int = logging.ERROR) -> Iterator[None]:
    """Within the block, these loggers log nothing below the level."""
    before = {logger: logger.level for logger in map(logging.getLogger, names)}
    for logger in before:
        logger.setLevel(level)
    try:
        yield
    finally:
        for logger, former in before.items():
            logger.setLevel(former)


def quiet_training(level: int) -> AbstractContextManager[None]:
    """Within the block, training logs nothing below this level."""
    names = (
        "tempre.neural",
        "tempre.readers",
        "tempre.runs",
        "tempre.experiments.crossvalidation",
        "tempre_plugins.detectors",
        "tempre_plugins.taggers",
    )
    return quiet(*names, level=level)
