"""Short model-labelled texts, with dates out of order or with none, and scoring a run on them.

An event is marked `{word|rank}` or `{word|rank|day}`: a lower rank starts earlier, and the day is
given where the text states it. In times.toml, a time is marked `{words|type|value}`.
Rules and settings were chosen on the dev files. The test files are for the reported figures alone.
"""

import re
import tomllib
from itertools import pairwise, permutations
from pathlib import Path
from typing import NamedTuple

import tempre


class Text(NamedTuple):
    id: str
    text: str
    date: str | None
    marks: list[tuple]


def texts(name):
    rows = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    for number, row in enumerate(rows["texts"]):
        text, marks = "", []
        for index, piece in enumerate(re.split(r"[{}]", row["text"])):
            words, *fields = piece.split("|") if index % 2 else [piece]
            marks += [(len(text), len(text) + len(words), *fields)] * (index % 2)
            text += words
        yield Text(row.get("id", str(number)), text, row.get("date"), marks)


def _events(text, prediction):
    """For each mark, the predicted event on its word, or None."""
    return [
        next((e.id for e in prediction.events if e.start < end and start < e.end), None)
        for start, end, *_ in text.marks
    ]


def measured(run, name, show=False, **choices):
    """Order, reading order, the share of marked events that are found, and of stated days."""
    tallies = {"order": [], "reading": [], "found": [], "days": []}
    for text in texts(name):
        prediction = run(text.text, date=text.date, **choices)
        places = {event.id: place for place, event in enumerate(prediction.timeline())}
        marked = list(zip(text.marks, _events(text, prediction), strict=True))
        wrong = dict.fromkeys(text.marks, 0)
        for (first, a), (second, b) in permutations(marked, 2):
            if int(first[2]) < int(second[2]):
                tallies["order"].append(right := places.get(a, 10**6) < places.get(b, -1))
                tallies["reading"].append(first[0] < second[0])
                wrong[first] += not right
                wrong[second] += not right
        for (start, end, rank, *day), event in marked:
            days = prediction.days.get(event, (None, None))
            tallies["found"].append(event is not None)
            tallies["days"] += [days == (own, own) for own in day]
            if show and (wrong[start, end, rank, *day] > 1 or (day and days != (day[0],) * 2)):
                around = f"{text.text[max(start - 60, 0) : start]}[{text.text[start:end]}]"
                words = " ".join((around + text.text[end : end + 50]).split())
                print(text.id, wrong[start, end, rank, *day], event and days, *day, words)
    return {
        **{key: 100 * sum(own) / len(own) for key, own in tallies.items() if own},
        "pairs": len(tallies["order"]),
        "stated_days": len(tallies["days"]),
    }


def follows_swaps(run, name, most=2, show=False):
    """The share of swaps of two written dates that the timeline follows, and their number.

    Each date is the only one of its day, and stands in the sentence of an event of that day. Both
    state a year, or else share their year and their side of the text's date, as the tenses demand.
    The timeline must then list the two the other way round.
    """
    followed = []
    for text in texts(name):
        document = tempre.find_times(text.text, text.date)
        written = [t for t in document.times if re.search(r"\d", text.text[t.start : t.end])]
        values = [t.attributes.get("value") for t in written]
        dated = [
            (time, min(near, key=lambda mark: abs(mark[0] - time.start)))
            for time, value in zip(written, values, strict=True)
            if values.count(value) == 1 and "day" not in text.text[time.start : time.end]
            if (near := [m for m in text.marks if m[3:] == (value,) and _together(text, m, time)])
        ]

        def kind(time, text=text):
            year = re.search(r"\d{4}|[/.]\d\d?[/.]", text.text[time.start : time.end])
            value = time.attributes["value"]
            return "full" if year else (value[:4], value > (text.date or "9"))

        swaps = [(a, b) for a, b in pairwise(dated) if kind(a[0]) == kind(b[0])]
        for (first, one), (second, other) in swaps[:most]:
            a, b = (text.text[t.start : t.end] for t in (first, second))
            swapped = text.text[: first.start] + b + text.text[first.end : second.start] + a
            swapped += text.text[second.end :]
            marks = [
                tuple(at + (len(b) - len(a)) * (first.end <= m[0] < second.start) for at in m[:2])
                for m in (one, other)
            ]
            prediction = run(swapped, date=text.date)
            order = [event.id for event in prediction.timeline()]
            found = _events(text._replace(marks=marks), prediction)
            first_now = None not in found and order.index(found[0]) < order.index(found[1])
            followed.append(None not in found and first_now == (other[3] < one[3]))
            if show and not followed[-1]:
                print(text.id, a, b, found, *(swapped[slice(*mark)] for mark in marks))
    return 100 * sum(followed) / len(followed), len(followed)


def _together(text, mark, time):
    between = text.text[min(mark[1], time.end) : max(mark[0], time.start)]
    return not re.search(r"[.;]\s+[A-Z]", between)
