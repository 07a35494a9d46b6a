import hashlib
import importlib.util
import json
import random
from dataclasses import replace
from datetime import date, timedelta

import pytest

import tempre
from made_up_readings import TEXT, bakery, span, write_rows
from tempre.data.formats.readings import reading_row
from tempre.scoring.reader import checked_readings
from tempre.scoring.reading_measures import ListedRow, reading_counts, reading_measures
from tempre_plugins.corpora import readings as corpus_module


@pytest.fixture
def read(tmp_path):
    return lambda row: tempre.read_readings(write_rows(tmp_path / "r.jsonl", row))[0]


@pytest.fixture(scope="module")
def oracle(corpora):
    spec = importlib.util.spec_from_file_location("oracle", corpora / "readings" / "reading.py")
    module = importlib.util.module_from_spec(spec)
    exec(spec.loader.source_to_code(spec.loader.get_data(spec.origin), spec.origin), vars(module))
    return module


@pytest.fixture(scope="module")
def dev(corpora, oracle):
    path = corpora / "readings" / "dev.jsonl"
    return list(zip(oracle.rows(path), tempre.read_readings(path), strict=True))


def test_a_row_gives_pointers_and_the_closed_order(read):
    document, reading, genre = read(bakery())
    assert (genre, document.date) == ("news", "2025-06-02")
    assert reading.events[1].when == {"~t1": 1.0} and reading.times[1].origin == {"e5": 1.0}
    line = ["e7", "e1", "e2", "e3", "e4", "e6", "e8"]
    assert reading.order == {(a, b): 1.0 for n, a in enumerate(line) for b in line[n + 1 :]}
    assert tempre.Pair("e1", "e7", "AFTER") in document.pairs and len(document.pairs) == 21
    # Nothing that a scorer sees gives the reading away.
    assert not any(event.attributes for event in document.events) and len(document.times) == 1


def test_a_row_as_people_type_it_reads_the_same(read):
    row = bakery(date="2 June 2025", order=[["e1", "e2", "e3", "e4"], ["e6", ["e8"]]])
    row["events"][1] |= {"when": "~ t1 ", "status": "Happened", "retells": ""}
    row["times"][0]["value"], row["times"][1]["value"] = "4 Mar 2024", "2024/03/07"
    row["times"][2] |= {"value": 2025, "offset": "p1y"}
    assert read(row) == read(bakery())


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("events", {"when": "t9"}, "e1 points to t9, which is no time"),
        ("events", {"status": "maybe"}, r"events\[0\].status cannot be 'maybe'"),
        ("events", {"who": [5, 9000]}, "e1 spans 5 to 9000"),
        ("events", {"retells": "e1"}, "no other event"),
        ("times", {"start": None}, "t1 has no start"),
        ("times", {"offset": "3 days"}, "The offset of t1 cannot be '3 days'"),
        ("times", {"value": "2024-02-30"}, "no such time"),
        ("times", {"value": "2024/2020"}, "ends before it starts"),
        ("order", [[["e1"], ["e9"]]], "names e9"),
        ("order", [[["e1"], ["e2"], ["e5"]]], "circle, through e1, e2"),
    ],
)
def test_a_fault_is_named_with_its_line(read, key, change, cause):
    row = bakery(order=change) if key == "order" else bakery()
    if key != "order":
        row[key][0] |= change
    with pytest.raises(tempre.TempreError, match=f"r.jsonl, line 1: .*{cause}"):
        read(row)


def test_an_order_against_the_dates_is_kept_with_a_warning(read, caplog):
    assert read(bakery(order=[[["e4"], ["e1"]]])).reading.order == {("e4", "e1"): 1.0}
    assert "cannot both hold" in caplog.text


def test_a_file_or_folder_of_readings_is_a_corpus(tmp_path, read):
    write_rows(tmp_path / "train.jsonl", bakery())
    write_rows(tmp_path / "test.jsonl", bakery(id="copy", genre="legal"))
    data = tempre.load_data(tmp_path)
    assert data.genres == {"bakery": "news", "copy": "legal"} and data.scheme == tempre.START_POINTS
    alone = tempre.load_data(tmp_path / "train.jsonl")
    row = read(bakery())
    assert alone.splits["train"] == [row.document] and alone.readings == {"bakery": row.reading}
    other = replace(row.reading, times=[replace(row.reading.times[0], value="2024")])
    assert replace(alone, readings={"bakery": other}).digest != alone.digest


def test_converting_keeps_the_readings_or_says_that_it_cannot(tmp_path, caplog):
    source = write_rows(tmp_path / "mine.jsonl", bakery())
    saved = tempre.save_data(source, tmp_path / "copy.jsonl")
    copy = tempre.load_data(tmp_path / "copy.jsonl")
    assert (copy.readings, copy.genres) == (saved.readings, {"bakery": "news"}) and not caplog.text
    tempre.save_data(source, tmp_path / "timeml")
    assert "readings of 1 documents are not saved" in caplog.text


def test_added_labels_join_train_and_are_checked(tmp_path, monkeypatch):
    (folder := tmp_path / "readings").mkdir()
    for split in ("train", "dev", "test"):
        write_rows(folder / f"{split}.jsonl", bakery(id=split))
    row = bakery(sha256=hashlib.sha256(TEXT.encode()).hexdigest())
    write_rows(folder / "unlabelled.jsonl", {"id": "bakery", "text": row.pop("text")})
    monkeypatch.setattr(corpus_module, "ADDED", write_rows(tmp_path / "added.jsonl", row))
    monkeypatch.setenv("TEMPRE_DATA", str(tmp_path))
    assert len(tempre.load_data("readings").splits["train"]) == 1
    data = tempre.load_data("readings", added=True)
    assert data.splits["train"][1].text == TEXT and data.readings["bakery"] == data.readings["dev"]
    write_rows(folder / "unlabelled.jsonl", {"id": "bakery", "text": TEXT + " More."})
    with pytest.raises(tempre.TempreError, match="not the one that was labelled"):
        tempre.load_data("readings", added=True)
    monkeypatch.delenv("TEMPRE_DATA")
    with pytest.raises(tempre.TempreError, match="never downloaded"):
        tempre.load_data("readings")


def test_the_working_papers_need_no_download_and_share_no_text(monkeypatch):
    monkeypatch.delenv("TEMPRE_DATA", raising=False)
    data = tempre.load_data("working-papers")
    assert {name: len(split) for name, split in data.splits.items()} == {"train": 300, "dev": 60}
    documents = [document for split in data.splits.values() for document in split]
    assert len({document.text for document in documents}) == 360
    assert all(data.readings[document.id].events for document in documents)


def test_dev_has_the_oracles_order_and_is_written_back_whole(dev, oracle, tmp_path):
    for raw, row in dev:
        assert row.reading.order.keys() == oracle.Gold(raw).ordered
    rows = [row for _, row in dev]
    written = write_rows(tmp_path / "dev.jsonl", *(reading_row(*row) for row in rows))
    assert tempre.read_readings(written) == rows


def faulty_timeline(raw, oracle, chance):
    """The gold's events, some of them lost, moved to another word, or dated wrongly."""
    days = oracle.Gold(raw).days
    events = []
    for event in raw["events"] * 2:
        if chance.random() < 0.5:
            continue
        start = max(event["start"] + chance.choice([0, 0, 0, -6, 9, 25]), 0)
        bounds = {}
        shift = chance.choice([0, 0, 0, 1, -40])
        known = days.get(event["id"], oracle.OPEN)
        for key, day, wider in zip(("earliest", "latest"), known, (-1, 1), strict=True):
            moved = timedelta(shift + wider * chance.choice([0, 0, 0, 2, 366]))
            shown = day not in oracle.OPEN and day > 500 and chance.random() < 0.9
            bounds[key] = (date.fromordinal(day) + moved).isoformat() if shown else None
        if chance.random() < 0.2:
            bounds["latest"] = bounds["earliest"]
        events.append({"id": f"p{len(events)}", "start": start, "end": start + 5, **bounds})
    chance.shuffle(events)
    return {"id": raw["id"], "events": events, "timeline": [event["id"] for event in events]}


@pytest.mark.parametrize("seed", range(3))
def test_the_measures_equal_the_oracles(dev, oracle, seed):
    chance = random.Random(seed)
    timelines = [faulty_timeline(raw, oracle, chance) for raw, _ in dev]
    counted = [
        (genre, reading_counts(reading, document.date, [ListedRow(**e) for e in listed["events"]]))
        for (_, (document, reading, genre)), listed in zip(dev, timelines, strict=True)
    ]
    expected = oracle.scores([raw for raw, _ in dev], timelines)
    assert json.dumps(reading_measures(counted)) == json.dumps(expected)


def test_the_measures_of_a_worked_example(read):
    document, reading, _ = read(bakery())
    rows = [
        ListedRow("a", *span("ovens"), "2024-03-04", "2024-03-04"),
        ListedRow("b", *span("closed"), "2024-03-01", "2024-03-31"),
        ListedRow("c", *span("closure")),
        ListedRow("d", *span("reopened"), "2024-03-07", "2024-03-07"),
        ListedRow("e", *span("sold"), "2025-05-05", "2025-05-05"),
        ListedRow("f", *span("bought"), "2024-01-01", None),
    ]
    found = reading_measures([(None, reading_counts(reading, document.date, rows))])
    shares = [5 / 7, 5 / 6, 5 / 21, 5 / 10, 3 / 4, 1 / 4, 1 / 5]
    assert [*found["all"].values()][:7] == [round(100 * share, 1) for share in shares]


def from_file(tmp_path, document, *rows, **options):
    path = write_rows(tmp_path / "r.jsonl", *(rows or [bakery()]))
    return checked_readings(
        tempre.load_plugin("reader", "file", path=str(path), **options), [document]
    )[0]


def test_the_reader_finds_a_reading_by_its_text_whatever_the_line_ends(tmp_path):
    text = "\r\n" + TEXT.replace(". ", ".\r\n\r\n")
    reading = from_file(tmp_path, tempre.Document("other", text), values=False)
    assert text[slice(*reading.events[-1].what)] == "will expand it"
    last = reading.times[-1]
    assert (text[last.start : last.end], last.value) == ("autumn 2019", None)
    assert "--date 2025-06-02" in reading.notices[0]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (tempre.Document("bakery", TEXT.replace("two", "six")), "'two ovens.*' where .* 'six"),
        (tempre.Document("other", "It rained."), "no reading with the id or the text of other"),
        (tempre.Document("other", TEXT), "2 different readings"),
    ],
)
def test_the_reader_refuses_what_does_not_fit(tmp_path, document, cause):
    with pytest.raises(tempre.TempreError, match=cause):
        from_file(tmp_path, document, bakery(), bakery(id="second", order=[]))


def test_the_reader_keeps_to_given_events(tmp_path):
    words = {"x": "the closure", "y": "reopened", "z": "shop"}
    events = [tempre.Mention(name, *span(word)) for name, word in words.items()]
    reading = from_file(tmp_path, tempre.Document("bakery", TEXT, events))
    assert reading.order == {("x", "y"): 1.0} and reading.events[0].retells is None
    assert [time.origin for time in reading.times] == [{}, {"x": 1.0}, {"y": 1.0}, {}]
