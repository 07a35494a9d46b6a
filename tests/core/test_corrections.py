"""Pins, rows of events, explanations, and the formats of annotation tools."""

import csv
import json
from itertools import combinations, permutations

import pytest

import tempre
from made_up_predictions import HOSTILE, hostile, made_up, prediction_of
from support import read_rows, write_rows

STORY = "She <e>left</e>. He <e>came</e>. They <e>sang</e>. We <e>slept</e>."
TEXT = "\U0001f327 Zo\u00eb \U0001f600 gave\r\nup on 3 May.\r\nThen \U0001f600 she left and slept."


@pytest.fixture(scope="module")
def run(sample_run):
    return tempre.load_run(sample_run)


def test_a_pin_holds_the_rest_follows_and_what_moved_is_said(run):
    first, *_, last = free = [event.id for event in run(STORY).timeline()]
    pinned = run(STORY, pins=[(last, first, "before")])
    order = [event.id for event in pinned.timeline()]
    assert order.index(last) < order.index(first) and "moved by pins" in str(pinned)
    assert (
        pinned.relation(last, first).label == "BEFORE"
        and sum(r.pinned for r in pinned.relations) == 1
    )
    stayed = [[name for name in own if name not in pinned.moved] for own in (free, order)]
    assert pinned.moved and stayed[0] == stayed[1]


def test_pins_to_dates_order_events_even_with_a_run_that_knows_no_times(run):
    pinned = run(STORY, pins=[("e1", "20 March 2021", "on"), ("e4", "2021-03-14", "IS_INCLUDED")])
    assert pinned.days["e1"] == ("2021-03-20",) * 2 and pinned.anchors.keys() == {"e1", "e4"}
    explained = pinned.relation("e4", "e1")
    assert explained.label == "BEFORE" and "2021-03-14 before 2021-03-20" in str(explained)


def test_pins_in_conflict_are_named_with_their_words(run):
    pins = [
        ("e1", "e2", "BEFORE"),
        ("e2", "e3", "BEFORE"),
        ("e3", "e1", "BEFORE"),
        ("e3", "e4", "BEFORE"),
    ]
    with pytest.raises(tempre.TempreError, match=r'e1 "left" BEFORE e2 "came"') as caught:
        run(STORY, pins=pins)
    assert "slept" not in str(caught.value)


def test_every_way_to_give_a_pin_gives_the_same(cli, sample_run, tmp_path):
    pin = {"source": "e4", "target": "e1", "label": "BEFORE"}
    plain = write_rows(tmp_path / "a.jsonl", [{"id": "a", "text": STORY}])
    (sheet := tmp_path / "pins.csv").write_bytes(
        "\ufeffDoc;SOURCE;Target;Label\r\n;;;\r\na;e4;e1;before\r\n".encode()
    )
    ways = [[plain, "--pins", sheet], [plain, "--pins", write_rows(tmp_path / "pins.jsonl", [pin])]]
    ways.append([write_rows(tmp_path / "b.jsonl", [{"id": "a", "text": STORY, "pins": [pin]}])])
    outputs = {cli("predict", sample_run, *way).stdout for way in ways}
    [row] = read_rows(outputs.pop())
    assert not outputs and row["timeline"].index("e4") < row["timeline"].index("e1")
    row["relations"][0]["pin"] = "includes"
    row["links"] = [pin]
    again = cli("predict", sample_run, write_rows(tmp_path / "c.jsonl", [row]))
    assert read_rows(again.stdout)[0]["relations"][0]["label"] == "INCLUDES"
    assert "links are not used" in again.stderr


@pytest.mark.parametrize(
    ("row", "saying"),
    [
        ("a,e9,e1,before", "'e9' is no event"),
        ("b,e2,e1,before", "no document has the id 'b'"),
        ("a,e2,e1,soon", "'SOON'"),
    ],
)
def test_a_faulty_pin_is_named_with_its_line(cli, sample_run, tmp_path, row, saying):
    (tmp_path / "a.txt").write_text(STORY)
    (tmp_path / "pins.csv").write_text(f"doc,source,target,label\n\n{row}\n")
    said = cli(
        "predict", sample_run, tmp_path / "a.txt", "--pins", tmp_path / "pins.csv", fails=True
    ).stderr
    assert saying in said and "pins.csv, line 3" in said


@pytest.mark.parametrize("seed", range(6))
def test_places_are_those_that_some_fitting_order_gives(seed):
    prediction = made_up(6, seed, tempre.START_POINTS, reach=2)
    places = prediction.ordering.places
    before = {
        (p.source, p.target)[:: 1 if p.label == "BEFORE" else -1]
        for p in tempre.closure(prediction.document.pairs, prediction.scheme)
        if p.label != "SIMULTANEOUS"
    }
    orders = [o for o in permutations(places) if all(o.index(a) < o.index(b) for a, b in before)]
    assert tuple(places) in orders
    for name, (first, last) in places.items():
        assert (first, last) == (min(own := [order.index(name) + 1 for order in orders]), max(own))
    assert ("?" in str(prediction)) == (len(orders) > 1)


@pytest.mark.parametrize("seed", range(3))
def test_any_two_events_relate_as_the_closure_says_and_the_chain_shows_it(seed):
    prediction = made_up(9, seed, reach=3)
    closed = tempre.closure(prediction.document.pairs, prediction.scheme)
    known = {
        (p.source, p.target): p.label
        for own in closed
        for p in (own, own.flipped(prediction.scheme))
    }
    for ends in combinations([event.id for event in prediction.events], 2):
        explained = prediction.relation(*ends)
        assert explained.label == known.get(ends, "VAGUE")
        follows = {p.key[1:] for p in tempre.closure(explained.chain, prediction.scheme)}
        assert bool({ends, ends[::-1]} & follows) == (ends in known)


def test_a_row_for_each_event_keeps_text_as_text():
    prediction = hostile()
    rows = list(csv.DictReader(prediction.render("events").splitlines()))
    assert [row["text"].removeprefix("'") for row in rows] == HOSTILE
    assert not any(cell.startswith(("=", "@", "-")) for row in rows for cell in row.values())
    assert [record["position"] for record in prediction.event_records()] == [1, 2, 3, 4, 5, 6]


def annotated():
    spans = [(TEXT.index(w), TEXT.index(w) + len(w)) for w in ("gave\r\nup", "left", "slept")]
    events = [tempre.Mention(f"e{n}", *span) for n, span in enumerate(spans)]
    labels = [("e0", "e1", "BEFORE"), ("e2", "e1", "INCLUDES"), ("e0", "e1", "CAUSES")]
    relations = [
        tempre.Relation(a, b, own, 1, own, "causal" if own == "CAUSES" else "temporal")
        for a, b, own in labels
    ]
    return prediction_of(TEXT, events, relations)


def claims(document):
    spans = {event.id: (event.start, event.end) for event in document.events}
    return (
        document.text,
        sorted(spans.values()),
        {(spans[p.source], spans[p.target], p.label) for p in document.pairs},
    )


@pytest.mark.parametrize("name", ["story.label-studio.json", "story.doccano.jsonl", "story.ann"])
def test_each_tools_format_survives_a_round_trip(tmp_path, name, cli, sample_run):
    annotated().save(tmp_path / name)
    [document] = tempre.load_data(tmp_path / name, dev=0, test=0).splits["train"]
    assert claims(document) == claims(annotated().document) and document.id == "story"
    [row] = read_rows(cli("predict", sample_run, tmp_path).stdout)
    assert [event["text"] for event in row["events"]] == ["gave\r\nup", "left", "slept"]


def test_many_documents_go_to_one_array_or_to_pairs_of_files(cli, sample_run, tmp_path):
    texts = write_rows(tmp_path / "in.jsonl", [{"id": name, "text": STORY} for name in "ab"])
    tasks = json.loads(cli("predict", sample_run, texts, "--format", "label-studio").stdout)
    assert [task["data"]["doc"] for task in tasks] == ["a", "b"]
    (tmp_path / "out").mkdir()
    (tmp_path / "out/b.txt").write_text("mine")
    cli("predict", sample_run, texts, "--format", "brat", "--out", tmp_path / "out", fails=True)
    kept = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert (kept["a.txt"], kept["b.txt"], sorted(kept)) == (
        STORY,
        "mine",
        ["a.ann", "a.txt", "b.txt"],
    )


@pytest.mark.parametrize("shift", [0, 2])
def test_offsets_in_utf_16_or_in_characters_find_the_same_words(tmp_path, shift):
    text, spans = (
        "\U0001f600\U0001f600 It rained and cleared.",
        [(6 + shift, 12 + shift), (17 + shift, 24 + shift)],
    )
    entities = [
        {"id": n, "label": "Event", "start_offset": a, "end_offset": b}
        for n, (a, b) in enumerate(spans)
    ]
    doccano = {
        "id": 7,
        "text": text,
        "entities": entities,
        "relations": [{"from_id": 0, "to_id": 1, "type": "before"}],
    }
    result = [
        {
            "id": f"x{n}",
            "type": "labels",
            "value": {"start": a, "end": b, "text": word, "labels": ["EVENT"]},
        }
        for n, ((a, b), word) in enumerate(zip(spans, ("rained", "cleared"), strict=True))
    ]
    result.append(
        {
            "type": "relation",
            "from_id": "x1",
            "to_id": "x0",
            "direction": "left",
            "labels": ["BEFORE"],
        }
    )
    task = {
        "id": 7,
        "data": {"text": text},
        "annotations": [{"result": result}],
        "predictions": [12],
    }
    for row in (doccano, task):
        [document] = tempre.load_data(write_rows(tmp_path / "a.json", [row]), dev=0, test=0).splits[
            "train"
        ]
        assert claims(document)[2] == {((6, 12), (17, 24), "BEFORE")}
