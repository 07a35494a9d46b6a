"""What is written as readings gives the same timeline again, or says what it lacks."""

import json
from pathlib import Path

import pytest

import tempre
from made_up_readings import TEXT, bakery, event, time, write_rows

DAYS = ("earliest", "latest", "until", "basis")
# Each changes the timeline. Those that a reading can say without pins come first.
IN_THE_READING = [
    "seized,,remove",
    "closed,,remove",
    "bought,,undated",
    "two ovens,,add",
    "bought,the shop,who",
    "sold,,who",
    "seized,seized,what",
    "appeal,happened,status",
    "closure,closed,split",
    "appeal,seized,merge",
    "expand,seized,before",
    "closure,closed,after",
]
IN_PINS = [
    "closed,5 March 2024,on",
    "closure,5 March 2024,on",
    "appeal,2024-03-05T10:30,on",
    "appeal,7 March 2024,on",
    "appeal,t2,on",
    "expand,date,on",
    "expand,date,after",
    "bought,2018/2019,on",
    "bought,../2017,on",
    "expand,2030/..,on",
    "expand,1 June 2026,after",
    "expand,1 June 2026,before",
    "1 June 2026,expand,before",
    "2027,expand,includes",
    "appeal,t2,before",
    "t1,2 March 2024,on",
    "t2,9 March 2024,on",
    "appeal,seized,simultaneous",
    "appeal,seized,includes",
    "appeal,seized,overlap",
    "sold,The owner,who",
    "expand,means to grow,what",
    "bought,,undated\nbought,2019,on",
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    row = bakery()
    row["times"] = [time | {"value": None, "offset": None} for time in row["times"]]
    write_rows(Path("typed.jsonl"), row)
    write_rows(Path("text.jsonl"), {key: row[key] for key in ("id", "text", "date")})


@pytest.fixture(scope="module")
def read():
    run = tempre.load_run("timeline")

    def read(texts, readings, corrections=None):
        if corrections:
            rows = "".join(f"{row},2\n" for row in corrections.splitlines())
            Path("pins.csv").write_text(f"source,target,label,format\n{rows}")
        choices = {"reader": "file", "settings": {"reader.path": readings}}
        [found] = tempre.predict_files(run, texts, pins=corrections and "pins.csv", **choices)
        assert not any(pin.fault for pin in found.corrections)
        return found

    return read


def shown(prediction):
    """All that a user sees of each happening, in the timeline's order."""
    said = {row["id"]: row["statement"] for row in prediction.event_records()}
    events = {e["id"]: e for e in json.loads(prediction.render("json"))["events"]}
    listed = [e.id for e in prediction.timeline() if not events[e.id]["retells"]]
    rows = [(said[n], events[n]["status"], *map(events[n].get, DAYS)) for n in listed]
    return rows, {name: event["retells"] for name, event in events.items()}


@pytest.mark.parametrize("correction", [*IN_THE_READING, *IN_PINS])
def test_a_correction_holds_or_is_named(read, correction, caplog):
    first = read("text.jsonl", "typed.jsonl", correction)
    first.save("mine.readings.jsonl")
    caplog.clear()
    again = read("mine.readings.jsonl", "mine.readings.jsonl")
    assert shown(again) == shown(first) and "comes with" not in caplog.text
    written = [json.loads(found.render("readings")) for found in (first, again)]
    for key in ("events", "pins"):
        assert written[0].get(key) == written[1].get(key)
    from_text = read("text.jsonl", "mine.readings.jsonl")
    assert ("comes with pins" in caplog.text) == (correction in IN_PINS)
    if correction in IN_THE_READING:
        assert shown(from_text) == shown(first) != shown(read("text.jsonl", "typed.jsonl"))


def test_the_pins_of_a_json_prediction_are_named_too(read, caplog):
    corrections = "expand,1 June 2026,after\nclosed,5 March 2024,on\nsold,The owner,who"
    read("text.jsonl", "typed.jsonl", corrections).save("mine.jsonl")
    read("text.jsonl", "mine.jsonl")
    for pin in ("expand AFTER 2026-06-01", "closed ON 2024-03-05", "sold WHO The owner"):
        assert pin in caplog.text


@pytest.mark.parametrize("name", ["mine.readings.jsonl", "mine.jsonl"])
@pytest.mark.parametrize("is_the_input", [True, False])
def test_a_counted_value_stays_counted_and_an_edited_one_stands(read, name, is_the_input):
    def reopened(row):
        write_rows(Path(name), row)
        found = read(name if is_the_input else "text.jsonl", name)
        found.save(name)
        return found.dates.events["e4"].earliest, found.dates.events["e4"].basis

    def edited(time_id, value):
        row = json.loads(Path(name).read_text())
        next(time for time in row["times"] if time["id"] == time_id)["value"] = value
        return row

    read("text.jsonl", "typed.jsonl").save(name)
    assert reopened(edited("t1", "2024-03-04")) == ("2024-03-07", "counted")
    assert reopened(edited("t1", "2024-03-01")) == ("2024-03-04", "counted")
    assert reopened(edited("t2", "2024-03-20")) == ("2024-03-20", "stated")
    assert reopened(edited("t1", "2024-03-02")) == ("2024-03-20", "stated")


def test_a_quoted_message_keeps_its_own_day_of_writing(read):
    text = "Noted.\n> The pipe burst yesterday."
    row = {
        "id": "mail",
        "text": text,
        "date": "2024-06-11",
        "parts": [{"kind": "quote", "start": 7, "end": len(text), "date": "2024-05-02"}],
    }
    events = [event("e1", "burst", "The pipe", "burst", "t1", text=text)]
    times = [time("t1", "yesterday", None, "date", text=text)]
    write_rows(Path("typed.jsonl"), row | {"events": events, "times": times, "order": []})
    read(write_rows(Path("text.jsonl"), row), "typed.jsonl").save("mine.readings.jsonl")
    tempre.save_data("mine.readings.jsonl", "converted.jsonl")
    date = read("mine.readings.jsonl", "mine.readings.jsonl").dates.events["e1"]
    assert (date.earliest, date.basis) == ("2024-05-01", "counted")
    assert json.loads(Path("converted.jsonl").read_text())["parts"] == row["parts"]


def test_another_reader_says_that_it_leaves_the_reading_unused(caplog):
    class Blank(tempre.Reader):
        def read(self, documents):
            for document in documents:
                events = [tempre.Reading.Event(e.id, e.start, e.end) for e in document.events]
                yield tempre.Reading(events)

    run = tempre.load_run("timeline")
    run(TEXT, events=[(11, 17)], reader=Blank())
    assert "comes with a reading" not in caplog.text
    list(tempre.predict_files(run, "typed.jsonl", reader=Blank()))
    assert "bakery comes with a reading" in caplog.text
