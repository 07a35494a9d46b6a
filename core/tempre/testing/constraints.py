"""Constraint sets are held to their own rows, on which the exact method's proof rests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from tempre.arrays import Bools, Ints
from tempre.data.corpus import Dataset
from tempre.data.loading import load_data
from tempre.errors import TempreError
from tempre.structured.constraints import Constraint, LinearRows
from tempre.structured.decoder import Decoder
from tempre.structured.problem import Problem, Solution
from tempre.temporal.document_problem import DocumentProblem
from tempre.temporal.graph import ConstraintSet, PairGraph
from tempre.temporal.inference import Inference, score_width
from tempre.temporal.schemes import INTERVALS, START_POINTS, Scheme
from tempre.testing.stories import stories
from tempre.testing.suite import Suite, require
from tempre.text.documents import CAUSAL, KINDS, Document, Mention, Pair, blanked

LABELLINGS = 60
# For each further document of the given data, which may have thousands.
FEW_LABELLINGS = 12


class _Mirror(ConstraintSet):
    """Stands for any other set in use that makes the graph symmetric."""

    symmetric = True

    def constraints(self, graph: PairGraph) -> tuple[()]:
        return ()


class _Unused(Decoder):
    def decode(self, problem: Problem) -> Solution:
        raise NotImplementedError


@dataclass(frozen=True)
class Trial:
    """A problem document, and labellings (N, V) to try on it."""

    inference: Inference
    problem: DocumentProblem
    labellings: Ints

    @cached_property
    def answers(self) -> list[tuple[Constraint, list[LinearRows]]]:
        found = [
            (c, [*map(c.broken, self.labellings)]) for c in self.problem.structured.constraints
        ]
        right = all(isinstance(rows, LinearRows) for _, own in found for rows in own)
        require(right, "broken must return LinearRows, and LinearRows.none() if all is well.")
        return found

    @cached_property
    def accepted(self) -> Bools:
        rejected = [[len(rows) > 0 for rows in own] for _, own in self.answers]
        accepted: Bools = np.reshape(rejected, (-1, len(self.labellings))).sum(axis=0) == 0
        return accepted

    def told(self, labels: Ints) -> str:
        graph = self.problem.graph
        kinds = {int(variable): kind for kind in KINDS for variable in graph.variables(kind)}
        claims = (
            f"{graph.events[graph.sources[v]]} {graph.scheme.labels(kinds[v])[labels[v]]} "
            f"{graph.events[graph.targets[v]]}"
            for v in range(min(len(graph), 8))
        )
        return f"[{', '.join(claims)}{', ...' if len(graph) > 8 else ''}]"


class ConstraintSuite(Suite):
    def check_states_constraints(self) -> None:
        stated = any(trial.problem.structured.constraints for trial in self._trials)
        require(stated, "It states nothing for any document. Give it data on which it does.")

    def check_takes_scores_without_text(self) -> str | None:
        try:
            for trial in self._trials:
                _pose(trial.inference, trial.problem.pairs, trial.problem.graph.scheme, None)
        except TempreError:
            return "it refuses them, so `tempre decode` cannot use it"
        return None

    def check_can_be_satisfied(self) -> None:
        some = any(trial.accepted.any() for trial in self._trials if len(trial.problem.graph) > 1)
        require(
            some, "It rejects every labelling tried. Is a table or a bound the wrong way round?"
        )

    def check_returns_only_broken_rows(self) -> str | None:
        for trial, _, labels, rows in self._answers():
            if len(rows.broken(labels)) < len(rows):
                raise AssertionError(f"For {trial.told(labels)}, broken returns a row that holds.")
        binds = not all(trial.accepted.all() for trial in self._trials)
        return None if binds else "no labelling broke it; try it on other data"

    def check_rows_spare_consistent_labellings(self) -> None:
        for trial in self._trials:
            for _, own in trial.answers:
                spared = trial.labellings[[not len(rows) for rows in own]]
                for rows in filter(len, own):
                    for labels in spared[:15]:
                        if len(rows.broken(labels)):
                            raise AssertionError(
                                f"It accepts {trial.told(labels)}, but a row that it gave for "
                                "another labelling rules that out. Rows must hold for all that "
                                "it accepts."
                            )

    def check_counts_violations_as_its_rows_do(self) -> None:
        for trial, constraint, labels, rows in self._answers():
            if bool(count := constraint.violations(labels)) != bool(len(rows)):
                raise AssertionError(
                    f"For {trial.told(labels)}, violations is {count} but broken gives {len(rows)}."
                )

    def check_says_the_same_twice(self) -> None:
        for trial in self._trials:
            graph = trial.problem.graph
            again = _pose(trial.inference, trial.problem.pairs, graph.scheme, graph.document)
            same = np.array_equal(replace(trial, problem=again).accepted, trial.accepted)
            require(same, "Asked again about one document, it accepts other labellings.")

    def check_ties_reverses_if_symmetric(self) -> None:
        for trial in self._trials if self.plugin.symmetric else ():
            for labels in trial.labellings[trial.accepted]:
                if (_mirrored(labels, trial.problem.graph) != labels).any():
                    raise AssertionError(
                        f"It sets symmetric = True, yet accepts {trial.told(labels)}."
                    )

    def check_holds_on_every_document(self) -> None:
        if self.data is None:
            return
        scheme, documents = self._dataset.scheme, self._documents
        self.plugin.review([blanked(document.pairs) for document in documents], scheme)
        for document in documents:
            alone = replace(self)
            try:
                alone._trials = self._trials_of(
                    [document, _among(document, 4)], scheme, FEW_LABELLINGS
                )
                alone.check_returns_only_broken_rows()
                alone.check_rows_spare_consistent_labellings()
                alone.check_counts_violations_as_its_rows_do()
            except (AssertionError, TempreError) as error:
                raise AssertionError(f"In the document {document.id}: {error}") from error

    @cached_property
    def _dataset(self) -> Dataset:
        return load_data(self.data or "")

    @cached_property
    def _documents(self) -> list[Document]:
        return [d for split in self._dataset.splits.values() for d in split if d.pairs]

    def _answers(self) -> Iterator[tuple[Trial, Constraint, Ints, LinearRows]]:
        for trial in self._trials:
            for constraint, own in trial.answers:
                for labels, rows in zip(trial.labellings, own, strict=True):
                    yield trial, constraint, labels, rows

    @cached_property
    def _trials(self) -> list[Trial]:
        trials: list[Trial] = []
        refusal = None
        for scheme, documents in self._material():
            try:
                self.plugin.review([blanked(document.pairs) for document in documents], scheme)
            except TempreError as error:
                refusal = error
                continue
            trials += self._trials_of(documents, scheme, LABELLINGS)
        require(trials, f"It refuses the documents ({refusal}) Give it data that it accepts.")
        return trials

    def _trials_of(self, documents: Sequence[Document], scheme: Scheme, count: int) -> list[Trial]:
        trials = []
        alone = self.plugin.symmetric or not scheme.reversible
        for sets in [[self.plugin]] if alone else [[self.plugin], [self.plugin, _Mirror()]]:
            inference = Inference(_Unused(), sets)
            for document in documents:
                problem = _pose(inference, document.pairs, scheme, document)
                labellings = self._labellings(problem)
                trials.append(Trial(inference, problem, labellings[:: LABELLINGS // count]))
        return trials

    def _material(self) -> list[tuple[Scheme, list[Document]]]:
        if self.data is None:
            return [(scheme, _shapes(stories(scheme)[0])) for scheme in (INTERVALS, START_POINTS)]
        real = self._documents[:3]
        # Random labels seldom satisfy anything on a whole document.
        return [(self._dataset.scheme, [_among(d, events) for d in real for events in (3, 4, 8)])]

    def _labellings(self, problem: DocumentProblem) -> Ints:
        """Each label throughout, then random ones, of which half lean towards one label."""
        random, allowed = np.random.default_rng(0), problem.structured.allowed
        width = allowed.shape[1]
        leaning = np.eye(width)[np.arange(LABELLINGS) % width, None]
        strength = np.concatenate([np.full(width, 2), np.arange(LABELLINGS - width) % 2 / 2])
        draws = random.random((LABELLINGS, *allowed.shape)) + leaning * strength[:, None, None]
        labellings: Ints = (draws * allowed).argmax(axis=2)
        if not problem.graph.symmetric:
            return labellings
        tied = np.array([_mirrored(labels, problem.graph) for labels in labellings])
        return np.concatenate([tied, labellings]) if self.plugin.symmetric else tied


def _pose(
    inference: Inference, pairs: Sequence[Pair], scheme: Scheme, document: Document | None
) -> DocumentProblem:
    return inference.problem_for(
        pairs, np.zeros((len(pairs), score_width(scheme))), scheme, document
    )


def _mirrored(labels: Ints, graph: PairGraph) -> Ints:
    mirrored, reverses = labels.copy(), graph.reverses()
    for kind in KINDS:
        own = graph.variables(kind)
        later = own[reverses[own] < own]
        mirrored[later] = graph.scheme.inverse_indices(kind)[labels[reverses[later]]]
    return mirrored


def _shapes(story: Document) -> list[Document]:
    """No pair, one pair, a triangle with a cause, a ring of four, every pair of six events, and
    an event with two dates."""
    cause = Pair("e1", "e2", kind=CAUSAL)
    shapes = [
        [],
        [Pair("e1", "e2")],
        [Pair("e1", "e2"), Pair("e2", "e3"), Pair("e1", "e3"), cause],
        [Pair("e1", "e2"), Pair("e2", "e3"), Pair("e3", "e4"), Pair("e4", "e1"), Pair("e2", "e1")],
        [Pair(source.id, target.id) for source, target in combinations(story.events, 2)],
    ]
    times = [Mention(day, 0, 0, {"type": "DATE", "value": day}) for day in ("2001", "2003-05-06")]
    dated = replace(story, times=times, pairs=[Pair("e1", time.id) for time in times])
    return [*map(story.with_pairs, shapes), dated]


def _among(document: Document, count: int) -> Document:
    """The pairs among the first `count` paired events."""
    ends = dict.fromkeys(end for pair in document.pairs for end in (pair.source, pair.target))
    kept = set(list(ends)[:count])
    return document.with_pairs(p for p in document.pairs if {p.source, p.target} <= kept)
