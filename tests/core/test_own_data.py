"""Loading, checking and converting a user's files."""

import json
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tempre
from tempre import Dataset, Document, Mention, Pair, TempreError
from tempre.data.formats.json_lines import parse_document

CONVERTED = Path(__file__).parent / "converted"
TEXT = "Café 🌧 rain fell,\r\nrose and left."
SPANS = {1: (12, 16), 2: (19, 23), 3: (28, 32)}


def row(*relations, **others):
    relations = relations or [(1, 2, "BEFORE")]
    return {
        "text": TEXT,
        "events": [{"id": name, "start": a, "end": b} for name, (a, b) in SPANS.items()],
        "relations": [{"source": s, "target": t, "label": label} for s, t, label in relations],
        **others,
    }


def saved(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


def distinct(count, **others):
    tails = (" ".join(f"w{n}x{k}" for k in range(30)) for n in range(count))
    return [row(id=n, text=f"{TEXT} {tail}", **others) for n, tail in enumerate(tails)]


def ids(dataset):
    return {split: [d.id for d in documents] for split, documents in dataset.splits.items()}


def test_an_object_becomes_a_document():
    given = row((1, 2.0, "is included"), (1, 2, "caused_by"), (2, 3, None), (3, "t1", "after"))
    given["events"][0] |= {"text": "fell", "tense": "PAST", "main": True, "note": None}
    given["relations"][0]["probability"] = 0.5
    document = parse_document({**given, "times": [{"value": "2031"}]}, "d")
    assert [document.event_text(name) for name in "123"] == ["fell", "rose", "left"]
    assert document.event("1").attributes == {"tense": "PAST", "main": "true"}
    assert document.pairs == (
        Pair("1", "2", "IS_INCLUDED"),
        Pair("1", "2", "CAUSED_BY", "causal"),
        Pair("2", "3"),
    )
    assert (document.id, document.links) == ("d", (Pair("3", "t1", "AFTER"),))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"Text": "a"}, r"text is missing \(found: Text\)"),
        (row(text=7), "text cannot be 7"),
        (row(text=TEXT + "\ud83c"), "half of a character at offset 33"),
        (row(events={}), "events cannot be"),
        (row(events=["fell"]), r"events\[0\] cannot be 'fell'.*an object"),
        (row(events=[{"start": 1}]), r"events\[0\].end is missing"),
        (row(events=[{"start": True, "end": 3}]), r"events\[0\].start cannot be"),
        (row(events=[{"start": -4, "end": 3}]), r"events\[0\].start cannot be -4"),
        (row(events=[{"start": 13, "end": 17, "text": "fell"}]), "'ell,' and not 'fell'.*emoji"),
        (row(events=[{"start": 30, "end": 99}]), "in a text of 33 characters"),
        (row(events=[{"start": 4, "end": 5}]), "no word"),
        (row(times=[{"id": 1}]), "have the id 1"),
        (row(sentence_starts=[99]), "starts at 99"),
        (row((1, 9, "BEFORE")), "names 9"),
        (row((1, 2, "BEFORE"), (1, 2, "AFTER")), "different labels"),
        (row((1, 2, "BEFOR")), "'BEFOR'. Give it one of BEFORE"),
        (row((1, 2, None)), "no label"),
        (row(split="tset"), "Did you mean 'test'"),
        (row(scheme={"name": "x"}), "scheme cannot be"),
        (row(format=2), "Upgrade tempre"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, given, message):
    with pytest.raises(TempreError, match=rf"a\.jsonl, line 2.*{message}"):
        tempre.load_data(saved(tmp_path / "a.jsonl", row(), given))


def test_offsets_that_look_shifted_are_reported_unless_confirmed(caplog):
    parse_document(row(), "d")
    parse_document({"text": "it's", "events": [{"start": 0, "end": 1, "text": "i"}]}, "d")
    assert not caplog.text
    parse_document(row(text=TEXT.replace("\r", "")), "d")
    assert "inside a word or on a space: 2, 3" in caplog.text


def test_a_bom_crlf_and_blank_lines_change_nothing(tmp_path):
    path = saved(tmp_path / "a.jsonl", *({**each, "id": None} for each in distinct(5)))
    clean = tempre.load_data(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n \r\n"))
    assert tempre.load_data(path).digest == clean.digest


def test_an_empty_file_is_an_empty_corpus(tmp_path):
    assert tempre.load_data(saved(tmp_path / "a.jsonl")).stats()["train"]["documents"] == 0


def test_whatever_is_left_out_is_reported(tmp_path, caplog):
    faulty = row(
        (1, 1, "BEFORE"), (1, 9, "AFTER"), (1, 2, "AFTER"), (1, 2, "NONE"), (2, 3, "AFTER")
    )
    saved(tmp_path / "a.jsonl", {**faulty, "author": "x"}, {})
    (tmp_path / "notes.txt").touch()
    [document] = tempre.load_data(tmp_path, skip_faults=True).splits["train"]
    assert document.pairs == (Pair("2", "3", "AFTER"),)
    for notice in (
        "(4: unreadable, self link, broken reference, conflicting",
        "author",
        "notes.txt",
    ):
        assert notice in caplog.text


@pytest.mark.parametrize(
    ("label", "stated", "options", "scheme"),
    [
        ("equal", None, {}, "start-points"),
        ("NONE", None, {}, "start-points"),
        ("includes", None, {}, "intervals"),
        ("ends", None, {}, "timeml"),
        ("before", "intervals", {}, "intervals"),
        ("before", "timeml", {"scheme": "tbdense"}, "intervals"),
    ],
)
def test_the_scheme_is_chosen_by_option_then_file_then_labels(
    tmp_path, label, stated, options, scheme
):
    path = saved(tmp_path / "a.jsonl", row((1, 2, label), scheme=stated))
    assert tempre.load_data(path, **options).scheme.name == scheme


def test_seeded_splits_ignore_the_order_and_keep_near_duplicates_together(tmp_path):
    rows = distinct(20)
    rows += [{**each, "id": f"copy{each['id']}", "text": each["text"] + " End."} for each in rows]
    path = saved(tmp_path / "a.jsonl", *rows, row(id="bare", relations=[]))
    splits = ids(tempre.load_data(path))
    assert [len(members) for members in splits.values()] == [33, 4, 4]
    assert "bare" in splits["train"]
    assert all(f"copy{name}" in own for own in splits.values() for name in own if name.isdigit())
    assert ids(tempre.load_data(path, seed=1))["test"] != splits["test"]
    assert ids(tempre.load_data(saved(path, *rows[::-1])))["test"] == splits["test"][::-1]
    assert list(tempre.load_data(path, test=1).splits) == ["test"]


def test_given_splits_stay_and_a_missing_one_is_drawn_only_on_request(tmp_path):
    *train, last = distinct(5)
    saved(tmp_path / "Train.jsonl", *train)
    saved(tmp_path / "validation" / "part.jsonl", last)
    assert ids(tempre.load_data(tmp_path)) == {"train": [*"0123"], "dev": ["4"]}
    assert [*map(len, tempre.load_data(tmp_path, test=0.25).splits.values())] == [3, 1, 1]
    with pytest.raises(TempreError, match="its own dev split"):
        tempre.load_data(tmp_path, dev=0.2)


@pytest.mark.parametrize(
    ("name", "rows", "options", "message"),
    [
        ("a.jsonl", [row(split="test"), row()], {}, "line 2: The document is in no split"),
        ("test.jsonl", [row(split="train")], {}, "train document is among the test files"),
        ("a.jsonl", [row(id=1), row(id="1")], {}, "line 2.*line 1 has the id 1 too"),
        ("a.jsonl", [row(scheme="timeml"), row(scheme="intervals")], {}, "schemes differ"),
        ("a.jsonl", [row()], {"dev": 0.5, "test": 0.5}, "nothing to train on"),
        ("a.csv", [], {}, "holds no .tml.*a.csv"),
    ],
)
def test_an_unclear_corpus_is_refused(tmp_path, name, rows, options, message):
    saved(tmp_path / name, *rows)
    with pytest.raises(TempreError, match=message):
        tempre.load_data(tmp_path, **options)


def test_check_lists_every_fault(tmp_path):
    path = saved(
        tmp_path / "a.jsonl",
        row((1, 9, "BEFORE"), (2, 2, "BEFORE"), (1, 2, "BEFORE"), (1, 2, "AFTER"), (1, 3, "SOON")),
        {"id": "no text"},
        row((1, 2, "BEFORE"), (2, 1, "VAGUE"), (1, 2, "CAUSES"), (2, 1, "CAUSES")),
        row((1, 2, "IDENTITY"), (1, 2, "SIMULTANEOUS"), (1, 3, "BEFORE"), (3, 1, "AFTER")),
        row((1, 2, "BEFORE"), (2, 3, "BEFORE"), (1, 3, "AFTER")),
    )
    faults = tempre.check_data(path)
    assert [(fault.document, fault.kind) for fault in faults] == [
        (None, "unreadable"),
        ("a-1", "bad label"),
        ("a-1", "broken reference"),
        ("a-1", "self link"),
        ("a-1", "conflicting repeat"),
        ("a-3", "conflicting repeat"),
        ("a-3", "conflicting repeat"),
        ("a-5", "contradiction"),
    ]
    assert faults[-1].place == f"{path}, line 5"
    assert faults[-1].chain == (
        '1 "fell" BEFORE 2 "rose"',
        '2 "rose" BEFORE 3 "left"',
        '1 "fell" AFTER 3 "left"',
    )


def test_contradictions_through_times_are_sought_on_request(tmp_path):
    links = (1, 2, "AFTER"), (1, "t1", "IS_INCLUDED"), ("t1", 2, "BEFORE")
    path = saved(tmp_path / "a.jsonl", row(*links, times=[{"value": "2031"}], scheme="intervals"))
    assert tempre.check_data(path) == []
    [fault] = tempre.check_data(path, with_times=True)
    assert 't1 "2031" BEFORE 2 "rose"' in fault.chain


def in_memory(count, pairs):
    events = [Mention(str(n), n, n + 1) for n in range(count)]
    return Dataset(
        "own", tempre.START_POINTS, {"train": [Document("d", "x" * count, events, pairs)]}
    )


@given(st.lists(st.sampled_from(tempre.START_POINTS.labels()), min_size=6, max_size=6))
def test_check_agrees_with_trying_every_timeline(labels):
    def possible(links):
        signs = {"BEFORE": {-1}, "SIMULTANEOUS": {0}, "AFTER": {1}, "VAGUE": {-1, 0, 1}}
        return any(
            all(
                max(-1, min(1, at[int(x.source)] - at[int(x.target)])) in signs[x.label]
                for x in links
            )
            for at in product(range(4), repeat=4)
        )

    pairs = [
        Pair(*ends, label) for ends, label in zip(combinations("0123", 2), labels, strict=True)
    ]
    faults = tempre.check_data(in_memory(4, pairs))
    assert possible(pairs) == (not faults)
    assert not any(possible(fault.links) for fault in faults)


def test_check_says_when_a_document_is_too_large_for_it():
    pairs = [Pair(str(n), str(n + 1), "BEFORE") for n in range(2000)]
    assert [fault.kind for fault in tempre.check_data(in_memory(2001, pairs))] == ["too large"]


@pytest.mark.parametrize(("name", "count"), [("tcr", 23), ("tbdense", 0)])
def test_contradictory_documents_of_public_corpora(corpora, name, count):
    faults = tempre.check_data(name)
    assert {fault.kind for fault in faults} <= {"contradiction"}
    assert len({fault.document for fault in faults}) == count


def test_timebank_opens_as_a_path(corpora):
    faults = tempre.check_data(corpora / "timebank-1.2")
    assert sum(fault.kind == "self link" for fault in faults) == 25
    assert len({fault.document for fault in faults if fault.kind == "contradiction"}) == 6


def awkward_corpus():
    """What the files in `converted` hold. They must open in every release: never rewrite them."""
    meanings = {"unsure": "", "earlier": "source.end < target.start"}
    scheme = tempre.Scheme("two", meanings, {"unsure": "unsure"}, "vague-as-none")
    events = (
        Mention("e1", 7, 16, {"class": "STATE", "eiid": "ei4", "text": "x", "two words": "<\n>"}),
        Mention("b", 12, 23, {"eiid": "ei1"}),
        Mention("e3", 28, 32, {"eiid": "ei3", "tense": "PAST"}),
        Mention("ei9", 28, 32, {"eiid": "ei9"}),
    )
    pairs = (
        Pair("b", "e1", "earlier"),
        Pair("b", "e1", "CAUSED_BY", "causal"),
        Pair("e3", "ei9", "unsure"),
        Pair("e3", "e1", "CAUSES", "causal"),
    )
    times = Mention("t0", 0, 0, {"functionInDocument": "CREATION_TIME"}), Mention("t1", 0, 4)
    links = Pair("e1", "t0", "IS_INCLUDED"), Pair("b", "e1", "IBEFORE")
    whole = Document("../a: b", TEXT + " <b>&amp;", events, pairs, times, links, (19,))
    splits = {"train": [Document("z", ""), whole], "test": [Document("Z", "Z"), Document("z", "z")]}
    return Dataset("own", scheme, splits, "Model-labelled.")


def assert_same(loaded, original):
    assert loaded.scheme == original.scheme
    assert loaded.scheme.labels() == original.scheme.labels()
    assert (loaded.splits, loaded.notice) == (original.splits, original.notice)


@pytest.mark.parametrize("name", ["format-1.jsonl", "format-1"])
def test_corpora_converted_by_earlier_releases_open(name):
    assert_same(tempre.load_data(CONVERTED / name), awkward_corpus())


def test_conversion_keeps_everything_both_ways(tmp_path):
    source = original = awkward_corpus()
    for name in ("a.jsonl", "b", "c.jsonl"):
        tempre.save_data(source, source := tmp_path / name)
        assert_same(tempre.load_data(source), original)
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "c.jsonl").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "b", "c.jsonl"]


def test_a_built_in_scheme_is_kept_where_the_labels_would_choose_another(tmp_path):
    original = replace(in_memory(2, (Pair("0", "1", "BEFORE"),)), scheme=tempre.INTERVALS)
    for name in ("a.jsonl", "b"):
        tempre.save_data(original, tmp_path / name)
        assert tempre.load_data(tmp_path / name).scheme == tempre.INTERVALS


def test_conversion_fixes_seeded_splits_only_on_request(tmp_path):
    path = saved(tmp_path / "a.jsonl", *distinct(10))
    tempre.save_data(path, tmp_path / "flat")
    assert len([*(tmp_path / "flat").glob("*.tml")]) == 10
    assert ids(tempre.load_data(tmp_path / "flat")) == ids(tempre.load_data(path))
    tempre.save_data(path, tmp_path / "split", seed=3)
    assert ids(tempre.load_data(tmp_path / "split")) == ids(tempre.load_data(path, seed=3))


@pytest.mark.parametrize(
    ("out", "overwrite", "message"),
    [
        ("b.jsonl", False, "pass --overwrite"),
        ("mine", False, "pass --overwrite"),
        ("mine", True, "would delete .*notes.txt"),
        ("a.jsonl", True, "replace the source"),
        (".", True, "replace the source"),
        ("b.jsonl/c", True, "Cannot write"),
        ("c.csv", True, "ends in .jsonl"),
    ],
)
def test_conversion_destroys_nothing(tmp_path, out, overwrite, message):
    for name in ("a.jsonl", "b.jsonl", "mine/notes.txt"):
        saved(tmp_path / name, row())

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = contents()
    with pytest.raises(TempreError, match=message):
        tempre.save_data(tmp_path / "a.jsonl", tmp_path / out, overwrite=overwrite)
    assert contents() == before
