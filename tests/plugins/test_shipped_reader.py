"""The run `timeline`, on texts that were written for these tests, and on held-out real ones."""

import json
import re
from pathlib import Path

import pytest

import tempre
from made_up_readings import bakery, write_rows
from tempre.prediction.choices import Choices
from tempre.runs.measuring import measured_readings
from tempre.runs.run import predictor_of

CARD = (Path(__file__).parents[2] / "docs/model-card.md").read_text(encoding="utf-8")
ROWS = [
    ("The server crashed", 2021, 3, 1),
    ("The vendor replaced the disk", 2021, 3, 4),
    ("Auditors signed the report", 2021, 4, 19),
]
MONTHS = {3: "March", 4: "April"}
# Training generates layouts like the first four. The working papers have some like the others.
LAYOUTS = [
    "| {iso} | {text} |",
    "[{iso} 09:14] Maya: {text}",
    "- {text}: {long}",
    "- **{long}**: {text}",
    "{text} | {iso}",
    "{iso};{text};closed",
    "{long} → {text}",
    "• {text} [{long}]",
    "when: {iso}\nwhat: {text}\n",
    "=== {long} ===\n{text}.\n",
    "{iso} 10:02:11,431 app.main WARNING {text}",
    "Maya commented on {long}\n{text}.\n",
    "{text} ............ {long}",
]


@pytest.fixture(scope="module")
def run():
    return tempre.load_run("timeline")


def rows_of(prediction):
    events = json.loads(prediction.render("json"))["events"]
    return {event["text"]: event for event in events}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_row_of_a_layout_has_its_own_date(run, layout):
    days = [f"{year}-{month:02}-{day:02}" for _, year, month, day in ROWS]
    lines = [
        layout.format(text=text, iso=iso, long=f"{day} {MONTHS[month]} {year}")
        for (text, year, month, day), iso in zip(ROWS, days, strict=True)
    ]
    rows = rows_of(run("\n".join(lines)))
    found = [
        (rows[word]["earliest"], rows[word]["latest"]) for word in ("crashed", "replaced", "signed")
    ]
    assert found == [(day, day) for day in days]


def test_yesterday_in_a_quoted_mail_counts_from_that_mail(run):
    text = (
        "Thanks, we will look into it.\n\nOn Tue, 5 Mar 2024 at 09:12, Noor wrote:\n"
        "> The boiler broke down yesterday.\n"
    )
    assert rows_of(run(text, date="2024-03-11"))["broke"]["earliest"] == "2024-03-04"


def test_a_date_is_counted_from_an_event(run):
    text = "She had surgery on 1 May 2020. She was discharged two months after the surgery."
    prediction = run(text)
    discharged = rows_of(prediction)["discharged"]
    assert (discharged["earliest"], discharged["basis"]) == ("2020-07-01", "counted")
    assert len(prediction.timeline()) == 2


def test_a_date_is_not_carried_on_to_an_earlier_event(run):
    text = "Marie Curie won the Nobel Prize in 1903. Born in Warsaw, she moved to Paris to study."
    assert rows_of(run(text))["Born"]["earliest"] is None


def test_rows_read_as_sentences_and_mark_what_did_not_happen(run):
    text = (
        "Investigators seized two laptops on Monday. The mayor did not attend the hearing. "
        "The council will meet next week."
    )
    prediction = run(text, date="2025-11-07")
    rows = rows_of(prediction)
    assert "Investigators seized two laptops" in str(prediction)
    assert [rows[word]["status"] for word in ("seized", "attend", "meet")] == [
        "happened",
        "not",
        "plan",
    ]


def test_a_pointer_reaches_across_the_encoders_windows(run):
    filler = "The valley is wide and green, and its soil is rich in clay. " * 45
    text = f"The mill opened on 3 June 1921. {filler} On 9 July a storm tore off its roof."
    assert rows_of(run(text))["tore"]["earliest"] == "1921-07-09"


def test_a_users_own_readings_train_on_from_the_shipped_run(run, tmp_path):
    row = bakery()
    row["events"], row["order"] = [e for e in row["events"] if e["id"] != "e2"], []
    mine = write_rows(tmp_path / "mine.jsonl", row | {"split": "train"})
    settings = {"reader.adapter_epochs": 0, "train.epochs": 25, "train.learning_rate": 0.001}
    assert "seized" in rows_of(run(row["text"]))
    rows = rows_of(tempre.train(reader="tuned", data=mine, settings=settings)(row["text"]))
    assert "seized" not in rows
    assert rows["closed"]["earliest"] == "2024-03-04"


def on_the_card(label):
    row = re.search(rf"^\| {label} \|(.*)", CARD, re.MULTILINE)[1]
    return [float(figure.replace(",", "")) for figure in re.findall(r"[\d.,]+", row)]


def test_the_cards_figures_hold_on_real_prose(corpora, run):
    """Another processor rounds otherwise, which tips a few close calls."""
    dataset = tempre.load_data("readings")
    pipeline = predictor_of(run, Choices()).pipeline()
    figures = measured_readings(pipeline, dataset, dataset.splits["test"])["all"]
    columns = "event_recall event_precision order date_precision date_recall false_ranges"
    found = [figures[name] for name in (*columns.split(), "order_of_found")]
    assert found == pytest.approx(on_the_card("All")[:7], abs=1.5)


def test_the_cards_order_holds_on_news_that_people_labelled(corpora, run):
    order = run.evaluate("omnitemp")["global"]["order"]
    found = [order[name] for name in ("pairs", "order", "reading")]
    assert found == pytest.approx(on_the_card("`omnitemp`"), abs=1.5)
