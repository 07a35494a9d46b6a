"""The reader tuned: its parts against plain definitions, and its training with a small encoder."""

import itertools
import logging
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

import tempre
from made_up_readings import TEXT, bakery, write_rows
from support import TINY_ENCODER
from tempre.text.readings import faults_in
from tempre_plugins.readers.tuned import shapes, spans, training
from tempre_plugins.readers.tuned.curriculum import lessons_of
from tempre_plugins.readers.tuned.encoder import Encoder
from tempre_plugins.readers.tuned.headers import within_messages
from tempre_plugins.readers.tuned.layouts import laid_out
from tempre_plugins.readers.tuned.lessons import Lesson
from tempre_plugins.readers.tuned.nodes import NO_CANDIDATE, Nodes
from tempre_plugins.readers.tuned.redating import redated, wrapped
from tempre_plugins.readers.tuned.structure import Order
from tempre_plugins.readers.tuned.words import Words
from tempre_plugins.scorers.pretrained import Pretrained

SMALL = {"reader.encoder": TINY_ENCODER, "reader.width": 32, "reader.rank": 2, "train.epochs": 2}
SMALL |= {"train.start_from": ""}


@pytest.fixture(scope="module")
def readings_file(tmp_path_factory):
    rows = [bakery(id=f"bakery-{number}", split="train") for number in range(4)]
    return write_rows(tmp_path_factory.mktemp("readings") / "mine.jsonl", *rows)


@pytest.fixture(scope="module")
def labelled(readings_file):
    return tempre.read_readings(readings_file)[0][:2]


def context_with(document, reading, **others):
    return tempre.Context(scheme=tempre.START_POINTS, readings={document.id: reading}, **others)


def weights_of(run, folder):
    run.save(folder)
    return (folder / "reader" / "weights.safetensors").read_bytes()


@pytest.mark.parametrize(("dtype", "least"), [(torch.float32, 0.9999), (torch.bfloat16, 0.99)])
def test_fresh_adapters_leave_the_encoder_as_transformers_runs_it(dtype, least):
    pretrained = Pretrained.find(TINY_ENCODER)
    ids = pretrained.tokenizer(TEXT)["input_ids"]
    expected = pretrained.model()(torch.tensor([ids])).last_hidden_state[0]
    found = Encoder(pretrained, 2, 1, 4, dtype).top(ids).float()
    assert torch.cosine_similarity(found, expected).min() > least


def test_the_spans_of_times_are_the_likeliest_valid_tags():
    words, random = Words.of(tempre.Document("six", "a b c d e f")), np.random.default_rng(0)
    valid = [
        tags
        for tags in itertools.product(range(3), repeat=6)
        if (shapes.OUTSIDE, shapes.LATER) not in itertools.pairwise((shapes.OUTSIDE, *tags))
    ]
    for logits in random.uniform(-2, 2, (100, 6, 3)):
        tags = np.full(6, shapes.OUTSIDE)
        for first, last in spans.time_spans(logits, words):
            tags[first : last + 1], tags[first] = shapes.LATER, shapes.FIRST
        assert tuple(tags) == max(valid, key=lambda tags: logits[range(6), tags].sum())


def test_two_words_for_one_happening_pool_their_chances():
    what = np.array([[3, 4], [3, 4], [9, 12], [11, 12]])
    chances = np.array([0.3, 0.4, 0.9, 0.8])
    pooled = spans.one_word_each(np.array([3, 4, 9, 12]), chances, what)
    assert pooled == pytest.approx([0, 0.7, 0.9, 0.8])


def test_in_a_long_text_candidates_stay_few_and_include_the_opening():
    words = Words.of(tempre.Document("long", "word " * 4000))
    events, times = (np.arange(first, 4000, 8).repeat(2).reshape(-1, 2) for first in (0, 3))
    nodes = Nodes.of(words, events, times)
    assert max(part.nodes.shape[1] for part in (nodes.when, nodes.origin, nodes.earlier)) < 100
    first_time, day_of_writing = 500, 1000
    for number, row in enumerate(nodes.when.nodes.tolist()):
        assert {first_time, first_time + number, day_of_writing} <= set(row)
    for number, row in enumerate(nodes.origin.nodes.tolist()):
        named = [node for node in row if node != NO_CANDIDATE]
        assert len(named) == len(set(named))
        assert {0, number} <= set(named)
        assert first_time + number not in named


def test_a_lessons_answers_are_its_reading(labelled):
    [lesson] = lessons_of([labelled[0]], context_with(*labelled))
    nodes = lesson.nodes(lesson.events)
    answers = lesson.answers(nodes)
    words = [TEXT[slice(*lesson.words.span(*span))] for span in nodes.spans]
    seized, closure, bought = map(words.index, ("seized", "closure", "bought"))

    column, sign = divmod(answers.when[seized].argmax(), len(shapes.SIGNS))
    assert (words[nodes.when.nodes[seized, column]], shapes.SIGNS[sign]) == ("4 March 2024", "~")
    assert [words[n] for n in nodes.earlier.nodes[closure][answers.same[closure, :-1]]] == [
        "closed"
    ]
    counted = words.index("three days after") - nodes.event_count
    origins = nodes.origin.nodes[counted][answers.origin[counted, :-1]]
    assert {words[node] for node in origins} == {"closed", "closure"}
    later = nodes.earlier.nodes[bought][answers.follows[bought, :, 0]]
    assert {"closed", "closure", "sold"} <= {words[node] for node in later}
    assert not answers.follows[bought, :, 1].any()


def test_lessons_have_the_times_of_the_jobs_tagger(labelled):
    document = replace(labelled[0], text=TEXT.replace("4 March 2024", "  04/03/2024"))
    for day_first, value in ((True, "2024-03-04"), (False, "2024-04-03")):
        tagger = tempre.load_plugin("tagger", "english-rules", day_first=day_first)
        [lesson] = lessons_of([document], context_with(document, labelled[1], tagger=tagger))
        assert value in [time.attributes["value"] for time in lesson.document.times]


@pytest.mark.parametrize("loss", ["margin", "ssvm", "soft-logic"])
def test_a_structured_loss_teaches_the_lessons_order(labelled, loss):
    [lesson] = lessons_of([labelled[0]], context_with(*labelled))
    nodes = lesson.nodes(lesson.events)
    answers = lesson.answers(nodes)
    torch.manual_seed(0)
    follows, told = (torch.randn(answers.told.shape[:2], requires_grad=True) for _ in range(2))
    scores = shapes.LinkScores(*[None] * len(answers))._replace(follows=follows, told=told)
    optimiser = torch.optim.Adam([follows, told], 0.5)
    for _ in range(15):
        optimiser.zero_grad()
        Order(scores, answers, nodes).loss(loss).backward()
        optimiser.step()
    after, before = (follows.detach().numpy()[answers.follows[..., side]] for side in (0, 1))
    assert len(after) > 3 < len(before)
    assert np.mean([*(after < 0), *(before > 0)]) > 0.9


def test_a_structured_loss_changes_the_weights_and_a_slip_in_its_name_is_met_first(
    readings_file, tmp_path
):
    def trained(loss):
        settings = SMALL | {"reader.loss": loss}
        return tempre.train(reader="tuned", data=readings_file, settings=settings)

    plain = weights_of(trained(None), tmp_path / "plain")
    assert weights_of(trained("margin"), tmp_path / "margin") != plain
    with pytest.raises(tempre.TempreError, match="margin"):
        trained("margn")


def test_a_new_run_keeps_no_vectors_of_a_users_text(readings_file):
    run = tempre.train(reader="tuned", data=readings_file, settings=SMALL)
    kept = set(tempre.cache_folder().rglob("*"))
    run("A private matter was settled in May.")
    assert set(tempre.cache_folder().rglob("*")) == kept


def test_a_corpus_of_pairs_teaches_the_order_that_follows_from_them():
    events = [tempre.Mention(name, 2 * n, 2 * n + 1) for n, name in enumerate("abcd")]
    pairs = [tempre.Pair(*pair) for pair in [("a", "b", "AFTER"), ("a", "c", "BEFORE")]]
    lesson = Lesson.of_pairs(tempre.Document("pairs", "a b c d", events, pairs))
    assert set(lesson.reading.order) == {("b", "a"), ("a", "c"), ("b", "c")}
    assert lesson.heads == {"follows"}


def test_only_the_main_corpus_teaches_which_pairs_are_vague():
    events = [tempre.Mention(name, 2 * n, 2 * n + 1) for n, name in enumerate("abc")]
    pairs = [tempre.Pair("a", "b", "BEFORE"), tempre.Pair("b", "c", "VAGUE")]
    main, other = (tempre.Document(name, "a b c", events, pairs) for name in ("main", "other"))
    context = tempre.Context(scheme=tempre.START_POINTS, train=[main], also=[other])
    first, second = lessons_of([main, other], context)
    assert (first.heads, second.heads) == ({"follows", "told"}, {"follows"})
    _, of_b, of_c = first.answers(first.nodes(first.events)).told.tolist()
    no, yes, unknown = [True, False], [False, True], [False, False]
    assert (of_b[0], of_c) == (yes, [no, unknown])


def test_made_layouts_keep_each_event_on_the_line_of_its_time(labelled):
    document, reading = labelled
    source = {event.id: TEXT[event.start : event.end] for event in reading.events}
    texts = set()
    for seed in range(150):
        made, labels = laid_out(document, reading, Random(seed))
        texts.add(made.text)
        assert not list(faults_in(labels, made.text))
        times = {time.id: time for time in labels.times}
        for event in labels.events:
            assert made.text[event.start : event.end].lower() == source[event.id]
            for time in (times[pointer.lstrip("~>")] for pointer in event.when):
                between = made.text[min(time.end, event.end) : max(time.start, event.start)]
                # Only a heading's date, or one below its entry, is on another line.
                assert "\n" not in between or time.start < event.start or "Date:" in between
                assert not any(
                    event.start > other.start > time.start and other.origin == time.origin
                    for other in times.values()
                    if other.id.startswith("written")
                )
    assert len(texts) > 140


def test_a_quoted_mails_words_count_from_its_header(labelled):
    document, reading = labelled
    from_writing = replace(reading.times[0], origin={"date": 1.0})
    reading = replace(reading, times=[from_writing, *reading.times[1:]])
    made = [laid_out(document, reading, Random(seed)) for seed in range(20)]
    quoted = [(text, labels) for text, labels in made if labels.order == reading.order]
    assert quoted
    for text, labels in quoted:
        times = {time.id: time for time in labels.times}
        [header] = times["t1"].origin
        assert times[header].value[:10] == document.date < text.date


def test_swapped_dates_swap_the_order(labelled):
    document, reading = labelled
    text = TEXT.replace("autumn 2019", "14 May 2019")
    times = [*reading.times[:3], replace(reading.times[3], value="2019-05-14")]
    made, labels = redated(replace(document, text=text), replace(reading, times=times), Random(0))
    assert "bakery on 14 May 2019" in made.text
    assert "bought in 4 March 2024" in made.text
    assert set(labels.order) == {("e1", "e7")}
    assert not list(faults_in(labels, made.text))


def test_words_in_a_reply_never_count_from_the_quoted_mails_header():
    text = "It ships tomorrow.\nOn 4 March 2024, Noor wrote:\n> It broke yesterday."
    quote, words = text.index("On"), ("tomorrow", "4 March 2024", "yesterday")
    parts = [
        tempre.Part("quote", quote, len(text), "2024-03-04"),
        tempre.Part("header", quote, text.index(">")),
    ]
    document = tempre.find_times(tempre.Document("mail", text, parts=parts), "2024-03-07")
    origins = [{"t1": 0.7, "date": 0.2}, {}, {"t1": 0.9}]
    times = [
        tempre.Reading.Time(f"t{n}", text.index(word), text.index(word) + len(word), origin)
        for n, (word, origin) in enumerate(zip(words, origins, strict=True))
    ]
    ships = tempre.Reading.Event("e1", 3, 8, when={">t1": 0.5, "t0": 0.5})
    reading = within_messages(tempre.Reading([ships], times), document)
    assert [time.origin for time in reading.times] == [
        {"date": pytest.approx(0.9)},
        {},
        {"t1": 0.9},
    ]
    assert reading.events[0].when == {">date": 0.5, "t0": 0.5}


def test_wrapping_changes_only_spaces():
    lines = wrapped(TEXT, Random(0))
    assert lines.replace("\n", " ") == TEXT
    assert 40 < max(map(len, lines.splitlines())) <= 100


@pytest.mark.parametrize("steps", [1, 3])
def test_training_resumes_to_the_same_weights(readings_file, tmp_path, monkeypatch, caplog, steps):
    settings = {**SMALL, "reader.adapter_epochs": 2, "train.checkpoint_seconds": 0}
    settings |= {"reader.layouts": 0, "reader.swaps": 0}
    whole = tempre.train(reader="tuned", data=readings_file, settings=settings)
    calls, loss = itertools.count(), training.lesson_loss

    def interrupted(*arguments):
        if next(calls) == 4 * steps:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(training, "lesson_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tempre.train(reader="tuned", data=readings_file, settings=settings)
    with caplog.at_level(logging.INFO):
        resumed = tempre.train(reader="tuned", data=readings_file, settings=settings)
    assert "Resuming after step 1." in caplog.text
    assert next(calls) == 4 * 4 + 1
    assert weights_of(resumed, tmp_path / "resumed") == weights_of(whole, tmp_path / "whole")


def test_a_corpus_of_pairs_alone_cannot_teach_a_new_reader():
    with pytest.raises(tempre.TempreError, match="learns from readings"):
        tempre.train(reader="tuned", data="sample", settings=SMALL)


def test_options_that_do_not_fit_the_weights_are_named(readings_file, tmp_path):
    tempre.train(reader="tuned", data=readings_file, settings=SMALL, out=tmp_path / "run")
    with pytest.raises(tempre.TempreError, match="do not fit its options"):
        tempre.load_run(tmp_path / "run")("It rained.", settings={"reader.rank": 3})
