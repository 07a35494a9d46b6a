"""Date measures of the calendar and the tagger, given gold pointers, statuses and order.

    python tests/benchmarks/gold_pointers.py [train|dev|test] [--with-values]

It reads the corpus `readings` and its scorer, reading.py, from TEMPRE_DATA. Gold values and
offsets are withheld, unless --with-values is given.
"""

import argparse
import os
import runpy
from itertools import pairwise, product
from pathlib import Path

import tempre
from tempre.temporal.calendar.calendar import Calendar
from tempre.temporal.dating import dated
from tempre.text.readings import Reading


def reading_of(row, with_values):
    def sure(candidate):
        return {candidate: 1.0} if candidate else {}

    events = [
        Reading.Event(
            *(e[key] for key in ("id", "start", "end")),
            when=sure(e["when"]),
            status=e.get("status") or "happened",
            retells=e["retells"],
        )
        for e in row["events"]
    ]
    given = ("offset", "value") if with_values else ()
    times = [
        Reading.Time(t["id"], t["start"], t["end"], sure(t["from"]), *(t[key] for key in given))
        for t in row["times"]
    ]
    groups = (both for line in row["order"] for both in pairwise(line))
    return Reading(events, times, {pair: 1.0 for both in groups for pair in product(*both)})


def dates_of(row, tagger, with_values=False):
    reading = reading_of(row, with_values)
    spans = [(time.start, time.end) for time in reading.times]
    meanings = tagger.meanings(dated(tempre.Document(row["id"], row["text"]), row["date"]), spans)
    by_id = {time.id: meaning for time, meaning in zip(reading.times, meanings, strict=True)}
    return Calendar(reading, by_id, row["date"]).dates(reading.order)


def prediction_of(row, dates):
    def shown(day):
        # The scorer knows no year before 1.
        return day if day and day[:4] >= "0001" and day[4] == "-" else None

    events = [
        event | {"earliest": shown(date.earliest), "latest": shown(date.latest)}
        for event in row["events"]
        for date in [dates.events[event["id"]]]
    ]
    listed = [event["id"] for event in row["events"] if not event["retells"]]
    return {"id": row["id"], "events": events, "timeline": listed}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", default="dev", choices=["train", "dev", "test"])
    parser.add_argument("--with-values", action="store_true")
    options = parser.parse_args()
    folder = Path(os.environ["TEMPRE_DATA"], "readings")
    scorer = runpy.run_path(str(folder / "reading.py"))
    rows = scorer["rows"](folder / f"{options.split}.jsonl")
    tagger = tempre.load_plugin("tagger", "english-rules")
    predictions = [prediction_of(row, dates_of(row, tagger, options.with_values)) for row in rows]
    print(f"{'':10} precision recall  false ranges")
    for genre, figures in scorer["scores"](rows, predictions).items():
        shares = (figures[name] for name in ("date_precision", "date_recall", "false_ranges"))
        print(f"{genre:10}", *(f"{share!s:>8}" for share in shares))


if __name__ == "__main__":
    main()
