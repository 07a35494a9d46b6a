"""Decoding a score file, a document at a time."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any

from tempre.data.formats.scores import ScoreFile
from tempre.errors import TempreError
from tempre.files import PathLike
from tempre.plugins.settings import Settings
from tempre.structured.decoder import Decoder
from tempre.temporal.inference import (
    DEFAULT_CONSTRAINTS,
    DEFAULT_DECODER,
    Constraints,
    Decoded,
    Inference,
    PinConflict,
    warn_of_cycles,
)
from tempre.temporal.schemes import Scheme

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DecodedFile:
    """The file's rows in order, each with `label` added, and each document's result by its id.

    Where the decoder found no consistent labelling, the document is in `failed` and its labels
    are None.
    """

    rows: list[dict[str, Any]]
    documents: dict[str, Decoded]
    failed: list[str]

    def summary(self) -> str:
        """One line: labels changed, objective and status."""
        results = self.documents.values()
        statuses = Counter(result.status for result in results)
        broken = sum(result.violations for result in results)
        return (
            f"Changed {sum(result.changed for result in results)} of {len(self.rows)} labels. "
            f"Objective {sum(result.objective for result in results):.4f}. Documents: "
            f"{', '.join(f'{n} {status}' for status, n in statuses.items()) or 'none'}."
            + (
                " Feasible means consistent, but not proven optimal."
                if "feasible" in statuses
                else ""
            )
            + (f" Broken constraints: {broken}." if broken else "")
        )


def decode_file(
    path: PathLike,
    *,
    constraints: Constraints = DEFAULT_CONSTRAINTS,
    decoder: str | Decoder = DEFAULT_DECODER,
    scheme: str | Scheme | None = None,
    settings: Settings | None = None,
) -> DecodedFile:
    """Decode each document of a score file. `-` is standard input."""
    inference = Inference.build(decoder, constraints, settings or {})
    file = ScoreFile(path, scheme)
    inference.review([document.pairs for document in file.documents.values()], file.scheme)
    if replaced := sum("label" in row for row in file.rows):
        log.warning('%d rows had a "label", which is replaced. To fix one, use "pin".', replaced)
    results, failed, cycles = {}, [], {}
    for name, document in file.documents.items():
        try:
            scores, offered = file.scores(document), file.offered()
            problem = inference.problem_for(document.pairs, scores, file.scheme, offered=offered)
            results[name] = result = problem.decode(document.pins)
        except PinConflict as conflict:
            lines = ", ".join(str(document.lines[document.pairs[i].key]) for i in conflict.indices)
            raise TempreError(f"{path}, lines {lines}: {conflict}") from None
        except TempreError as error:
            raise TempreError(f"{path}, document {name!r}: {error}") from None
        if cycle := problem.cycle(result):
            cycles[name] = cycle
        usable = result.status.consistent or not inference.decoder.enforces_constraints
        if not usable:
            failed.append(name)
        for row, label in zip(document.rows, result.labels, strict=True):
            row["label"] = label if usable else None
    warn_of_cycles(cycles)
    return DecodedFile(file.rows, results, failed)
