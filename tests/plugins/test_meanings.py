"""The English tagger's meanings, against stated values and against `datetime`."""

import random
import re
from collections import Counter
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dated_texts
import tempre
from benchmarks import meanings as benchmark
from tempre.temporal.dating import dated
from tempre.temporal.periods import period_of

TODAY = "2024-05-16"
DAYS = st.dates(date(1901, 1, 1), date(2098, 12, 31)) | st.sampled_from(
    [date(2020, 12, 31), date(2021, 1, 31), date(2024, 2, 29), date(2023, 3, 1)]
)
# The text with its span in brackets | the reference | the value | the offset
TABLE = """
[4 March 2024]                          | 1900-01-01       | 2024-03-04
On [Tue, 20 Oct 2009 23:57:18] he wrote |                  | 2009-10-20T23:57:18
[Thu May  5 00:00:16 CEST 2005]         |                  | 2005-05-05T00:00:16+02:00
[30.04.2018 18:09]                      |                  | 2018-04-30T18:09
[11 Dec 98]                             |                  | 1998-12-11
[2021Q2]                                |                  | 2021-Q2
[2021-W10]                              |                  | 2021-W10
[15 March 44 BC]                        |                  | BC0044-03-15
[0079-08-24]                            |                  | 0079-08-24
around [670]                            |                  | 0670
[**14 March** 2020]                     |                  | 2020-03-14
[3 APR\u0130L 2020]                          |                  | 2020-04-03
Born on [04/23/31]                      |                  | 1931-04-23
It expires [04/23/45]                   |                  | 2045-04-23
[30 February 2020]                      |                  |
at [1998] Elm Street                    |                  |
the Equality Act [2010]                 |                  |
At [1955] on 8/21/99                    | 1999-08-21       | 1999-08-21T19:55

[between 1710 and 1730]                 |                  | 1710/1730
Sometime between [1710] and 1730        |                  | 1710/1730
Between [1710] and 1730 he taught       |                  | 1710
[no later than March 1902]              |                  | ../1902-03
no later than [March 1902]              |                  | ../1902-03
no earlier than [1902]                  |                  | 1902/..
[the 2011-12 financial year]            |                  | 2011/2012
the [2011]-12 financial year            |                  | 2011/2012
[the 4th or 5th century BC]             |                  | BC04/BC03
1998\u2013[04]                               | 1998             | 2004
1608\u2013[9]                                |                  | 1609
1987\u2013[81]                               | 1987             |
on [9], 16 and 27 August 2011           |                  | 2011-08-09
[30 December to 2 January 2021]         |                  | 2020-12-30/2021-01-02
[October or September 2010]             |                  | 2010-09/2010-10
[the winter of 2006\u201307]                 |                  | 2006-WI
[from 9 to 11 pm]                       | 2020-05-01       | 2020-05-01T21:00/2020-05-01T23:00
[early 1998]                            |                  | 1998-01/1998-04
[the late 1950s]                        |                  | 1957/1959
[the last week of March 2020]           |                  | 2020-03-25/2020-03-31
[the first Monday in May 2020]          |                  | 2020-05-04
[the last day of the month]             | 2020-02-03       | 2020-02-29

[14 March]                              | 2019             | 2019-03-14
[14 March]                              |                  | XXXX-03-14
[14 March]                              | BC0044           | BC0044-03-14
[14 March]                              | 1990/1992        | 1990-03-14/1992-03-14
[2 January]                             | 2019-12-25       | 2020-01-02
[29 February]                           | 2023             |
The rent due on [1 April]               | 2024-05-16       | 2024-04-01
It will open in [February]              | 2024-05-16       | 2025-02
It was built in [July]                  | 2024-05-16       | 2023-07
It shut on [Friday]                     | 2024-05-16       | 2024-05-10
It will shut on [Friday]                | 2024-05-16       | 2024-05-17
[the Friday after]                      | 2024-05-16       | 2024-05-17
[Friday]                                |                  |
[the 12th]                              | 2020-05-01       | 2020-05-12
[the 12th]                              | 2020             |
[14:02]                                 | 2020-05-01       | 2020-05-01T14:02
[14:02]                                 | 2020-05          | 2020-05
[00:10]                                 | 2020-05-31T23:50 | 2020-06-01T00:10
On 1 May at 11:50 p.m. it hit. At [12:20 a.m.] | 2020-05-01 | 2020-05-02T00:20
On 1 May at 11:50 a.m. it hit. At [12:20 a.m.] | 2020-05-01 | 2020-05-01T00:20
[nine o'clock]                          | 2020-05-01       | 2020-05-01
[half past three in the afternoon]      | 2020-05-01       | 2020-05-01T15:30

[two days later]                        | 2025-03          | 2025-03               | +P2D
[two days later]                        |                  |                       | +P2D
[two days later]                        | ../2025-03-04    | ../2025-03-06         | +P2D
[two days later]                        | XXXX-12-31       | XXXX-01-02            | +P2D
[two weeks before] admission            | 2013-02          | 2013-01/2013-02       | -P2W
[two months after] the surgery          | 2020-05-01       | 2020-07               | +P2M
[The following year]                    | BC0001           | 0001                  | +P1Y
[three years and six months after]      | 2000-01-10       | 2003-07               | +P3Y6M
[four or five years later]              | 1886             | 1890/1891
[a few days ago]                        | 2020-05-10       | 2020-05-04/2020-05-08
[less than a month later]               | 2020-05-10       | 2020-05-10/2020-06-10 | +P1M
[within 30 days]                        | 1999-10-29       | 1999-10-29/1999-11-28 | +P30D
[the past two years]                    | 2007-05-03       | 2005-05/2007-05       | -P2Y
[three days after 4 March 2024]         | 1900-01-01       | 2024-03-07
[a week from Friday]                    | 2024-05-16       | 2024-05-24
[a week from] Friday                    | 2024-05-16       | 2024-05-24
[the week before last]                  | 2024-05-16       | 2024-W18              | -P2W
[June of the following year]            | 1924-06-21       | 1925-06               | +P1Y
[last night]                            | 2019-01-14T08:00 | 2019-01-13TNI         | -P1D
[aged 24]                               | 1931             | 1955/1956             | +P24Y
at the age of [24]                      | 1931-04-23       | 1955-04-23/1956-04-22 | +P24Y
Born in Leeds. [At twelve], she left    | 1943             | 1955/1956             | +P12Y
We dined [at six]                       | 1943             |
[in her thirties]                       | 1854             | 1884/1894
[POD 2]                                 | 2020-05-01       | 2020-05-03            | +P2D
[hospital day 3]                        | 2020-05-01       | 2020-05-03            | +P2D
[the third postoperative day]           | 2020-05-01       | 2020-05-04            | +P3D
[day 3] after surgery                   | 2020-05-01       | 2020-05-04            | +P3D
[day 3] of the stay                     | 2020-05-01       | 2020-05-03            | +P2D
a [3-day history] of cough              | 2020-05-01       | 2020-04-28            | -P3D
came with [seven days] of fever         | 2020-04-21       | 2020-04-14            | -P7D
[2/7 ago]                               | 2020-05-01       | 2020-04-29            | -P2D
[the same day]                          | 2020-10/2020-11  | 2020-10/2020-11       | +P0D
[the day of the crash]                  | 2020-05-01T10:00 | 2020-05-01            | +P0D
[that year]                             | 2019-04-04       | 2019
[that year]                             | XXXX-04-04       |
[at the time]                           | 2024-FA          | 2024-FA
[currently]                             | 2016-05-27T16:48 | 2016-05-27

my letter of [the 4th inst.]            | 1850-03-11       | 1850-03-04
my letter of [the 28th ult.]            | 1850-01-11       | 1849-12-28            | -P1M
due on [the 2d prox.]                   | 1850-03-11       | 1850-04-02            | +P1M
[Tuesday last]                          | 2024-05-16       | 2024-05-14
[Michaelmas last]                       | 1850-03-11       | 1849-09-29
[Whit Monday 1820]                      |                  | 1820-05-22
[Septr 3d, 1790]                        |                  | 1790-09-03
[the 22d of June 1790]                  |                  | 1790-06-22
[12 Feb. 1720/1]                        |                  | 1721-02-12
[the 9th of 3rd month 1760]             |                  | 1760-03-09
[12.ix.1921]                            |                  | 1921-09-12
[the XIV century]                       |                  | 13
[the 1990 s]                            |                  | 199
[the '00s]                              |                  | 200
[June 3rd 98]                           |                  | 1998-06-03
I left school in [sixty-two]            | 1990-01-01       | 1962
[4\u201314 May 1918]                         |                  | 1918-05-04/1918-05-14
[the night of 14/15 June]               | 1943             | 1943-06-14/1943-06-15
[the winter and spring of 2003]         |                  | 2002-WI/2003-SP
Logged [08/23/25 2010]                  |                  | 2025-08-23T20:10
In 2019: audit, [23 May 146] Minutes    | 2019             | 2019-05-23
[a week on Tuesday]                     | 2024-05-16       | 2024-05-28
[a week last Tuesday]                   | 2024-05-16       | 2024-05-07
[a fortnight today]                     | 2024-05-16       | 2024-05-30
He died on [Tuesday week]               | 2024-05-16       | 2024-05-07
It is adjourned to [this day fortnight] | 2024-05-16       | 2024-05-30
[Tuesday week]                          | 2024-05-16       |
[the following Tuesday]                 | 2024-03-05       | 2024-03-12
[the following winter]                  | 2020             | 2020-WI
[Monday 3rd]                            | 2024-05-16       | 2024-06-03
[the 2nd]                               | 2020-03-28       | 2020-04-02
[Monday]                                | 2009-07-11/2009-07-14 | 2009-07-13
[Saturday]                              | 1791             |
We met on [Wednesday]. Feb 25th. Rain   | 2024-05-16       | 2024-05-15
She had left in [the spring]            | 1851-11-06       | 1851-SP
at [New Year]                           | 2024-05-16       | 2023-12-31/2024-01-01
[midnight]                              | 2020-05-01T21:00 | 2020-05-02T00:00
[a quarter-past seven in the evening]   | 2020-05-01       | 2020-05-01T19:15
[one morning]                           | 2020-05-01       | 2020-05-01TMO
[the night after] the fight             | 2020-05-01       | 2020-05-01/2020-05-02
[exactly a year later]                  | 2018-03-31       | 2019-03-31            | +P1Y
[almost exactly a year later]           | 2018-03-31       | 2019                  | +P1Y
during [the next month]                 | 2020-05-10       | 2020-05-10/2020-06-10 | +P1M
[later in the century]                  | 1907             | 19
[at the material time]                  | 2003-06-10       | 2003
[ditto]                                 | 2003-06-10       | 2003-06-10
[on admission]                          | 2020-05-01T10:00 | 2020-05-01
[this a.m.]                             | 2020-05-01       | 2020-05-01TMO         | +P0D
[3 wks PTA]                             | 2020-05-22       | 2020-05-01            | -P3W
cough x [3/7]                           | 2020-05-04       | 2020-05-01            | -P3D
review [2/52]                           | 2020-05-01       | 2020-05-15            | +P2W
[2/52]                                  | 2020-05-01       |
[2/10]                                  | 2019-02-11       | 2019-02-10
[2/10]                                  | 2019-06-11       |
[Mon 3/6]                               | 2024-05-16       | 2024-06-03

[14 March] 2020                         |                  | 2020-03-14
on 3 [May 2021]                         |                  | 2021-05-03
[three days] later                      | 2020-05-01       | 2020-05-04            | +P3D
[10 am] yesterday                       | 2020-05-01       | 2020-04-30T10:00      | -P1D
It is shut [until June 1]               | 2024-05-16       | 2024-06-01
It was open [since March]               | 2024-05-16       | 2024-03
The years [from 1867] to 1878           |                  | 1867
It was on [Monday rammed] by a van      | 2024-05-16       | 2024-05-13
On [14 July 2006 one] of them left      |                  | 2006-07-14
She was six [at the] time               | 1990             | 1990
[the night shift]                       | 2020-05-01       |
[three working days later]              | 2020-05-01       |
[three days]                            | 2020-05-01       |
[every Monday]                          | 2020-05-01       |
[during the war]                        | 2020-05-01       |
[soon afterwards]                       | 2020-05-01       |
"""


def meanings(marked, written=TODAY, **options):
    pieces = re.split(r"[\[\]]", marked)
    ends = [len("".join(pieces[: n + 1])) for n in range(len(pieces))]
    document = dated(tempre.Document("text", "".join(pieces)), written)
    tagger = tempre.load_plugin("tagger", "english-rules", **options)
    return tagger.meanings(document, list(zip(ends[::2], ends[1::2], strict=False)))


@pytest.mark.parametrize("row", [" ".join(row.split()) for row in TABLE.splitlines() if row])
def test_values_and_offsets(row):
    marked, reference, value, offset, *_ = (cell.strip() or None for cell in f"{row}||".split("|"))
    for spelt in (marked, marked.replace(" ", "\r\n"), marked.replace(" ", "\u00a0 ")):
        [meaning] = meanings(spelt)
        assert (meaning.value(reference), meaning.offset) == (value, offset)


@pytest.mark.parametrize(
    ("side", "words"),
    [
        (1, "later|shortly afterwards|after the war|two days later|next Monday|later that day"),
        (-1, "earlier|recently|prior to this|last Friday|years ago|for 3 weeks|earlier this year"),
        (0, "at the time|14 March|in 1990|Friday|the same day|three days after 4 March 2024"),
    ],
)
def test_sides(side, words):
    assert {meanings(f"[{phrase}]")[0].side for phrase in words.split("|")} == {side}


def test_a_span_never_takes_the_words_of_another():
    week, friday = meanings("It is [a week from] [Friday].")
    assert (friday.value(TODAY), week.value("2024-05-17")) == ("2024-05-17", "2024-05-24")
    june, year = meanings("In [June] [last year].")
    assert june.value(year.value(TODAY)) == "2023-06"


@settings(max_examples=60, derandomize=True)
@given(DAYS, st.integers(1, 400), st.integers(0, 1439))
def test_counts_agree_with_datetime(day, count, minute):
    texts = f"[{count} days later]; [{count} weeks ago]; [POD {count}]; [hospital day {count}]"
    expected = [day + timedelta(days) for days in (count, -7 * count, count, count - 1)]
    assert [meaning.value(str(day)) for meaning in meanings(texts)] == [*map(str, expected)]
    moment = datetime(day.year, day.month, day.day) + timedelta(minutes=minute)
    [hours] = meanings(f"[{count} hours earlier]")
    earlier = moment - timedelta(hours=count)
    assert hours.value(f"{moment:%Y-%m-%dT%H:%M}") == f"{earlier:%Y-%m-%dT%H:%M}"


@settings(max_examples=40, derandomize=True)
@given(DAYS, st.integers(1, 90))
def test_an_age_has_just_the_days_on_which_one_is_that_old(born, age):
    def years_old(day):
        # Born on 29 February, one is a year older on the 28th of a common year.
        last_of_february = (day + timedelta(1)).month == 3 and day.month == 2
        reached = (day.month, 29 if last_of_february else day.day) >= (born.month, born.day)
        return day.year - born.year - (not reached)

    first, last = map(date.fromisoformat, meanings(f"[aged {age}]")[0].value(str(born)).split("/"))
    around = (first - timedelta(1), first, last, last + timedelta(1))
    assert [*map(years_old, around)] == [age - 1, age, age, age + 1]


def test_figures_that_read_two_ways_go_by_other_signs_and_say_so(caplog):
    assert meanings("On [03/08/2021].")[0].value(None) == "2021"
    assert meanings("On [03/08/2021].", day_first=True)[0].value(None) == "2021-08-03"
    assert meanings("On [03/08/2021].", "2021-08-05")[0].value(None) == "2021-08-03"
    assert meanings("On [03/08/2021] at [1630 CDT].")[0].value(None) == "2021-03-08"
    for reason in ("has no day", "near the document's other dates", "time zone is American"):
        assert reason in caplog.text


def test_bare_figures_in_another_span_show_the_order():
    assert meanings("Seen [4/10], again [17/10].")[0].value("2019") == "2019-10-04"
    assert meanings("Seen [4/10], again [10/17].")[0].value("2019") == "2019-04-10"


@pytest.mark.parametrize(
    ("marked", "value"),
    [
        ("Wounded [25.9.15]. Medals issued 1921.", "1915-09-25"),
        ("Wounded [25.9.15].", "2015-09-25"),
        ("Born in 1921. Seen [25.9.15].", "2015-09-25"),
        ("Fog on [14.2.44].", "1944-02-14"),
        ("It will expire on [14.2.44].", "2044-02-14"),
        ("In 1887 we moved. He came in [June '89].", "1889-06"),
        ("He came in [June '89].", None),
    ],
)
def test_an_undated_text_shows_its_own_century(marked, value):
    assert meanings(marked, None)[0].value(None) == value


def test_tagging_knows_old_forms_and_the_century_too():
    def values(text, written=None):
        times = tempre.find_times(text, written).times
        return [time.attributes["value"] for time in times if time.end]

    assert values("Yours of the 28th ult. came on the 3d inst.", "1850-01-11") == [
        "1849-12-28",
        "1850-01-03",
    ]
    assert values("Wounded 25/9/15, and sent home in 1921.") == ["1915-09-25", "1921"]


def test_a_users_words_and_rules_have_meanings(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        '[words.holiday]\n"burns night" = "01-25"\n'
        "[[rules]]\npattern = '{count:number} sleeps to go'\nslots = { step = 1, unit = 'day' }"
    )
    night, sleeps = meanings("[Burns Night], [three sleeps to go]", rules=rules)
    assert (night.value("2020"), sleeps.value(TODAY)) == ("2020-01-25", "2024-05-19")


def test_meanings_agree_with_the_marked_values_of_other_genres():
    tagger, agree = tempre.load_plugin("tagger", "english-rules"), Counter()
    for text in dated_texts.texts("times"):
        marks = [mark for mark in text.marks if mark[2] in ("DATE", "TIME") and period_of(mark[3])]
        document = dated(tempre.Document("text", text.text), text.date)
        for meaning, mark in zip(
            tagger.meanings(document, [m[:2] for m in marks]), marks, strict=True
        ):
            given, wanted = period_of(meaning.value(text.date) or "PXX"), period_of(mark[3])
            if given and given.frame == wanted.frame:
                agree[given.start < wanted.end and wanted.start < given.end] += 1
    assert agree[True] >= 55 and agree[False] <= 2


def test_any_words_and_any_reference_give_a_sound_value():
    words, chance = re.sub(r"[\[\]|]", " ", TABLE).split(), random.Random(0)
    words += ["0", "9999", "0000", "BC", "of", "to", "and", "after", "few", "years", "\n\n", "-"]
    references = [None, TODAY, "0001-01-01", "9999-12-31T23:59", "BC0001", "19", "1902/..", "?"]
    references += ["XXXX-02-29", "T10:30", "2020-W53", "BC0010/1990", "P3D", "2020-05-01TMO"]
    for _ in range(150):
        spans = (" ".join(chance.choices(words, k=chance.randint(1, 5))) for _ in range(8))
        for meaning in meanings(
            " ".join(f"[{span}]" for span in spans), chance.choice([None, TODAY])
        ):
            for value in filter(None, map(meaning.value, chance.sample(references, 4))):
                period_of(value)


def test_accuracy_on_the_readings(corpora):
    if not (corpora / "readings").is_dir():
        pytest.skip("TEMPRE_DATA has no readings")
    results = benchmark.judged(corpora / "readings", "dev")
    figures = benchmark.figures(Counter(kind for kinds, _ in results for kind in kinds))
    assert figures["right"] >= 96 and figures["apart"] <= 1 and figures["extra"] <= 10
