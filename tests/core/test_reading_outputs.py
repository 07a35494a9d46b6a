"""What people and programs get of a text that a reader has read."""

import csv
import io
import json
from html import unescape
from pathlib import Path

import pytest

import tempre
from made_up_readings import TEXT, bakery, event, time, write_rows
from tempre.output.statements import quote_span
from tempre.scoring.reading_measures import ListedRow, reading_counts, reading_measures

STORED = Path(__file__).parents[1] / "cli" / "stored"


@pytest.fixture
def timeline(tmp_path):
    def of(row, path=None, **options):
        path = path or write_rows(tmp_path / "reading.jsonl", row)
        reader = tempre.load_plugin("reader", "file", path=str(path))
        document = tempre.Document(row["id"], row["text"])
        return tempre.timeline(document, row.get("date"), reader=reader, **options)

    return of


def unvalued():
    """The tagger and the calendar have to work out the values."""
    row = bakery()
    return row | {"times": [time | {"value": None, "offset": None} for time in row["times"]]}


def reading(text, events, times=(), order=()):
    return {
        "id": "note",
        "text": text,
        "events": [event(*fields, text=text) for fields in events],
        "times": [time(*fields, text=text) for fields in times],
        "order": list(order),
    }


def test_the_list_reads_as_sentences_and_tells_dates_apart(timeline):
    assert str(timeline(unvalued())).replace("\u2013", "-").splitlines() == [
        "bakery, written 2 June 2025: 7 events, 5 dated",
        '1. autumn 2019   stated    She had bought  ("autumn 2019")',
        "2. 4 March 2024  stated    Inspectors closed the bakery  "
        '("4 March 2024"; also told as "closure")',
        '3. 4 March 2024  inferred  Inspectors seized two ovens  (from "4 March 2024")',
        "4.                         [did not happen] The owner did not appeal  "
        "(by the order, within 4-7 March 2024)",
        '5. 7 March 2024  counted   She reopened  ("three days after", from "closed")',
        '6. 2025          counted   She sold the shop  ("A year later", from "reopened")',
        "7.                         [planned] The buyer will expand it",
    ]


def test_why_gives_the_chain(timeline):
    prediction = timeline(unvalued())
    why = prediction.why("e4")
    assert (why.basis, why.chain) == ("counted", ("t2", "e1", "t1"))
    assert str(why).splitlines() == [
        "She reopened (e4): 7 March 2024, counted",
        '  "three days after" (t2) is 7 March 2024: 3 days after "closed" (e1)',
        '  "closed" (e1) is dated 4 March 2024, stated',
        '  "4 March 2024" (t1) is 4 March 2024',
    ]
    assert str(prediction.why(prediction.events[2])).splitlines()[:3] == [
        "The owner did not appeal (e3): no date",
        '  by the order, it does not start before 4 March 2024, because of "closed" (e1)',
        '  by the order, it does not start after 7 March 2024, because of "reopened" (e4)',
    ]
    with pytest.raises(tempre.TempreError, match="'t1' is no event"):
        prediction.why("t1")


def test_why_names_a_time_that_was_too_unlikely(timeline):
    row = bakery()
    row["events"][6]["when"] = {"t4": 0.3}
    assert 'likeliest time is "autumn 2019" (t4) (30%)' in str(timeline(row).why("e7"))


def test_stated_keeps_only_what_words_give(timeline):
    row = bakery()
    row["times"][0]["value"] = "2024-03"
    row["times"][1] |= {"from": None, "offset": None}
    row["text"] = TEXT.replace("three days after", "on the 7th after")
    whole = timeline(row)
    assert whole.days["e1"] == ("2024-03-01", "2024-03-07")
    stated = whole.stated()
    assert stated.days["e1"] == ("2024-03-01", "2024-03-31")
    rows = {event["id"]: event for event in json.loads(stated.render("json"))["events"]}
    kept = {name for name, row in rows.items() if row["earliest"] or row["latest"] or row["basis"]}
    assert kept == {"e1", "e4", "e5", "e6", "e7"} == stated.anchors.keys()
    assert stated.timeline() == whole.timeline()
    assert "inferred" not in str(stated) and "by the order" not in str(stated)


def test_without_any_date_events_are_counted_from_another(timeline):
    text = "On admission she was given fluids and moved. Three days later she walked and dined."
    events = [
        ("e1", "admission", None, "admission"),
        ("e2", "moved", "she", "moved"),
        ("e3", "walked", None, "she walked", "t1"),
        ("e4", "dined", None, "dined", "~t1"),
    ]
    times, order = [("t1", "Three days later", None, "e1")], [["e1", "e2", "e3", "e4"]]
    prediction = timeline(reading(text, events, times, order))
    assert str(prediction).splitlines()[2:] == [
        "2.                               She … moved",
        '3. admission + 3 days  counted   She walked  ("Three days later", from "admission")',
        '4. admission + 3 days  inferred  Dined  (from "Three days later")',
    ]
    kept = [record["date_words"] for record in prediction.stated().event_records()]
    assert kept == [None, None, "admission + 3 days", None]


def test_a_clash_is_said_with_both_quotes(timeline):
    first, second = "The dam broke on 3 May 2001.", "Dr. Ode saw the breach of 9 June 2001!"
    events = [
        ("e1", "broke", "The dam", "broke", "t1"),
        ("e2", "breach", None, "the breach", "t2", "happened", "e1"),
    ]
    times = [("t1", "3 May 2001", None), ("t2", "9 June 2001", None)]
    prediction = timeline(reading(f"It rained. {first} Nobody came. {second} So.", events, times))
    [clash] = prediction.clashes()
    assert clash == f'These cannot both be true: "{first}" and "{second}"'
    for shown in (str(prediction), prediction.render("html"), prediction._repr_html_()):
        assert clash in unescape(shown)
    assert json.loads(prediction.render("json"))["clashes"][0]["quotes"] == [first, second]
    assert prediction.event_records()[0]["clash"] == f"{first} | {second}"


def test_a_quote_goes_past_abbreviations():
    sentence = "Mrs. J. Ode left the UK on Sept. 3 at 9 a.m. Monday."
    text = f"She saw the FBI. {sentence} It rained."
    start, end = quote_span(text, text.index("left"), text.index("left") + 4)
    assert text[start:end].strip() == sentence


def test_a_quote_of_run_on_text_ends_at_words():
    text = "word " * 100
    start, end = quote_span(text, 250, 254)
    assert set(text[start:end].split()) == {"word"} and 200 < end - start < 250


def test_json_has_the_readings_keys(timeline):
    row = json.loads(timeline(unvalued()).render("json"))
    events, times = ({node["id"]: node for node in row[key]} for key in ("events", "times"))
    for given in bakery()["events"]:
        assert all(events[given["id"]][key] == given[key] for key in ("who", "what", "status"))
    assert events["e5"]["retells"] == "e1" and "e5" not in row["timeline"]
    found = [(events[name]["when"], events[name]["basis"]) for name in ("e1", "e2", "e3", "e4")]
    assert found == [("t1", "stated"), ("~t1", "inferred"), (None, "between"), ("t2", "counted")]
    assert (times["t2"]["from"], times["t2"]["offset"]) == ("e1", "+P3D")


def test_the_table_has_days_that_load_beside_the_released_columns(timeline):
    rows = [*csv.DictReader(io.StringIO(timeline(unvalued()).render("events")))]
    found = [(row["date"], row["day"], row["date_words"], row["basis"]) for row in rows[:4]]
    assert found == [
        ("2019-FA", "2019-09-01", "autumn 2019", "stated"),
        ("2024-03-04", "2024-03-04", "4 March 2024", "stated"),
        ("2024-03-04", "2024-03-04", "4 March 2024", "inferred"),
        ("", "", "", "between"),
    ]
    assert rows[2]["statement"] == "Inspectors seized two ovens"
    assert rows[3]["sentence"] == "The owner did not appeal."


@pytest.mark.parametrize("name", ["again.readings.jsonl", "again.jsonl"])
def test_what_is_written_is_read_back_whole(timeline, tmp_path, name):
    first = timeline(unvalued())
    first.save(tmp_path / name)
    again = timeline(bakery(), tmp_path / name)
    assert again.days == first.days and str(again) == str(first)


def test_a_counted_value_follows_a_corrected_pointer_and_an_edited_one_stands(timeline):
    row = json.loads(timeline(unvalued()).render("readings"))
    row["times"][0]["value"] = "2024-03-01"
    assert timeline(row).days["e4"] == ("2024-03-04", "2024-03-04")
    row["times"][1] |= {"value": "2024-03-20", "offset": None}
    assert timeline(row).days["e4"] == ("2024-03-20", "2024-03-20")


def test_a_copy_of_the_gold_has_all_its_events_and_its_order(corpora):
    path = corpora / "readings" / "dev.jsonl"
    reader = tempre.load_plugin("reader", "file", path=str(path))
    counted = []
    for document, gold, _ in tempre.read_readings(path)[::5]:
        plain = tempre.Document(document.id, document.text)
        found = tempre.timeline(plain, document.date, reader=reader)
        rows = [ListedRow(e.id, e.start, e.end, *found.days[e.id]) for e in found.timeline()]
        counted.append((None, reading_counts(gold, document.date, rows)))
    measures = reading_measures(counted)["all"]
    assert [measures[name] for name in ("event_recall", "event_precision", "order")] == [100] * 3


def test_readings_are_written_with_corrections(timeline, tmp_path, caplog):
    pins = [("e1", "2024-03-10", "on"), ("e3", "2024-03-13", "on"), ("e3", "e2", "after")]
    pinned = timeline(unvalued(), pins=pins)
    pinned.save(path := tmp_path / "mine.readings.jsonl")
    row = json.loads(path.read_text())
    assert [event["when"] for event in row["events"]][:4] == [None, "~t1", "t2", "t2"]
    assert row["times"][1]["value"] == "2024-03-13"
    assert [(*pin.values(),) for pin in row["pins"]] == [(a, b, c.upper()) for a, b, c in pins]
    assert tempre.load_data(path).readings["bakery"].order["e2", "e3"] == 1
    timeline(bakery(), path)
    assert "comes with pins (closed ON 2024-03-10; appeal ON 2024-03-13)" in caplog.text


def test_a_released_prediction_is_a_reading():
    for line, (document, read, _) in zip(
        (STORED / "predictions-1.jsonl").read_text().splitlines(),
        tempre.read_readings(STORED / "predictions-1.jsonl"),
        strict=True,
    ):
        row = json.loads(line)
        assert [event.id for event in read.events] == [event["id"] for event in row["events"]]
        before = [(r["source"], r["target"]) for r in row["relations"] if r["label"] == "BEFORE"]
        assert document.text == row["text"] and read.order.keys() >= {*before}


def test_a_prediction_as_input_brings_no_stale_keys(timeline, tmp_path):
    timeline(unvalued()).save(tmp_path / "out.jsonl")
    [document] = tempre.load_data(tmp_path / "out.jsonl").splits["train"]
    keys = {key for mention in (*document.events, *document.times) for key in mention.attributes}
    assert not keys & {"who", "status", "basis", "date_words", "from", "offset"}


def test_a_users_words_stay_text(timeline):
    text = '=1+1 <img src=x onerror=alert(1)> "fell\\" \x1b[2J on 3 May 2001'
    events = [("e1", "fell", "=1+1", text[5 : text.index(" on 3")], "t1")]
    prediction = timeline(reading(text, events, [("t1", "3 May 2001", None)]))
    for page in (prediction._repr_html_(), prediction.render("html")):
        assert "<img" not in page and "&lt;img" in page
    assert "\x1b" not in str(prediction) + str(prediction.why("e1")) + prediction.render("dot")
    assert next(csv.DictReader(io.StringIO(prediction.render("events"))))["statement"][0] == "'"


@pytest.mark.parametrize(
    "format", ["html", "dot", "events", "json", "timeml", "brat", "label-studio"]
)
def test_each_format_shows_the_basis_and_its_words(timeline, format):
    shown = unescape(timeline(unvalued()).render(format))
    shown = shown.replace('""', '"') if format == "events" else shown.replace('\\"', '"')
    assert "counted" in shown and '"three days after", from "closed"' in shown


@pytest.mark.parametrize("name", ["out.ann", "out.label-studio.json"])
def test_the_basis_in_a_tools_note_is_no_annotators_remark(timeline, tmp_path, caplog, name):
    timeline(unvalued()).save(tmp_path / name)
    [document] = tempre.load_data(tmp_path / name).splits["train"]
    assert document.date == "2025-06-02" and "notes" not in caplog.text


def test_marks_are_left_out_of_sentences(timeline, tmp_path):
    marked = TEXT.replace("seized", "<e>seized</e>")
    prediction = timeline(bakery(text=marked), write_rows(tmp_path / "r.jsonl", bakery()))
    assert "Inspectors seized two ovens" in str(prediction)
