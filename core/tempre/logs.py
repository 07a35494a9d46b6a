"""Holding back log lines for a while."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quiet_training(level: int) -> Iterator[None]:
    """Within the block, training logs nothing below this level."""
    logger = logging.getLogger("tempre.learning")
    before = logger.level
    logger.setLevel(level)
    try:
        yield
    finally:
        logger.setLevel(before)
