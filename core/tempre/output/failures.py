"""Documents that fail while the others go on."""

import logging

from tempre.errors import TempreError

log = logging.getLogger(__name__)


class NoResults(TempreError):
    """The job has ended, and some documents have no result."""


class Failures:
    def __init__(self) -> None:
        self.count = 0

    def report(self, message: str) -> None:
        self.count += 1
        log.error("%s", message)

    def raise_if_any(self) -> None:
        if self.count:
            subject = "1 document has" if self.count == 1 else f"{self.count:,} documents have"
            raise NoResults(f"{subject} no result, as reported above.")
