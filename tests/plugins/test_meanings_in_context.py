"""What the English tagger makes of a time, once the calendar tells it how a reading uses it."""

import re

import pytest

import tempre
from tempre.temporal.calendar.calendar import Calendar
from tempre.temporal.dating import dated

THURSDAY = "2025-11-06"
# [id words], [id>pointer words], or [id>pointer!status words]
MARK = re.compile(r"\[(\w+)(?:>(\w+))?(?:!(\w+))? ([^]]+)\]")


def dates_of(marked, written=THURSDAY):
    events, times = [], []
    for found in MARK.finditer(marked):
        name, target, status, words = found.groups()
        start = len(MARK.sub(r"\4", marked[: found.start()]))
        span, pointer = (start, start + len(words)), {target: 1.0} if target else {}
        if name[0] == "e":
            event = tempre.Reading.Event(name, *span, when=pointer, status=status or "happened")
            events.append(event)
        else:
            times.append(tempre.Reading.Time(name, *span, pointer))
    document = dated(tempre.Document("text", MARK.sub(r"\4", marked)), written)
    tagger = tempre.load_plugin("tagger", "english-rules")
    meanings = tagger.meanings(document, [(time.start, time.end) for time in times])
    by_id = {time.id: meaning for time, meaning in zip(times, meanings, strict=True)}
    return Calendar(tempre.Reading(events, times), by_id, written).dates()


def days(marked, written=THURSDAY):
    """Those of the event e9."""
    found = dates_of(marked, written).events["e9"]
    return "/".join(dict.fromkeys(day or ".." for day in (found.earliest, found.latest)))


RESIGNED = "The mayor [e1>t1 resigned] on [t1>date Thursday]"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (f"{RESIGNED}, [t2>e1 a week after] prosecutors [e9>t2 charged] her.", "2025-10-30"),
        (f"{RESIGNED}, [t2>t1 a week after] prosecutors [e9>t2 charged] her.", "2025-10-30"),
        (f"{RESIGNED}, only [t2>e1 two days] before the [e9>t2 vote].", "2025-11-08"),
        (f"{RESIGNED} ([t2>e1 the day after] the [e9>t2 raid]).", "2025-11-05"),
        (f"{RESIGNED}, [t2>e1 shortly after] the [e9>t2 raid].", "../2025-11-06"),
        (f"{RESIGNED}. This comes [t2>e1 ten days after] a [e9>t2 raid].", "2025-10-27"),
        (
            "[t2>e1 A week after] she was [e9>t2 charged], she [e1>t1 quit] on [t1 6 May 2020].",
            "2020-04-29",
        ),
        # In these the words count forward, as they say.
        (f"{RESIGNED} and [e9>t2 left] town, [t2>e1 a week after] resigning.", "2025-11-13"),
        (f"{RESIGNED}, and [t2>e1 a week after] that she [e9>t2 left].", "2025-11-13"),
        (f"{RESIGNED}. However, [t2>e1 a week after] her speech she [e9>t2 left].", "2025-11-13"),
        (f"{RESIGNED}, [t2>e1 a week later] she [e9>t2 left].", "2025-11-13"),
    ],
)
def test_what_a_time_is_said_to_follow_is_counted_backward(marked, expected):
    assert days(marked) == expected


def test_a_time_that_points_to_its_own_object_keeps_its_sign():
    marked = "She [e1>t2 quit], [t2>{} a week after] she was [e2>{} charged] on [t1 6 May 2020]."
    assert dates_of(marked.format("e2", "t1")).times["t2"].offset == "+P1W"
    assert dates_of(marked.format("e1", "t2")).times["t2"].offset == "-P1W"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("I [e9>t1!plan fly] out [t1>date Monday].", "2025-11-10"),
        ("Pump [e9>t1 swap] [t1>date Monday].", "2025-11-03"),
        ("Support [e9>t1!plan ends] [t1>date March 31].", "2026-03-31"),
        ("It is a shame that he [e9>t1 quit] on [t1>date 2 February].", "2025-02-02"),
        ("It was postponed, and on [t1>date Tuesday] I [e9>t1 heard] why.", "2025-11-04"),
        ("The game was scheduled for [t1>date Tuesday] but not [e9>t1!not held].", "2025-11-04"),
        # A reading may leave its statuses out.
        ("It will [e9>t1 open] on [t1>date Monday].", "2025-11-10"),
        # A plan cannot lie years before the day of writing.
        ("You joined in [t1 2012]. We [e9>t2!plan meet] on [t2>t1 October 28].", ".."),
    ],
)
def test_plans_lie_ahead_and_what_happened_behind(marked, expected):
    assert days(marked) == expected


def test_this_week_lies_ahead_for_a_plan_on_a_sunday():
    marked = "The law [e9>t1!plan starts] [t1>date this week]."
    assert days(marked, "2025-11-09") == "2025-11-10/2025-11-16"
    assert days(marked, "2025-11-10") == "2025-11-10/2025-11-16"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[t1 9 May 1872]\n\nThe mare [e9>t2 bolted] on [t2>t1 Monday].", "1872-05-06"),
        ("We sailed on [t1 9 May 1872] and [e9>t2 landed] on [t2>t1 Monday].", "1872-05-13"),
        ("We sailed on [t1 9 May 1872].\nWe [e9>t2 landed] on [t2>t1 Monday].", "1872-05-13"),
        ("Date: [t1 12 December 2017]\n\nIt [e9>t2 broke] on [t2>t1 9 April].", "2017-04-09"),
        ("Admitted: [t1 12 December 2017]\n\nShe [e9>t2 left] on [t2>t1 9 April].", "2018-04-09"),
        ("[t1 2 April 1833]\n\nHe [e9>t2 rose] on [t2>t1 the 25th].", "1833-03-25"),
        ("It left at [t1 07:15 on 8 May 2023]. You [e9>t2 wrote] on [t2>t1 30 May].", "2023-05-30"),
        (
            "[t1 1 February 2016] Let\n[t2>t1 3 June] Warned\n[t3>t1 21 November] [e9>t3 Sued]",
            "2016-11-21",
        ),
    ],
)
def test_prose_looks_back_from_a_heading_and_stories_and_lists_run_on(marked, expected):
    assert days(marked, None) == expected


def test_what_happened_is_not_after_the_day_of_writing():
    marked = "We refused it on [t1 27 August 2025]. The [e9>t2 scan] of [t2>t1 3 February] is fine."
    assert days(marked) == "2025-02-03"


def test_last_month_is_not_counted_from_a_year_of_the_story():
    assert days("You bought it in [t1 2011]. We [e9>t2 wrote] [t2>t1 last month].") == ".."
    diary = "[t1 March 1942]\n\nWe [e9>t2 moved] [t2>t1 last month]."
    assert days(diary, None) == "1942-02-01/1942-02-28"


def test_an_age_counts_only_from_a_birth_or_a_stated_age():
    later = " She [e9>t2 married] at [t2>e1 age 28]."
    assert days("She was [e1>t1 born] in [t1 1950]." + later) == "1978-01-01/1979-12-30"
    assert days("She was [e1>t1 crowned] in [t1 1950]." + later) == ".."
    assert days("A 48-year-old [e1>t1 came] in [t1 2018]." + later) == "1997-01-01/1999-12-31"


@pytest.mark.parametrize("entry", ["{} {}", "{}: {}", "- {} - {}", "| {} | {} |"])
@pytest.mark.parametrize(
    ("heads", "expected"),
    [
        (("0215", "1145", "1600"), "1955-08-17"),
        (("1145", "1930", "2240"), "1955-08-17"),
        (("1914", "1918", "1939"), "1918-01-01/1918-12-31"),
        (("0800", "1918", "1989"), "1918-01-01/1918-12-31"),
        (("2030", "2050", "2100"), "2050-01-01/2050-12-31"),
    ],
)
def test_four_figures_that_head_a_logs_entries_are_no_years(entry, heads, expected):
    first, second, third = heads
    rows = [(first, "Smoke"), (f"[t2>t1 {second}]", "Fire [e9>t2 out]"), (third, "Under way")]
    lines = ["Deck log, [t1 17 August 1955]", *(entry.format(*row) for row in rows)]
    assert days("\n".join(lines), written=None) == expected


def test_a_log_that_runs_past_midnight_is_tagged_with_the_next_day():
    text = "3 May 2021\n1950 Door forced\n2310 Police came\n0040 Door boarded"
    tagged = tempre.load_plugin("tagger", "english-rules").tag(tempre.Document("log", text))
    assert [value for *_, value in tagged][1:] == [
        "2021-05-03T19:50",
        "2021-05-03T23:10",
        "2021-05-04T00:40",
    ]
