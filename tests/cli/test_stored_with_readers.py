"""What users stored with the third release. No test here rests on a shipped run's output."""

import csv
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import tempre
from made_up_readings import TEXT
from model_servers import stand_in
from stored_files import STORED, assert_gives_its_figures, within
from support import read_rows, write_rows
from tempre.checksums import checksum
from tempre.chronology.kept import Kept
from tempre.runs import plan as jobs
from tempre_plugins.readers.file import File
from tempre_plugins.readers.tuned.reader import Tuned

TYPED = {"reader": "file", "settings": {"reader.path": "typed.readings.jsonl"}}
FLAGS = ("--reader", "file", "--set", "reader.path=typed.readings.jsonl")
# By an event's words: its first day, last day and basis, where it has a date of its own.
AS_READ = {
    "bought": ("2019-09-01", "2019-11-30", "stated"),
    "closed": ("2024-03-04", "2024-03-04", "stated"),
    "seized": ("2024-03-04", "2024-03-04", "inferred"),
    "reopened": ("2024-03-07", "2024-03-07", "counted"),
    "sold": ("2025", "2025", "counted"),
    "went": ("2024-03-06", "2024-03-06", "stated"),
    "mended": ("2024-05-01", "2024-05-31", "stated"),
    "repainted": ("2024-06-10", "2024-06-10", "counted"),
}
AS_CORRECTED = {word: dated for word, dated in AS_READ.items() if word != "seized"} | {
    "bought": ("2018-01-01", "2019-12-31", "pinned"),
    "closed": ("2024-03-05", "2024-03-05", "pinned"),
    "reopened": ("2024-03-08", "2024-03-08", "counted"),
}
BILLED = {"sent a bill": ("2024-06-02", None, "pinned")}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    """The fixtures name each other by relative paths, and some jobs write beside them."""
    shutil.copytree(STORED / "encoder", tmp_path / "encoder")
    monkeypatch.chdir(shutil.copytree(STORED / "with-readers", tmp_path / "with-readers"))


def rows_in(name):
    return read_rows(Path(name).read_text(encoding="utf-8"))


def json_in(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def contents(pattern):
    return {path: path.read_bytes() for path in Path().glob(pattern) if path.is_file()}


def picked(rows, *keys):
    return [{key: row[key] for key in keys} for row in rows]


def date_of(words, earliest, latest, basis):
    """How narrow "a year later" is, is up to the tagger."""
    return (earliest[:4], latest[:4], basis) if words == "sold" else (earliest, latest, basis)


def dates_of(rows):
    return {
        event["text"]: date_of(event["text"], event["earliest"], event["latest"], event["basis"])
        for row in rows
        for event in row["events"]
        if event["basis"] not in (None, "between") and not event["retells"]
    }


def told(rows):
    keys = "start", "end", "who", "what", "status", "retells"
    return [picked(row["events"], *keys) for row in rows]


def as_json(value):
    return json.loads(json.dumps(value))


def test_a_run_with_a_scorer_gives_its_figures_and_knows_what_it_has_seen():
    tempre.load_run("runs/scorer").save("again")
    for run in map(tempre.load_run, ("runs/scorer", "again")):
        assert_gives_its_figures(run)
        assert run.predictions == rows_in("runs/scorer/predictions.jsonl")
        assert run.record["seen"] == [[*row.values()] for row in rows_in("runs/scorer/seen.jsonl")]
        with pytest.raises(tempre.TempreError, match=r"allow.overlap"):
            run.evaluate("sample", split="train")


@pytest.mark.parametrize("device", ["auto", "cpu:0"], ids=["compiled", "in torch"])
def test_a_tuned_reader_reads_as_it_did_and_can_be_saved_again(device):
    tempre.load_run("runs/tuned").save("again")
    run = tempre.load_run("again", device=device)
    stored = json_in("runs/tuned/metrics.json")
    assert run.metrics == {"dev": stored["dev"], "test": stored["test"]}
    assert run.predictions == rows_in("runs/tuned/predictions.jsonl")
    assert run.record["seen"] == [[*row.values()] for row in rows_in("runs/tuned/seen.jsonl")]
    # Given straight to the reader, the text meets no tagger.
    [reading] = run.reader.read([tempre.Document("bakery", TEXT)])
    order = {" ".join(pair): chance for pair, chance in reading.order.items()}
    assert within(json_in("tuned-reading.json"), as_json(asdict(reading) | {"order": order}))


def test_a_tuned_run_predicts_and_is_a_start_for_training():
    settings = {"train.start_from": "runs/tuned", "train.epochs": 1, "train.learning_rate": 1e-9}
    settings |= {"reader.adapter_epochs": 0, "train.allow_overlap": True}
    further = tempre.train(reader="tuned", data="converted.jsonl", settings=settings)
    for run in (tempre.load_run("runs/tuned"), further):
        words = {TEXT[event.start : event.end] for event in run(TEXT).events}
        assert {"closed", "seized", "reopened"} <= words


def asked_nothing(work):
    """What `work` makes of the run `llm`, which has only its kept answers."""
    with stand_in(lambda *_: (400, "no"), "reader") as (settings, requests):
        done = work(tempre.load_run("runs/llm", settings={**settings, "reader.answers": "answers"}))
    assert not requests
    return done


def test_a_language_models_run_gives_its_figures_from_kept_answers_and_their_mending():
    measured = asked_nothing(lambda run: run.evaluate("converted.jsonl"))["global"]
    stored = json_in("runs/llm/metrics.json")["test"]["global"]
    assert within(stored["readings"], measured["readings"])
    assert measured["confusion"] == stored["confusion"]


def test_kept_answers_to_a_text_in_pieces_and_a_pasted_one_give_their_reading():
    def read(run):
        # Whether a value is sent back for mending is up to the tagger.
        return run(TEXT, date="2025-06-02", settings={"reader.mend": False})

    pasted = tempre.timeline(TEXT, reader="file", settings={"reader.path": "pasted.txt"})
    [gold] = told(rows_in("converted.jsonl")[:1])
    # An answer quotes "she", which is the nearer of the two in that sentence.
    gold[6]["who"] = [TEXT.index("she had"), TEXT.index(" had")]
    for prediction in (asked_nothing(read), pasted):
        assert told([row := json.loads(prediction.render("json"))]) == [gold]
        assert dates_of([row])["reopened"] == AS_READ["reopened"]


def test_an_ablation_folder_keeps_its_results_and_lends_its_reader(monkeypatch):
    # Other versions of the libraries rightly make the work anew.
    monkeypatch.setattr(jobs, "_packages", json_in("runs/tuned/run.json")["packages"].copy)
    monkeypatch.setattr(Tuned, "fit", None)
    with Path("ablation/results.csv").open(newline="", encoding="utf-8") as file:
        stored = [*csv.DictReader(file)]
    before = contents("ablation/*/**/*")
    with Path("study.toml").open("a", encoding="utf-8") as study:
        study.write('\n[[cell]]\nname = "order"\nup_to = "order"\n')
    *reused, new = tempre.ablate(["study.toml"], out="ablation").rows
    assert [{column: str(row[column]) for column in stored[0]} for row in reused] == stored
    assert (new["status"], new["event_recall"]) == ("done", reused[0]["event_recall"])
    after = contents("ablation/*/**/*")
    assert before.items() < after.items() and len(after) == len(before) + 1


def read_with(cli, texts, name):
    flags = "--reader", "file", "--set", f"reader.path={name}"
    found = read_rows(cli("timeline", texts, *flags).stdout)
    assert told(found) == told(rows_in(name))
    return dates_of(found)


@pytest.mark.parametrize(
    "name", ["typed.readings.jsonl", "written.readings.jsonl", "predictions.jsonl"]
)
def test_readings_and_predictions_give_their_events_and_dates_again(cli, name):
    assert read_with(cli, "matter", name) == AS_READ


def test_corrected_readings_bring_their_pins_when_they_are_the_input(cli):
    found = read_with(cli, "corrected.readings.jsonl", "corrected.readings.jsonl")
    assert found == AS_CORRECTED | BILLED


@pytest.mark.parametrize(
    ("name", "pins"),
    [("predictions.jsonl", ()), ("corrected.jsonl", ("--pins", "corrections.csv"))],
)
def test_prediction_json_is_still_written_with_all_its_keys(cli, name, pins):
    stored, found = rows_in(name), read_rows(cli("timeline", "matter", *FLAGS, *pins).stdout)
    assert dates_of(stored) == dates_of(found) == (AS_CORRECTED | BILLED if pins else AS_READ)
    assert told(found) == told(stored)
    for then, now in zip(stored, found, strict=True):
        assert then.keys() <= now.keys()
        for key in ("id", "text", "date", "parts", "date_source", "scheme"):
            assert within(then.get(key), now.get(key)), key
        for old, new in zip(then["events"], now["events"], strict=True):
            assert old.keys() <= new.keys() and old.get("wording") == new.get("wording")


def documents_of(name):
    return tempre.load_data(name, dev=0, test=0).splits["train"]


@pytest.mark.parametrize(
    "name",
    [
        "predictions.jsonl",
        "converted-parts.jsonl",
        "tasks.label-studio.json",
        "tasks.doccano.jsonl",
        "brat",
    ],
)
def test_what_was_written_of_predictions_is_a_corpus(name):
    for row, document in zip(rows_in("predictions.jsonl"), documents_of(name), strict=True):
        assert (document.id, document.text, document.date) == (row["id"], row["text"], row["date"])
        starts = {event["id"]: event["start"] for event in row["events"]}
        assert [event.start for event in document.events] == [*starts.values()]
        assert {
            (document.event(pair.source).start, document.event(pair.target).start, pair.label)
            for pair in document.pairs
        } == {(starts[r["source"]], starts[r["target"]], r["label"]) for r in row["relations"]}
        assert {(t.start, t.end, t.attributes["value"]) for t in document.times if t.end} == {
            (time["start"], time["end"], time["value"]) for time in row["times"]
        }
        if name in ("predictions.jsonl", "converted-parts.jsonl"):
            assert within(row.get("parts", []), [*map(asdict, document.parts)])
            assert document.date_source == row.get("date_source")


def test_a_converted_corpus_keeps_its_readings_splits_genres_and_digest():
    dataset, rows = tempre.load_data("converted.jsonl"), rows_in("converted.jsonl")
    assert dataset.digest == json_in("runs/tuned/run.json")["data_digest"]
    assert dataset.genres == {"bakery": "news", "note": "mail", "ferry": "news"}
    assert dataset.readings["bakery"].order.keys() >= {("e7", "e1"), ("e1", "e2"), ("e6", "e8")}
    tempre.save_data("converted.jsonl", "again.jsonl")
    again = rows_in("again.jsonl")
    assert within([{k: v for k, v in row.items() if k != "format"} for row in rows], again)


def assert_is_as_corrected(chronology):
    rows = {row.sources[0].words: row for row in chronology.rows}
    dated = {
        word: date_of(word, r.earliest, r.latest, r.basis) for word, r in rows.items() if r.when
    }
    # That one is merged into "closed".
    assert dated == {word: days for word, days in (AS_CORRECTED | BILLED).items() if word != "went"}
    assert rows.keys() - dated.keys() == {"seen", "appeal", "expand", "closure"}
    assert [source.words for source in rows["closed"].sources] == ["closed", "went"]
    assert (rows["sold"].who, rows["sent a bill"].who) == ("The owner", "A plumber")
    assert (rows["expand"].what, rows["appeal"].status) == ("means to grow", "happened")
    place = [*rows].index
    assert place("seen") < place("closed") and place("mended") < place("expand")
    # Links to rows, and calendars that imported them, go by these ids.
    assert {row.id for row in rows.values()} == {
        r["id"] for r in json_in("chronology.json")["rows"]
    }


@pytest.mark.parametrize("name", ["corrections.csv", "corrections.jsonl"])
def test_every_kind_of_correction_means_what_it_did(name):
    chronology = tempre.chronology("matter", pins=name, **TYPED)
    assert [pin.fault for pin in chronology.corrections] == [""] * 16
    assert chronology.corrections[0].note == 'As on the order, which says "5 March"'
    assert_is_as_corrected(chronology)


def test_a_saved_chronology_opens_whole():
    chronology = tempre.chronology("chronology.json")
    assert_is_as_corrected(chronology)
    stored = {k: v for k, v in json_in("chronology.json").items() if k not in ("about", "format")}
    assert within(stored, json.loads(chronology.render("json")))


def test_kept_readings_stand_in_for_their_reader(monkeypatch):
    """Their names change with the run and the version, so here they are found by their text."""
    files = {json_in(file)["document"]["text"]: file for file in Path("kept").iterdir()}
    monkeypatch.setattr(Kept, "_path", lambda _, document: files[document.text])
    monkeypatch.setattr(File, "read", None)
    assert_is_as_corrected(
        tempre.chronology("matter", pins="corrections.csv", keep="kept", **TYPED)
    )


def read_by_tuned():
    record = json_in("runs/tuned/run.json")
    record["files"]["reader/state.json"] = checksum(Path("runs/tuned/reader/state.json"))
    write_rows(Path("runs/tuned/run.json"), [record])
    tempre.load_run("runs/tuned")(TEXT)


LATER = {
    "runs/tuned/run.json": lambda: tempre.load_run("runs/tuned"),
    "runs/tuned/metrics.json": lambda: tempre.load_run("runs/tuned"),
    "runs/tuned/reader/state.json": read_by_tuned,
    "answers/*": lambda: asked_nothing(lambda run: run(TEXT, date="2025-06-02")),
    "ablation/ablation.json": lambda: tempre.ablate(["study.toml"], out="ablation"),
    "chronology.json": lambda: tempre.chronology("chronology.json"),
    "corrections.jsonl": lambda: tempre.chronology("matter", pins="corrections.jsonl", **TYPED),
    "converted.jsonl": lambda: tempre.load_data("converted.jsonl"),
    "written.readings.jsonl": lambda: tempre.read_readings("written.readings.jsonl"),
    "predictions.jsonl": lambda: tempre.read_readings("predictions.jsonl"),
}


@pytest.mark.parametrize("pattern", LATER)
def test_a_later_format_asks_for_an_upgrade_and_is_left_alone(pattern):
    for path in Path().glob(pattern):
        rows = rows_in(path) if path.suffix == ".jsonl" else [json_in(path)]
        assert all(row["format"] in (1, 2) for row in rows)
        # Any key may mean something else by then.
        changed = {"format": 99, "events": 0, "content": 0, "revision": 0}
        write_rows(path, [row | changed for row in rows])
    before = contents(pattern)
    with pytest.raises(tempre.TempreError, match=r"(?s)format.{1,4}99.*Upgrade tempre"):
        LATER[pattern]()
    assert contents(pattern) == before
