"""Reading a file of readings, for corpora and readers."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tempre.data.formats import readings
from tempre.data.formats.corpus_header import check_format, scheme_and_notice
from tempre.data.formats.json_lines import parse_document
from tempre.data.formats.sources import Entry
from tempre.errors import TempreError
from tempre.files import PathLike
from tempre.json_rows import Row, read_sound_rows
from tempre.temporal.dating import dated, parse_date
from tempre.temporal.schemes import START_POINTS
from tempre.text.documents import Document
from tempre.text.readings import WORKED_OUT, Reading, When


class ReadingRow(NamedTuple):
    """`document` has the reading's events, its order as start-point pairs, and the date."""

    document: Document
    reading: Reading
    genre: str | None


def read_readings(
    path: PathLike, texts: Mapping[str, str] | None = None, *, recount: bool = False
) -> list[ReadingRow]:
    """Each row of a file of readings, as its `document`, `reading` and `genre`.

    A row may have the `sha256` of its text in place of `text`, which `texts` then gives by id.
    A row may also be one of tempre's JSON predictions. With `recount`, values that tempre counted
    are left out, so that they follow a corrected pointer or a pin.
    """
    return [_parsed(row, texts or {}, recount) for row in read_sound_rows(path)]


def _parsed(row: Row, texts: Mapping[str, str], recount: bool) -> ReadingRow:
    try:
        check_format(row.content)
        given = _with_text(row.content, texts)
        predicted = readings.is_prediction(given)
        if predicted:
            given, order = _as_reading(given)
        if recount and isinstance(given.get("times"), list):
            given = {**given, "times": [*map(_uncounted, given["times"])]}
        document = parse_document(given, f"reading-{row.number}")
        if given.get("date"):
            document = dated(document, parse_date(given["date"]))
        entry = readings.with_reading(Entry(document, row.place), given)
    except TempreError as error:
        raise TempreError(f"{row.place}: {error}") from None
    reading = replace(entry.reading, order=order) if predicted else entry.reading
    pairs = dict.fromkeys(readings.start_pairs(reading))
    return ReadingRow(replace(entry.document, pairs=tuple(pairs)), reading, entry.genre)


def _uncounted(time: Any) -> Any:
    counted = isinstance(time, dict) and time.get("value") == time.get(WORKED_OUT)
    return {**time, "value": None} if counted and time.get("from") else time


def _as_reading(row: Mapping[str, Any]) -> tuple[dict[str, Any], dict[tuple[str, str], float]]:
    """A row of JSON predictions as that of a reading, and its order with its probabilities."""
    scheme = scheme_and_notice(row)[0] or START_POINTS
    try:
        outside = {time["id"]: time for time in row.get("times", ()) if not time["end"]}
        # An earlier release says that an event lies in a time, and not whether words state it.
        likely = [r for r in row.get("time_relations", ()) if r["probability"] > 0.5]
        lies_in = {
            r["source"]: f"~{r['target']}"
            for r in sorted(likely, key=lambda r: r["probability"])
            if r["label"] in ("IS_INCLUDED", "SIMULTANEOUS")
        }
        events = [{"when": lies_in.get(event["id"]), **event} for event in row["events"]]
        for event in events:
            if event["when"] and When.of(event["when"]).start in outside:
                event["when"] = None
        pins = [*_pins_of(row, {name: time["value"] for name, time in outside.items()})]
        times = [
            {**time, "from": None} if time.get("from") in outside else time
            for time in row.get("times", ())
            if time["end"]
        ]
        beliefs = (
            (r["source"], r["target"], r["label"], 1.0 if r.get("pinned") else r["probability"])
            for r in row["relations"]
        )
        order = readings.strict_order(beliefs, scheme)
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"lacks {error}" if isinstance(error, KeyError) else "has a value of the wrong kind"
        raise TempreError(f"This is a prediction of tempre's, but {cause}. Restore it.") from None
    return {**row, "events": events, "times": times, "pins": pins}, order


def _pins_of(prediction: Mapping[str, Any], values: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Its pinned relations and the user's wordings. `values` are of the times without words."""
    for relation in (*prediction["relations"], *prediction.get("time_relations", ())):
        if relation.get("pinned"):
            ends = {end: values.get(relation[end]) or relation[end] for end in ("source", "target")}
            is_on = relation["label"] == "IS_INCLUDED" and relation["target"] in values
            yield ends | {"label": "ON" if is_on else relation["label"]}
    for event in prediction["events"]:
        for label, words in zip(("WHO", "WHAT"), event.get("wording", ()), strict=False):
            if words:
                yield {"source": event["id"], "target": words, "label": label}


def _with_text(row: Mapping[str, Any], texts: Mapping[str, str]) -> Mapping[str, Any]:
    if "text" in row or "sha256" not in row:
        return row
    name = str(row.get("id"))
    if name not in texts:
        raise TempreError(f"{name} has a hash in place of its text, and no text is given for it.")
    if hashlib.sha256(texts[name].encode(errors="replace")).hexdigest() != row["sha256"]:
        raise TempreError(f"The text of {name} is not the one that was labelled. Restore it.")
    return {**row, "text": texts[name]}
