"""Which tellings become one row, and what that row says."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tempre
from sentence_reader import Sentences, chronology_of, write_folder
from tempre import Reading
from tempre.chronology.candidates import candidates
from tempre.chronology.grouping import MergePin
from tempre.chronology.lexicon import content_words, stem
from tempre.chronology.merging import merged
from tempre.chronology.partition import SAME, components, decoded, merging_problem
from tempre.chronology.rows import Location
from tempre.chronology.tellings import ReadDocument
from tempre.temporal.calendar.dates import Dates, EventDate


@pytest.fixture
def rows_of(tmp_path):
    def rows(*texts):
        return chronology_of(tmp_path, {f"{n}.txt": text for n, text in enumerate(texts)}).rows

    return rows


def told(name, text, day=None, basis="stated", retells=None, **event):
    """A document with an event a sentence, at its third word, without running any pipeline."""
    events, start = [], 0
    for number, sentence in enumerate(text.split(". ")):
        subject = start + len(" ".join(sentence.split()[:2]))
        word = subject + 1, subject + 1 + len(sentence.split()[2])
        spans = (start, subject), (word[0], start + len(sentence))
        again = retells if number else None
        events.append(Reading.Event(f"e{number}", *word, *spans, retells=again, **event))
        start += len(sentence) + 2
    document = tempre.Document(name, text, [tempre.Mention(e.id, e.start, e.end) for e in events])
    date = EventDate(day, day, basis=basis, value=day) if day else EventDate()
    prediction = tempre.Prediction(
        *(document, tempre.START_POINTS),
        reading=Reading(events),
        dates=Dates({event.id: date for event in events}),
    )
    return ReadDocument(name, prediction)


def test_other_words_for_one_happening_make_one_row_with_both_sources(rows_of):
    [row] = rows_of(
        "The plumber repaired the kitchen pipe on 4 March 2024.",
        "Kemp fixed the pipe on March 4, 2024.",
    )
    assert (row.when, row.earliest, row.latest) == ("4 March 2024", "2024-03-04", "2024-03-04")
    assert (row.who, row.what, row.basis) == ("The plumber", "repaired the kitchen pipe", "stated")
    assert [(s.doc, s.start, s.end, s.words) for s in row.sources] == [
        ("0.txt", 12, 20, "repaired"),
        ("1.txt", 5, 10, "fixed"),
    ]
    assert row.sources[1].quote == "Kemp fixed the pipe on March 4, 2024."


@pytest.mark.parametrize(
    "pair",
    [
        ("The tenant moved to a hotel", "Drywell installed two dehumidifiers"),
        ("Polarfix serviced the compressor", "Polarfix invoiced the customer"),
        ("The claimant filed a petition", "The landlord filed a defence"),
        ("Anna Berg resigned", "Tomas Lund resigned"),
    ],
)
def test_one_day_does_not_make_two_happenings_one(rows_of, pair):
    assert len(rows_of(*(f"{sentence} on 4 March 2024." for sentence in pair))) == 2


def test_an_undated_telling_takes_the_date_of_its_twin(rows_of):
    [row] = rows_of(
        "Okafor cancelled the boiler contract.",
        "Okafor cancelled the boiler contract on 2 May 2024.",
    )
    assert (row.earliest, row.basis, row.conflicts) == ("2024-05-02", "stated", ())
    assert [source.when for source in row.sources] == ["2 May 2024", ""]


def test_a_vague_date_gives_way_to_an_exact_one(rows_of):
    sentence = "Okafor cancelled the boiler contract {}."
    [row] = rows_of(sentence.format("in May 2024"), sentence.format("on 2 May 2024"))
    assert (row.when, row.latest, row.conflicts) == ("2 May 2024", "2024-05-02", ())


def test_dates_that_cannot_both_hold_are_a_conflict_that_no_majority_settles(rows_of):
    sentence = "The plumber replaced the kitchen pipe on {} March 2024. {}"
    [row] = rows_of(*map(sentence.format, (6, 4, 6, 6), "ABCD"))
    assert row.when == "4 March 2024 or 6 March 2024"
    assert (row.earliest, row.latest) == ("2024-03-04", "2024-03-06")
    [conflict] = row.conflicts
    sides = {v.says: sorted(row.sources[n].doc for n in v.sources) for v in conflict.versions}
    assert conflict.about == "date"
    assert sides == {"4 March 2024": ["1.txt"], "6 March 2024": ["0.txt", "2.txt", "3.txt"]}


def test_two_years_of_one_birth_are_a_conflict(rows_of):
    [row] = rows_of("Ada Quill was born in 1871.", "Ada Quill was born in 1874.")
    assert (row.when, row.conflicts[0].about) == ("1871 or 1874", "date")


def test_sources_that_disagree_on_whether_it_happened_are_a_conflict(rows_of):
    [row] = rows_of(
        "Harbour refunded the hotel bill on 18 April 2024.",
        "Harbour did not refund the hotel bill.",
    )
    [conflict] = row.conflicts
    assert conflict.about == "status"
    assert [row.sources[v.sources[0]].doc for v in conflict.versions] == ["0.txt", "1.txt"]


@pytest.mark.parametrize(
    "days",
    [
        ("11 March", "11 April"),
        ("4 March", "6 March", "8 March"),
        ("11 January", "12 February", "11 March", "10 April", "13 May"),
    ],
)
def test_a_kind_of_event_that_recurs_stays_several_rows(rows_of, days):
    rows = rows_of(*(f"The surveyor inspected the flat on {day} 2024." for day in days))
    assert [(row.when, row.conflicts) for row in rows] == [(f"{day} 2024", ()) for day in days]


def test_a_document_that_tells_two_shows_that_there_were_two(rows_of):
    sentence = "The surveyor inspected the flat on {} March 2024. "
    rows = rows_of(sentence.format(4) + sentence.format(6), sentence.format(6))
    assert [(row.when, len(row.sources)) for row in rows] == [
        ("4 March 2024", 1),
        ("6 March 2024", 2),
    ]


def test_a_missed_visit_and_a_later_one_are_no_conflict(rows_of):
    rows = rows_of(
        "The nurse did not visit Varga on 22 January 2024.",
        "The nurse visited Varga on 23 January 2024.",
    )
    assert [(row.status, row.conflicts) for row in rows] == [("not", ()), ("happened", ())]


def test_a_plan_joins_what_happened_on_its_day_and_no_other(rows_of):
    plan, done = (
        "Kemp will replace the pipe on 4 May 2024.",
        "Kemp replaced the pipe on {} May 2024.",
    )
    assert [(r.status, len(r.sources)) for r in rows_of(plan, done.format(4))] == [("happened", 2)]
    assert [row.status for row in rows_of(plan, done.format(6))] == ["plan", "happened"]


def test_a_guessed_date_is_no_side_in_a_conflict():
    text = "The plumber replaced the split kitchen pipe"
    documents = [told("a", text, "2024-03-04"), told("b", text, "2024-03-09", "inferred")]
    [row] = merged(documents, pins=[MergePin(Location("a", 12, 20), Location("b", 12, 20))]).rows
    assert (row.when, row.basis, row.conflicts) == ("4 March 2024", "stated", ())


def test_a_readers_retelling_is_doubted_if_it_has_a_subject_and_no_word_in_common():
    unlike = told("a", "The pipe burst. The tenant phoned the office", retells="e0")
    alike = told("a", "The pipe burst. That pipe ruptured", retells="e0")
    assert [len(merged([document]).rows) for document in (unlike, alike)] == [2, 1]


def test_undated_rows_stand_where_their_document_puts_them_or_last(rows_of):
    rows = rows_of(
        "Kemp drained the tank. Kemp welded the seam on 4 May 2024. Kemp painted the lid. "
        "Kemp invoiced the owner on 9 May 2024.",
        "Ada moved to Leith on 1 May 2024. Ada married Ben on 20 May 2024.",
        "The choir rehearsed an anthem.",
    )
    assert [(row.sources[0].words, row.placed) for row in rows] == [
        *(
            (word, True)
            for word in ("moved", "drained", "welded", "painted", "invoiced", "married")
        ),
        ("rehearsed", False),
    ]
    assert (rows[3].when, rows[3].basis) == ("", "between")


def test_rows_of_one_day_go_by_the_clock(rows_of):
    rows = rows_of(
        "The alarm sounded on 4 May 2024 at 21:40.",
        "The guard unlocked a gate on 4 May 2024 at 06:15.",
    )
    assert [row.clock for row in rows] == ["06:15", "21:40"]


def test_one_text_that_seems_to_contradict_itself_tells_of_two_happenings(rows_of):
    log = "The pump failed on 4 May 2024 at 06:15. The pump failed on 4 May 2024 at 21:40."
    assert [row.clock for row in rows_of(log)] == ["06:15", "21:40"]
    rows = rows_of("Kemp did not sign the lease. Kemp signed the lease.")
    assert [(row.status, row.conflicts) for row in rows] == [("not", ()), ("happened", ())]


def test_a_day_without_a_year_claims_none_but_stands_in_the_likeliest():
    text = "The tenant complained to the council"
    date = EventDate("2023-12-01", basis="between", when="t1", value="XXXX-05-09")
    prediction = replace(told("a", text).prediction, dates=Dates({"e0": date}))
    others = [told(day, f"The {day} dawned", day) for day in ("2024-05-08", "2024-05-10")]
    rows = merged([ReadDocument("a", prediction), *others]).rows
    assert [row.when for row in rows] == ["8 May 2024", "9 May", "10 May 2024"]
    assert (rows[1].earliest, rows[1].latest) == (None, None)


def test_an_event_that_is_only_another_ones_object_gets_no_row_unless_it_is_split_off():
    prediction = told("a", "The tenant reported a leak").prediction
    events = [*prediction.reading.events, Reading.Event("e1", 22, 26, what=(20, 26))]
    mentions = [*prediction.events, tempre.Mention("e1", 22, 26)]
    document = replace(prediction.document, events=mentions)
    read = ReadDocument("a", replace(prediction, document=document, reading=Reading(events)))
    assert [row.statement for row in merged([read]).rows] == ["The tenant reported a leak"]
    split = MergePin(Location("a", 11, 19), Location("a", 22, 26), same=False)
    assert len(merged([read], pins=[split]).rows) == 2


def mail(sender, day, body):
    return f"From: {sender}\nDate: {day} Mar 2024 09:00:00 +0000\nSubject: Pipe\n\n{body}\n"


def test_a_mail_that_five_replies_quote_is_one_source_by_its_sender(tmp_path):
    body = "Dear Ben,\n\nI replaced the corroded valve yesterday."
    quote = "On 4 Mar 2024 at 09:00, Ada Quill <ada@example.org> wrote:\n> " + "\n> ".join(
        body.split("\n")
    )
    files = {f"re{n}.eml": mail("Ben <b@example.org>", 5 + n, f"OK\n\n{quote}") for n in range(5)}
    files["z.eml"] = mail("Ada Quill <ada@example.org>", 4, body)
    [row] = chronology_of(tmp_path, files).rows
    [source] = row.sources
    assert (row.statement, row.earliest) == ("Ada Quill replaced the corroded valve", "2024-03-03")
    assert (source.doc, source.quote) == ("z.eml", "I replaced the corroded valve yesterday.")
    assert [copy.doc for copy in source.copies] == [f"re{n}.eml" for n in range(5)]


def test_the_same_words_on_two_days_are_two_happenings_and_a_file_saved_twice_is_one(tmp_path):
    files = {
        name: mail("Ada <ada@example.org>", day, "We flushed the filter today.")
        for name, day in {"a.eml": 4, "a copy.eml": 4, "b.eml": 5}.items()
    }
    rows = chronology_of(tmp_path, files).rows
    assert [(r.earliest, len(r.sources), len(r.sources[0].copies)) for r in rows] == [
        ("2024-03-04", 1, 1),
        ("2024-03-05", 1, 0),
    ]


def test_pins_merge_and_split_whatever_the_words_say():
    documents = [
        told("a", "The plumber replaced the pipe", "2024-03-04"),
        told("b", "The plumber replaced the pipe again", "2024-03-04"),
        told("c", "The drummer finished a solo", "2021-01-01"),
    ]
    a, b, c = (Location(name, 12, 20) for name in "abc")

    def groups(*pins):
        rows = merged(documents, pins=pins).rows
        return sorted("".join(sorted(source.doc for source in row.sources)) for row in rows)

    assert groups() == ["ab", "c"]
    assert groups(MergePin(a, b, same=False)) == ["a", "b", "c"]
    assert groups(MergePin(a, c), MergePin(b, c)) == ["abc"]
    assert groups(MergePin(a, c), MergePin(b, c, same=False)) == ["ac", "b"]
    with pytest.raises(tempre.TempreError, match="both merged and split"):
        groups(MergePin(a, b), MergePin(b, c), MergePin(a, c, same=False))
    with pytest.raises(tempre.TempreError, match="a has no event at 0 to 3"):
        groups(MergePin(Location("a", 0, 3), b))


def test_a_split_parts_a_retelling_from_its_first_telling():
    document = told("a", "The pipe burst. The pipe burst", retells="e0")
    first, second = (telling.source.location for telling in document.tellings)
    assert len(merged([document]).rows) == 1
    assert len(merged([document], pins=[MergePin(first, second, same=False)]).rows) == 2


def test_neither_the_order_of_files_nor_a_new_one_changes_a_row(tmp_path):
    files = {
        "a.txt": "Kemp welded the seam on 4 May 2024. Kemp painted the lid.",
        "b.txt": "Kemp welded the tank seam on 4 May 2024.",
    }
    before = chronology_of(tmp_path, files)
    assert tempre.chronology([tmp_path / "b.txt", tmp_path / "a.txt"], reader=Sentences()) == before
    write_folder(tmp_path, {"0.txt": "The choir rehearsed on 1 May 2020."})
    assert tempre.chronology(tmp_path, reader=Sentences()).rows[1:] == before.rows


def test_a_long_series_stays_apart_though_undated_tellings_resemble_all_of_it():
    text = "The surveyor inspected the flat"
    days = [str(np.datetime64("2020-01-01") + 7 * week) for week in range(70)]
    documents = [told(f"{day} {n}", f"{text} {'x' * n}", day) for day in days for n in (1, 2)]
    documents += [told(f"undated {n}", f"{text} {'y' * n}") for n in range(1, 6)]
    rows = [row for row in merged(documents).rows if row.when]
    assert [(row.earliest, row.latest) for row in rows] == [(day, day) for day in days]


def test_candidates_grow_with_the_tellings_and_not_with_their_square():
    def pairs(count):
        documents = [told(str(n), "The surveyor inspected the flat") for n in range(count)]
        return len(candidates([document.tellings[0] for document in documents]))

    assert 0 < pairs(400) < 11 * pairs(40)


def test_stems_and_content_words():
    assert {*map(stem, ("paid", "Pays", "paying"))} == {stem("pay")}
    assert stem("two") == stem("2")
    words = content_words("On 3 March 2024 at 21:40 she paid 1,200 euros for Flat 4")
    assert words == ["paid", "1,200", "euros", "Flat", "4"]


@st.composite
def graphs(draw):
    count = draw(st.integers(3, 5))
    every = [*combinations(range(count), 2)]
    pairs = draw(st.lists(st.sampled_from(every), min_size=2, unique=True))
    odds = draw(st.lists(st.integers(-5, 5), min_size=len(pairs), max_size=len(pairs)))
    pins = draw(st.dictionaries(st.integers(0, len(pairs) - 1), st.integers(0, 1), max_size=1))
    return count, np.array(pairs), np.array(odds, dtype=float), pins


@settings(max_examples=60)
@given(graphs())
def test_the_problem_has_the_optimum_of_all_partitions(graph):
    count, pairs, odds, pins = graph
    labellings = (np.equal(*np.array(g)[pairs].T) for g in product(range(count), repeat=count))
    best = max(odds[same].sum() for same in labellings if all(same[n] == pins[n] for n in pins))
    problem = merging_problem(count, pairs, odds, pins)
    assert tempre.load_plugin("decoder", "highs").decode(problem).objective == best
    labels = decoded(problem)
    groups = components(count, pairs[labels == SAME])
    assert (np.equal(*groups[pairs].T) == labels).all()
    assert all(labels[n] == pins[n] for n in pins)
