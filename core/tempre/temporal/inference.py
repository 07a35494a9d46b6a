"""From a document's pairs and scores to consistent labels."""

import copy
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tempre.arrays import Bools, Floats, Ints, as_floats
from tempre.errors import TempreError, some_of
from tempre.plugins.registry import record_of
from tempre.plugins.settings import (
    Settings,
    check_sections,
    configured,
    constraint_choices,
    section,
)
from tempre.structured.conflicts import conflicting_pins
from tempre.structured.constraints import Constraint
from tempre.structured.decoder import Decoder
from tempre.structured.problem import Problem, Solution, Status, checked
from tempre.temporal.cycles import contradictory_cycle
from tempre.temporal.graph import ConstraintSet, PairGraph
from tempre.temporal.scheme_choice import choose_scheme
from tempre.temporal.schemes import Scheme, parse_label
from tempre.text.documents import CAUSAL, KINDS, TEMPORAL, Document, Pair, blanked, unlabelled

log = logging.getLogger(__name__)

Constraints: TypeAlias = str | Sequence[str | ConstraintSet]

DEFAULT_DECODER = "highs"
DEFAULT_CONSTRAINTS = "sym,trans"
TIMELINE_CONSTRAINTS = "timeline"


@dataclass(frozen=True)
class Decoded:
    """A label for each given pair. `changed` counts those that are not their pair's argmax."""

    labels: list[str]
    objective: float
    status: Status
    changed: int
    violations: int


def score_width(scheme: Scheme) -> int:
    """Inside tempre, both kinds' scores share one array (P, width), padded on the right."""
    return max(len(scheme.labels(kind)) for kind in KINDS)


@dataclass(frozen=True)
class Inference:
    """A decoder with its constraint sets."""

    decoder: Decoder
    sets: Sequence[ConstraintSet]

    @classmethod
    def build(
        cls,
        decoder: str | Decoder,
        constraints: Constraints,
        settings: Settings,
        other_sections: Sequence[str] = (),
    ) -> "Inference":
        choices = constraint_choices(constraints)
        names = [c if isinstance(c, str) else record_of("constraints", c).name for c in choices]
        sets = [
            configured("constraints", choice, section(settings, name))
            for choice, name in zip(choices, names, strict=True)
        ]
        check_sections(settings, [*other_sections, "decoder", *names])
        built = cls(configured("decoder", decoder, section(settings, "decoder")), sets)
        for plugin in (built.decoder, *sets):
            plugin.check()
        return built

    @property
    def symmetric(self) -> bool:
        return any(constraint_set.symmetric for constraint_set in self.sets)

    def review(self, documents: Sequence[Sequence[Pair]], scheme: Scheme) -> None:
        blank = [blanked(pairs) for pairs in documents]
        for constraint_set in self.sets:
            constraint_set.review(blank, scheme)

    def limited(self, seconds: float) -> "Inference":
        decoder = copy.copy(self.decoder)
        decoder.counts = self.decoder.counts
        limit = min(seconds, getattr(decoder.options, "time_limit", seconds))
        decoder.options = decoder.options.model_copy(update={"time_limit": limit})
        return Inference(decoder, self.sets)

    def problem_for(
        self,
        pairs: Sequence[Pair],
        scores: Floats,
        scheme: Scheme,
        document: Document | None = None,
        offered: Bools | None = None,
    ) -> "DocumentProblem":
        """The problem for `scores` (P, width). `offered` (width,) masks the temporal labels."""
        document = document and unlabelled(document)
        graph = PairGraph(pairs, scheme, document, symmetric=self.symmetric)
        asking = [s for s in self.sets if type(s).implied_pairs is not ConstraintSet.implied_pairs]
        if asking:
            given = PairGraph(pairs, scheme, document)
            implied = [pair for asker in asking for pair in asker.implied_pairs(given)]
            graph = PairGraph(pairs, scheme, document, symmetric=self.symmetric, implied=implied)
        padded = np.zeros((len(graph), score_width(scheme)))
        padded[: len(pairs)] = scores
        allowed = np.zeros(padded.shape, dtype=bool)
        for kind in KINDS:
            allowed[graph.variables(kind), : len(scheme.labels(kind))] = True
        if offered is not None and not offered.all():
            temporal = graph.variables()
            allowed[temporal[temporal < len(pairs)]] &= offered
        problem = Problem(padded, (), allowed)
        for each in self.sets:
            stated = each.constraints(graph)
            constraints = [stated] if isinstance(stated, Constraint) else list(stated)
            try:
                problem.constraints += checked(constraints, allowed)
            except TempreError as error:
                record = record_of("constraints", each)
                raise TempreError(f"The constraint set {record} is faulty: {error}") from None
        return DocumentProblem(pairs, graph, problem, self.decoder)


@dataclass(frozen=True)
class DocumentProblem:
    """One document's problem, with what is needed to read its solution."""

    pairs: Sequence[Pair]
    graph: PairGraph
    structured: Problem
    decoder: Decoder

    def argmax(self) -> Decoded:
        return self._read(self.structured.solution(self.structured.argmax(), Status.UNKNOWN))

    def decode(self, pins: Mapping[int, str] | None = None) -> Decoded:
        fixed = {}
        for index, label in (pins or {}).items():
            labels = self.graph.scheme.labels(self.pairs[index].kind)
            fixed[index] = labels.index(parse_label(label, labels))
        problem = self.structured.pinned(fixed) if fixed else self.structured
        solution = self._checked(problem)
        if fixed and solution.status is Status.INFEASIBLE:
            conflict = conflicting_pins(self.structured, fixed, self.decoder)
            if conflict:
                raise PinConflict(self.pairs, {index: (pins or {})[index] for index in conflict})
        return self._read(solution)

    def cycle(self, result: Decoded) -> list[Pair]:
        """Labels that contradict each other, although they satisfy the constraints."""
        own = self.graph.variables()
        own = own[own < self.graph.listed]
        if not result.status.consistent:
            return []
        numbers = {label: number for number, label in enumerate(self.graph.scheme.labels())}
        labels = np.array([numbers[result.labels[v]] for v in own.tolist()], dtype=np.intp)
        ends = self.graph.sources[own], self.graph.targets[own]
        found = own[contradictory_cycle(*ends, labels, self.graph.scheme)].tolist()
        return [Pair(self.pairs[v].source, self.pairs[v].target, result.labels[v]) for v in found]

    def _checked(self, problem: Problem) -> Solution:
        solution = self.decoder.decode(problem)
        labels, fault = np.asarray(getattr(solution, "labels", None)), None
        if labels.shape != (len(self.graph),) or labels.dtype.kind not in "iu":
            fault = f"must return a Solution with {len(self.graph)} integer labels"
        elif ((labels < 0) | (labels >= problem.scores.shape[1])).any():
            fault = "returned a label index that does not exist"
        elif Status(solution.status).consistent and problem.violations(labels):
            fault = f"claims to be {solution.status}, but its labels break a constraint"
        if fault:
            record = record_of("decoder", self.decoder)
            raise TempreError(f"The decoder {record} {fault}. Choose another, or repair it.")
        return problem.solution(labels, Status(solution.status))

    def _read(self, solution: Solution) -> Decoded:
        scheme, listed = self.graph.scheme, self.graph.listed
        status, violations = solution.status, 0
        if not status.consistent:
            violations = self.structured.violations(self._completed(solution.labels))
            if status is Status.UNKNOWN and not violations:
                status = Status.FEASIBLE
        chosen = solution.labels[:listed]
        scores, rows = self.structured.scores, np.arange(listed)
        changed = np.count_nonzero(
            scores[rows, chosen] < scores[rows, self.structured.argmax()[rows]]
        )
        names = {kind: scheme.labels(kind) for kind in KINDS}
        labels = [names[p.kind][i] for p, i in zip(self.pairs, chosen.tolist(), strict=True)]
        return Decoded(labels, solution.objective, status, int(changed), violations)

    def _completed(self, labels: Ints) -> Ints:
        """An unlisted reverse has the inverse label by definition, so it is never at fault."""
        completed = labels.copy()
        if self.graph.symmetric:
            reverses = self.graph.reverses()
            for kind in KINDS:
                own = self.graph.variables(kind)
                own = own[(own >= self.graph.listed) & (reverses[own] < own)]
                completed[own] = self.graph.scheme.inverse_indices(kind)[labels[reverses[own]]]
        return completed


def warn_of_cycles(cycles: Mapping[str, Sequence[Pair]]) -> None:
    """`cycles` has one for each document that has any, by its name."""
    if cycles:
        name, first = next(iter(cycles.items()))
        log.warning(
            "The labels%s fit the constraints but no real timeline, since they have a cycle%s: %s. "
            "Add the constraint set %s to remove it.",
            f" of {some_of(map(repr, cycles))}" if name else "",
            f", in {name!r}" if len(cycles) > 1 else "",
            some_of((f"{pair.source} {pair.label} {pair.target}" for pair in first), limit=8),
            TIMELINE_CONSTRAINTS,
        )


class PinConflict(TempreError):
    def __init__(self, pairs: Sequence[Pair], pins: Mapping[int, str]) -> None:
        self.indices = list(pins)
        claims = "; ".join(f"{pairs[i].source} {pin} {pairs[i].target}" for i, pin in pins.items())
        super().__init__(f"These pins cannot all hold: {claims}. Remove or correct one.")


def decode(
    pairs: Sequence[Pair | tuple[str, str]],
    scores: ArrayLike | Mapping[str, ArrayLike],
    labels: Sequence[str] | None = None,
    *,
    constraints: Constraints = DEFAULT_CONSTRAINTS,
    decoder: str | Decoder = DEFAULT_DECODER,
    scheme: str | Scheme | None = None,
    pins: Mapping[int, str] | None = None,
    settings: Settings | None = None,
) -> Decoded:
    """The best consistent labels for one document's `(source, target)` pairs.

    `scores` is (P, L), its columns named by `labels` (by default the scheme's). With causal
    `Pair`s it is a mapping from kind to the scores of that kind's pairs. `pins` maps the index of a
    pair to the label that it must have.
    """
    if labels is None and scheme is None:
        raise TempreError("Name the scores' columns with `labels`, or give a `scheme`.")
    chosen = choose_scheme(scheme, labels or ())
    listed = [p if isinstance(p, Pair) else Pair(str(p[0]), str(p[1])) for p in pairs]
    for index in pins or ():
        if index not in range(len(listed)):
            raise TempreError(f"A pin names pair {index!r}. Use an index below {len(listed)}.")
    known = chosen.labels()
    columns = {
        TEMPORAL: [known.index(parse_label(label, known)) for label in labels or known],
        CAUSAL: [0, 1],
    }
    if len(set(columns[TEMPORAL])) < len(columns[TEMPORAL]):
        raise TempreError(f"The labels {labels} name one label twice.")
    by_kind = scores if isinstance(scores, Mapping) else {TEMPORAL: scores}
    padded = np.zeros((len(listed), score_width(chosen)))
    for kind, own in columns.items():
        rows = np.flatnonzero([pair.kind == kind for pair in listed])
        given = as_floats(by_kind.get(kind, []))
        if given.shape != (len(rows), len(own)) and (len(rows) or given.size):
            raise TempreError(
                f"The {kind} scores have shape {given.shape}, but there are {len(rows)} {kind} "
                f"pairs and {len(own)} labels."
            )
        padded[rows[:, None], own] = given.reshape(len(rows), len(own))
    offered = np.zeros(padded.shape[1], dtype=bool)
    offered[columns[TEMPORAL]] = True
    inference = Inference.build(decoder, constraints, settings or {})
    inference.review([listed], chosen)
    problem = inference.problem_for(listed, padded, chosen, offered=offered)
    result = problem.decode(pins)
    if cycle := problem.cycle(result):
        warn_of_cycles({"": cycle})
    return result
