"""Every conformance check catches a plugin with the fault that it is there for."""

import json
import pickle
import re
from dataclasses import replace
from datetime import date
from itertools import count

import numpy as np
import pytest
import torch
from pydantic import SecretStr

import tempre
from tempre import Status
from tempre.testing import conformance_checks

FAULTS = []
ticks = count()


def caught_by(kind, name, saying):
    def note(plugin):
        FAULTS.append(pytest.param(kind, name, saying, plugin, id=plugin.__name__))
        return plugin

    return note


def named(kind, plugin, **arguments):
    return {str(check): check for check in conformance_checks(kind, plugin, **arguments)}


class Exact(tempre.ExactDecoder):
    """Sound."""

    def solve(self, program, seconds):
        return tempre.load_plugin("decoder", "highs").solve(program, seconds)


class Heuristic(tempre.Decoder):
    """Sound."""

    def decode(self, problem):
        return tempre.decode_greedily(problem)


@caught_by("decoder", "starts", "No licence")
class Unlicensed(Exact):
    def check(self):
        raise tempre.TempreError("No licence.")


@caught_by("decoder", "describes_itself", "class needs a docstring")
class Undescribed(Exact):
    pass


@caught_by("decoder", "describes_itself", "option depth needs")
class UndescribedOption(Exact):
    """Faulty."""

    class Options(Exact.Options):
        depth: int = 1


@caught_by("decoder", "options_survive_json", "restore")
class LossyOption(Exact):
    class Options(Exact.Options):
        phrase: SecretStr = SecretStr("words")


@caught_by("decoder", "takes_the_best_without_constraints", "breaks a constraint")
class IgnoresMask(tempre.Decoder):
    def decode(self, problem):
        return problem.solution(problem.scores.argmax(axis=1), Status.OPTIMAL)


@caught_by("decoder", "takes_the_best_without_constraints", "missed the best")
class Minimises(tempre.Decoder):
    def decode(self, problem):
        worst = tempre.Problem(-problem.scores, allowed=problem.allowed).argmax()
        return problem.solution(worst, Status.FEASIBLE)


@caught_by("decoder", "takes_an_empty_problem", "consistent status")
@caught_by("decoder", "matches_brute_force_on_tables", "no consistent labels")
class GivesUp(tempre.Decoder):
    def decode(self, problem):
        return problem.solution(problem.argmax(), Status.UNKNOWN)


@caught_by("decoder", "matches_brute_force_on_tables", "brute force finds")
class Boasts(Heuristic):
    def decode(self, problem):
        solution = super().decode(problem)
        return replace(solution, status=Status.OPTIMAL) if solution.status.consistent else solution


@caught_by("decoder", "matches_brute_force_on_tables", "reports the objective")
class WrongObjective(Heuristic):
    def decode(self, problem):
        return replace(super().decode(problem), objective=0.0)


@caught_by("decoder", "matches_brute_force_on_tables", "brute force finds")
class SolvesWithoutCosts(Exact):
    def solve(self, program, seconds):
        return super().solve(replace(program, costs=program.costs * 0), seconds)


@caught_by("decoder", "matches_brute_force_on_tables", "unproven")
class NeverProves(Exact):
    def solve(self, program, seconds):
        status, x = super().solve(program, seconds)
        return Status.FEASIBLE if status.consistent else status, x


@caught_by("decoder", "matches_brute_force_on_linear_rows", "brute force|infeasible|breaks a row")
class RoundsWeights(Exact):
    def solve(self, program, seconds):
        return super().solve(replace(program, matrix=program.matrix.trunc()), seconds)


@caught_by("decoder", "matches_brute_force_on_lazy_rows", "breaks a constraint")
class SkipsUnknownConstraints(Exact):
    def decode(self, problem):
        known = [c for c in problem.constraints if isinstance(c, tempre.Table | tempre.LinearRows)]
        return super().decode(tempre.Problem(problem.scores, known, problem.allowed))


@caught_by("decoder", "is_honest_about_infeasible_problems", "breaks a constraint")
class HidesInfeasibility(Heuristic):
    def decode(self, problem):
        return replace(super().decode(problem), status=Status.FEASIBLE)


@caught_by("decoder", "is_honest_when_time_runs_out", "only feasible")
class OptimalAfterTimeOut(Exact):
    def solve(self, program, seconds):
        return Status.OPTIMAL, np.arange(len(program.costs)) == 0


@caught_by("decoder", "is_honest_when_time_runs_out", "there is a solution")
class InfeasibleAfterTimeOut(tempre.Decoder):
    def decode(self, problem):
        solution = tempre.decode_greedily(problem, self.options.time_limit)
        return solution if solution.status.consistent else replace(solution, status="infeasible")


@caught_by("decoder", "breaks_ties_the_same_way_twice", "and then")
class Fickle(Heuristic):
    def decode(self, problem):
        noise = np.random.default_rng(next(ticks)).random(problem.scores.shape) / 100
        return super().decode(tempre.Problem(problem.scores + noise, problem.constraints))


@caught_by("decoder", "leaves_the_problem_as_it_is", "changed the problem")
class Scribbles(Heuristic):
    def decode(self, problem):
        problem.scores -= problem.scores.max()
        return super().decode(problem)


class OneVague(tempre.Constraint):
    """At most one VAGUE. Subclasses spoil the row."""

    reported_bound = 1

    def __init__(self, graph):
        self.variables = graph.variables()
        self.vague = np.array(graph.scheme.labels()) == "VAGUE"

    def broken(self, labels):
        if self.vague[labels[self.variables]].sum() <= 1:
            return tempre.LinearRows.none()
        return tempre.LinearRows.at_most(self.variables, self.vague, self.reported_bound)


class Rationed(tempre.ConstraintSet):
    """Sound."""

    rule = OneVague

    def constraints(self, graph):
        yield self.rule(graph)


@caught_by("constraints", "states_constraints", "states nothing")
class Silent(Rationed):
    def constraints(self, graph):
        return []


@caught_by("constraints", "states_constraints", "Table has 4 labels")
class AssumesFourLabels(Rationed):
    def constraints(self, graph):
        yield tempre.Table(graph.triangles(), np.ones((4, 4, 4)))


@caught_by("constraints", "takes_scores_without_text", "NoneType")
class AssumesText(Rationed):
    def constraints(self, graph):
        return super().constraints(graph) if graph.document.text else []


@caught_by("constraints", "can_be_satisfied", "rejects every")
class Impossible(Rationed):
    def constraints(self, graph):
        yield tempre.LinearRows.at_most(graph.variables(), [1] * 6, -1)


@caught_by("constraints", "returns_only_broken_rows", "a row that holds")
class SlackRows(Rationed):
    class rule(OneVague):
        reported_bound = 2


@caught_by("constraints", "returns_only_broken_rows", "must return LinearRows")
class AnswersYesOrNo(Rationed):
    class rule(OneVague):
        def broken(self, labels):
            return len(super().broken(labels)) > 0


@caught_by("constraints", "rows_spare_consistent_labellings", "rules that out")
class CutsTooDeep(Rationed):
    class rule(OneVague):
        reported_bound = 0


@caught_by("constraints", "counts_violations_as_its_rows_do", "violations is 0")
class CountsNothing(Rationed):
    class rule(OneVague):
        def violations(self, labels):
            return 0


@caught_by("constraints", "says_the_same_twice", "Asked again")
class Forgetful(Rationed):
    def constraints(self, graph):
        return (
            super().constraints(graph) if np.random.default_rng(next(ticks)).random() < 0.5 else []
        )


@caught_by("constraints", "ties_reverses_if_symmetric", "yet accepts")
class ClaimsSymmetry(Rationed):
    symmetric = True


class Memoriser(tempre.Scorer):
    """Sound."""

    def fit(self, context):
        self.scheme = context.scheme
        self.seen = {self.cue(d, pair): pair.label for d in context.train for pair in d.pairs}

    def cue(self, document, pair):
        return f"{pair.kind} {document.event_text(pair.source)}"

    def score(self, documents, kind):
        known = [self.seen.get(self.cue(d, pair)) for d in documents for pair in d.pairs]
        return np.array([[label == one for label in self.scheme.labels(kind)] for one in known])

    def save(self, folder):
        (folder / "seen.json").write_text(json.dumps(self.seen))

    def load(self, folder, context):
        self.scheme, self.seen = context.scheme, json.loads((folder / "seen.json").read_text())


@caught_by("scorer", "scores_have_the_right_shape", "returned shape")
class AssumesSixLabels(Memoriser):
    def fit(self, context):
        super().fit(replace(context, scheme=tempre.INTERVALS))


@caught_by("scorer", "scores_have_the_right_shape", "NaN")
class NotANumber(Memoriser):
    def score(self, documents, kind):
        return np.where(super().score(documents, kind), 1, np.nan)


@caught_by("scorer", "same_seed_gives_same_scores", "one seed")
class Unseeded(Memoriser):
    def fit(self, context):
        super().fit(context)
        self.bias = next(ticks)

    def score(self, documents, kind):
        return super().score(documents, kind) + self.bias


@caught_by("scorer", "learns_a_tiny_corpus", "training pairs")
class SwapsColumns(Memoriser):
    def score(self, documents, kind):
        return super().score(documents, kind)[:, ::-1]


@caught_by("scorer", "learns_a_tiny_corpus", "training pairs")
class ReadsGold(Memoriser):
    def cue(self, document, pair):
        return pair.label


@caught_by("scorer", "scores_depend_on_the_document_alone", "row order")
class ReordersDocuments(Memoriser):
    def score(self, documents, kind):
        return super().score(documents[::-1], kind)


@caught_by("scorer", "scores_depend_on_the_document_alone", "Scoring twice")
class KeepsDropout(Memoriser):
    def score(self, documents, kind):
        return super().score(documents, kind) + next(ticks) / 1e3


@caught_by("scorer", "scores_the_same_after_loading", "other scores")
class LoadsNothing(Memoriser):
    def load(self, folder, context):
        self.fit(context)


@caught_by("scorer", "saves_no_pickles", "model.bin is a pickle")
class Pickles(Memoriser):
    def save(self, folder):
        (folder / "model.bin").write_bytes(pickle.dumps(self.seen))


@caught_by("scorer", "saves_no_pickles", "model.pt is a pickle")
class SavesWithTorch(Memoriser):
    def save(self, folder):
        torch.save(self.seen, folder / "model.pt")


class Notes(tempre.Corpus):
    """Sound."""

    scheme = tempre.START_POINTS
    text, spans, label, times = "Rain fell and rivers rose.", [(5, 9), (21, 25)], "BEFORE", ()

    def document(self, name):
        events = [tempre.Mention(f"e{n}", *span) for n, span in enumerate(self.spans)]
        pairs = [tempre.Pair("e0", "e1", self.label)]
        return tempre.Document(name, self.text, events, pairs, self.times)

    def load(self):
        return {"train": [self.document("first")]}


@caught_by("corpus", "has_labelled_pairs", "no pairs")
class Empty(Notes):
    def load(self):
        return {"train": []}


@caught_by("corpus", "has_labelled_pairs", "has the label 'INCLUDES'")
class ForeignLabel(Notes):
    label = "INCLUDES"


@caught_by("corpus", "spans_fit_words", "'fel' in first")
class InclusiveEnds(Notes):
    spans = [(5, 8), (21, 24)]


@caught_by("corpus", "spans_fit_words", "outside the text")
class StrayTime(Notes):
    times = [tempre.Mention("t1", 30, 36)]


@caught_by("corpus", "scheme_is_coherent", "not that of")
class WrongInverse(Notes):
    scheme = replace(tempre.START_POINTS, inverses={"BEFORE": "SIMULTANEOUS"})


@caught_by("corpus", "scheme_is_coherent", "No two intervals")
class ImpossibleLabel(Notes):
    scheme = tempre.Scheme("odd", {"BEFORE": "source.end < source.start"})


@caught_by("corpus", "splits_share_no_document", "first, second")
class Leaks(Notes):
    def load(self):
        return {"train": [self.document("first")], "test": [self.document("second")]}


@caught_by("corpus", "loads_the_same_twice", "second load")
class Shuffles(Notes):
    def load(self):
        return {"train": [self.document(str(next(ticks)))]}


class KnownWords(tempre.EventDetector):
    """Sound."""

    def fit(self, context, scorer):
        self.words = sorted({d.text[e.start : e.end] for d in context.train for e in d.events})

    def detect(self, documents, scorer):
        return [
            [(t.start, t.end, True) for t in d.tokens if t.text in self.words] for d in documents
        ]

    def save(self, folder):
        (folder / "words.json").write_text(json.dumps(self.words))

    def load(self, folder, context):
        self.words = json.loads((folder / "words.json").read_text())


@caught_by("detector", "takes_any_text", "within its text")
class PastTheEnd(KnownWords):
    def detect(self, documents, scorer):
        return [[(0, 4, True)] for _ in documents]


@caught_by("detector", "finds_the_events_it_learnt", "finds 0%")
class Blind(KnownWords):
    def fit(self, context, scorer):
        self.words = []


@caught_by("detector", "finds_the_same_again", "second fit")
class Moody(KnownWords):
    def fit(self, context, scorer):
        super().fit(context, scorer)
        self.words = self.words[next(ticks) % 2 :]


@caught_by("detector", "finds_the_same_after_loading", "loaded detector")
class ForgetsItsWords(KnownWords):
    def load(self, folder, context):
        self.words = []


class Years(tempre.TimeTagger):
    """Sound."""

    def tag(self, document):
        return [
            (*found.span(), "DATE", self.value(found[0]))
            for found in re.finditer("19\\d\\d", document.text)
        ]

    def value(self, words):
        return words


@caught_by("tagger", "gives_valid_times_for_any_text", "cannot be read")
class Wordy(Years):
    def value(self, words):
        return f"the year {words}"


@caught_by("tagger", "tags_the_same_again", "earlier text")
class Drifting(Years):
    def value(self, words):
        return str(1000 + next(ticks))


@caught_by("tagger", "never_reads_the_clock", "Without a date")
class ClockWatcher(Years):
    def value(self, words):
        return date.today().isoformat()


@caught_by("tagger", "gives_valid_meanings_for_any_words", "no signed duration")
class Unsigned(Years):
    def meanings(self, document, spans):
        return [self.Meaning(lambda reference: reference, offset="P2W") for _ in spans]


@caught_by("tagger", "gives_valid_meanings_for_any_words", "in context, it gives no")
class LostInContext(Years):
    class Meaning(tempre.TimeTagger.Meaning):
        def in_context(self, events, origin):
            return None

    def meanings(self, document, spans):
        return [self.Meaning(lambda reference: reference) for _ in spans]


class Surprise(tempre.Loss):
    """Sound."""

    def loss(self, scores, gold, task):
        return -scores[range(len(gold)), gold].mean()


@caught_by("loss", "prefers_scores_that_favour_gold", "Right scores cost")
class Contrary(Surprise):
    def loss(self, scores, gold, task):
        return -super().loss(scores, gold, task)


@caught_by("loss", "a_small_step_lowers_it", "cannot trace")
class Detached(Surprise):
    def loss(self, scores, gold, task):
        return super().loss(scores.detach(), gold, task)


@caught_by("loss", "repeats_itself", "something else")
class Restless(Surprise):
    def loss(self, scores, gold, task):
        return super().loss(scores, gold, task) + next(ticks)


@caught_by("loss", "takes_any_document", "returned inf")
class Unguarded(Surprise):
    def loss(self, scores, gold, task):
        return super().loss(scores.log(), gold, task)


class Learner(tempre.Reader):
    """Sound."""

    needs_training = True

    def fit(self, context):
        self.words = sorted({d.event_text(e.id) for d in context.train for e in d.events})

    def read(self, documents):
        return [tempre.Reading(self.events(d), self.times(d)) for d in documents]

    def events(self, document):
        found = (m for m in re.finditer(r"\w+", document.text) if m[0] in self.words)
        given = document.events or [tempre.Mention(f"e{m.start()}", *m.span()) for m in found]
        return [tempre.Reading.Event(event.id, event.start, event.end) for event in given]

    def times(self, document):
        return []

    def save(self, folder):
        (folder / "words.json").write_text(json.dumps(self.words))

    def load(self, folder, context):
        self.words = json.loads((folder / "words.json").read_text())


@caught_by("reader", "reads_any_text", "no word of the text")
class AssumesWords(Learner):
    def events(self, document):
        return [tempre.Reading.Event("e1", 0, 3)]


@caught_by("reader", "reads_any_text", "The offset of t1")
class WordyOffsets(Learner):
    def times(self, document):
        return [tempre.Reading.Time("t1", 0, 4, offset="a day")] * (document.text == "1999")


@caught_by("reader", "keeps_to_given_events", "did not keep to")
class KnowsBetter(Learner):
    def events(self, document):
        return super().events(replace(document, events=()))


@caught_by("reader", "never_asks_for_today", "without a year")
class AssumesToday(Learner):
    def times(self, document):
        return [tempre.Reading.Time("t1", 0, 3, value=date.today().isoformat())]


@caught_by("reader", "reads_the_same_again", "second fit")
class Wavers(Learner):
    def events(self, document):
        return [replace(e, probability=1 / (1 + self.doubt)) for e in super().events(document)]

    def fit(self, context):
        super().fit(context)
        self.doubt = next(ticks) % 2


@caught_by("reader", "learns_tiny_readings", "in common")
class ListsEveryWord(Learner):
    def fit(self, context):
        self.words = sorted({token.text for d in context.train for token in d.tokens})


@caught_by("reader", "reads_the_same_after_loading", "loaded reader")
class StartsAfresh(Learner):
    def load(self, folder, context):
        self.words = []


SOUND = {
    "reader": Learner,
    "loss": Surprise,
    "tagger": Years,
    "decoder": Heuristic,
    "constraints": Rationed,
    "scorer": Memoriser,
    "corpus": Notes,
    "detector": KnownWords,
}


@pytest.mark.parametrize(("kind", "name", "saying", "plugin"), FAULTS)
def test_catches(kind, name, saying, plugin):
    with pytest.raises((AssertionError, AttributeError, tempre.TempreError), match=saying):
        named(kind, plugin())[name]()


@pytest.mark.parametrize("kind", SOUND)
def test_the_faulty_plugins_parents_pass(kind):
    notes = [check() for check in conformance_checks(kind, SOUND[kind]())]
    assert any(notes) == (kind == "decoder")


def test_every_check_has_a_faulty_plugin():
    every = {name for kind, plugin in SOUND.items() for name in named(kind, plugin())}
    assert every - {"holds_on_every_document"} == {fault.values[1] for fault in FAULTS}


def test_a_set_for_another_scheme_is_checked_on_its_own_data():
    class Steps(Notes):
        scheme, label = tempre.Scheme("steps", {"EARLY": "source.end < target.end"}), "EARLY"

    class OnlySteps(Rationed):
        def review(self, documents, scheme):
            if scheme.name != "steps":
                raise tempre.TempreError("It needs steps.")

    with pytest.raises(AssertionError, match="It needs steps"):
        named("constraints", OnlySteps())["states_constraints"]()
    checks = named("constraints", OnlySteps(), data=Steps())
    assert "no labelling broke it" in checks["returns_only_broken_rows"]()


def test_a_plugin_of_another_kind_does_not_start():
    with pytest.raises(AssertionError, match=r"instance of tempre\.Scorer"):
        named("scorer", Heuristic())["starts"]()


def test_a_constraint_set_is_checked_on_every_document_of_the_data():
    last = tempre.load_data("sample").splits["test"][-1].id

    class FaultyOnce(tempre.ConstraintSet):
        """Names a variable that does not exist, in one document."""

        def constraints(self, graph):
            wrong = graph.document and graph.document.id == last
            yield tempre.LinearRows.at_most([10**6 if wrong else 0], [1.0], 1)

    with pytest.raises(AssertionError, match=last):
        for check in conformance_checks("constraints", FaultyOnce(), data="sample"):
            check()
