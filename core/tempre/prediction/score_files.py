"""Decoding a score file, a document at a time."""

import json
import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tempre.data.formats.scores import DocumentRows, ScoreFile
from tempre.errors import TempreError
from tempre.files import PathLike, csv_text
from tempre.plugins.settings import Settings
from tempre.scoring.answers import against_gold
from tempre.structured.decoder import Decoder
from tempre.structured.problem import Status
from tempre.temporal.decoding import warn_of_cycles
from tempre.temporal.document_problem import DEFAULT_DECODER, Decoded, PinConflict
from tempre.temporal.endpoints import Contradiction, closure
from tempre.temporal.inference import DEFAULT_CONSTRAINTS, Constraints, Inference
from tempre.temporal.schemes import Convention, Scheme
from tempre.text.documents import TEMPORAL

log = logging.getLogger(__name__)

MOST_IMPLYING = 1_000
WORSE = (Status.OPTIMAL, Status.FEASIBLE, Status.UNKNOWN, Status.INFEASIBLE)


@dataclass(frozen=True)
class DecodedFile:
    """The file's rows in order, each with `label` added, and each document's result by its id.

    Where the decoder found no consistent labelling, the document is in `failed` and its labels
    are None.
    """

    rows: list[dict[str, Any]]
    documents: dict[str, Decoded]
    failed: list[str]
    metrics: dict[str, dict[str, Any]] = field(default_factory=dict)
    """If rows have `gold`: the figures of `local`, the argmax, and of `global`, once decoded."""

    def csv(self) -> str:
        """The rows as CSV, with a column for each label's score."""
        flat = [
            {
                k: v
                for key, own in row.items()
                for k, v in (own if key == "scores" else {key: own}).items()
            }
            for row in self.rows
        ]
        columns = list(dict.fromkeys(key for row in flat for key in row))
        cells = (
            [json.dumps(v) if isinstance(v, list | dict) else v for v in map(row.get, columns)]
            for row in flat
        )
        return csv_text([columns, *cells])

    def summary(self) -> str:
        """One line: labels changed, objective and status. With gold, two more of figures."""
        found = self.figures()
        statuses = Counter(result.status for result in self.documents.values())
        said = [
            f"Changed {found['changed']} of {found['pairs']} labels.",
            f"Objective {found['objective']:.4f}.",
            f"Documents: {', '.join(f'{n} {status}' for status, n in statuses.items()) or 'none'}.",
        ]
        if "feasible" in statuses:
            said.append("Feasible means consistent, but not proven optimal.")
        if "feasible" in statuses and found["bound"] is not None:
            said.append(f"No labels score over {found['bound']:.4f}: a gap of {found['gap']:.4f}.")
        if found["violations"]:
            said.append(f"Broken constraints: {found['violations']}.")
        if ties := sum((each.margins or []).count(0) for each in self.documents.values()):
            said.append(f"Pairs whose label is tied with another: {ties}.")
        lines = [
            f"{when} decoding: F1 {own['f1']:.1f} ({own['convention']}), accuracy "
            f"{own['accuracy']:.1f}, {own['violations']} broken constraints, {own['pairs']} pairs."
            for when, own in zip(("Before", "After"), self.metrics.values(), strict=False)
        ]
        return "\n".join([" ".join(said), *lines])

    def figures(self) -> dict[str, Any]:
        """What `--summary` writes: `objective`, `bound`, `gap`, `status` and more.

        They are for the whole file, whose status is the worst, and under `documents` for each.
        """
        each = {name: _figures([result]) for name, result in self.documents.items()}
        for name, result in self.documents.items():
            each[name] |= {"conflict": result.conflict} if result.conflict else {}
            if result.days:
                bounds = {n: {"earliest": a, "latest": b} for n, (a, b) in result.days.items()}
                each[name]["events"] = bounds
            if result.runners_up:
                each[name]["runners_up"] = [other.objective for other in result.runners_up]
        return {**_figures(list(self.documents.values())), **self.metrics, "documents": each}


def _figures(results: Sequence[Decoded]) -> dict[str, Any]:
    bounds = [result.bound for result in results if result.bound is not None]
    objective = sum(result.objective for result in results)
    bound = sum(bounds) if len(bounds) == len(results) else None
    status = max((r.status for r in results), key=WORSE.index, default=Status.OPTIMAL)
    return {
        "objective": objective,
        "bound": bound,
        "gap": max(bound - objective, 0) if bound is not None and status.consistent else None,
        "status": str(status),
        "pairs": sum(len(result.labels) for result in results),
        "changed": sum(result.changed for result in results),
        "violations": sum(result.violations for result in results),
    }


def decode_file(
    path: PathLike,
    *,
    constraints: Constraints = DEFAULT_CONSTRAINTS,
    decoder: str | Decoder = DEFAULT_DECODER,
    scheme: str | Scheme | None = None,
    settings: Settings | None = None,
    margins: bool = False,
    best: int = 1,
    implied: bool = False,
    labels: str | Mapping[str, str] | None = None,
    convention: Convention | None = None,
) -> DecodedFile:
    """Decode each document of a score file or a votes file. `-` is standard input.

    `margins` adds each row's `margin`, and `best` its labels in the `runners_up` among that many
    labellings. `implied` adds rows for the unlisted pairs that follow from the result.
    `labels` maps other names, like `earlier=BEFORE`. `convention` is that of F1 against `gold`.
    """
    inference = Inference.build(decoder, constraints, settings or {})
    file = ScoreFile(path, scheme, labels)
    inference.review([document.pairs for document in file.documents.values()], file.scheme)
    if replaced := sum("label" in row for row in file.rows):
        log.warning('%d rows had a "label", which is replaced. To fix one, use "pin".', replaced)
    results, failed, cycles, following, local = {}, [], {}, [], {}
    for name, document in file.documents.items():
        try:
            problem = inference.problem_for(
                document.pairs,
                file.scores(document),
                file.scheme,
                None,
                file.offered(),
                document.extras(),
            )
            results[name] = result = problem.decode(document.pins, margins, best)
            if any("gold" in row for row in document.rows):
                local[name] = problem.argmax()
            if cycle := problem.cycle(result):
                cycles[name] = cycle
            if implied and result.status.consistent:
                following += _implied_rows(name, document, result.labels, file.scheme)
        except PinConflict as conflict:
            lines = ", ".join(str(document.lines[pin.key]) for pin in conflict.pins.values())
            raise TempreError(f"{path}, lines {lines}: {conflict}") from None
        except TempreError as error:
            raise TempreError(f"{path}, document {name!r}: {error}") from None
        usable = result.status.consistent or not inference.decoder.enforces_constraints
        if not usable:
            failed.append(name)
        for index, row in enumerate(document.rows):
            row["label"] = result.labels[index] if usable else None
            if result.margins:
                lost = result.margins[index]
                row["margin"] = "forced" if math.isinf(lost) else None if math.isnan(lost) else lost
            if best > 1:
                row["runners_up"] = [other.labels[index] for other in result.runners_up]
    warn_of_cycles(cycles)
    metrics = against_gold(file, {"local": local, "global": results}, convention)
    return DecodedFile([*file.rows, *following], results, failed, metrics)


def _implied_rows(
    name: str, document: DocumentRows, labels: Sequence[str], scheme: Scheme
) -> list[dict[str, Any]]:
    links = [replace(p, label=label) for p, label in zip(document.pairs, labels, strict=True)]
    if (count := len({end for p in links for end in (p.source, p.target)})) > MOST_IMPLYING:
        raise TempreError(f"--implied takes {MOST_IMPLYING:,} events, not {count:,}. Split it.")
    try:
        closed = closure(links, scheme)
    except Contradiction as contradiction:
        raise TempreError(
            f"nothing follows from its labels. {contradiction} Add the constraint set timeline."
        ) from None
    listed = {frozenset((p.source, p.target)) for p in links if p.kind == TEMPORAL}
    doc = {"doc": document.rows[0]["doc"]} if name else {}
    return [
        {**doc, "source": p.source, "target": p.target, "label": p.label, "implied": True}
        for p in closed
        if frozenset((p.source, p.target)) not in listed
    ]
