"""Working each time's value out again, so that the model's own is used only as a last resort."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

import tempre
from tempre import Document, Reading
from tempre_plugins.readers.llm.grounding import DAY_OF_WRITING, day_of_writing
from tempre_plugins.readers.llm.pieces import shown

# How far a date is trusted whose words the model and the tagger read differently. It is shown,
# but bounds no other.
DISPUTED = 0.6
_SOME_DAY = "2001-06-13"
_DAY = 86_400
_OTHER_FIGURES = "the words have other figures"
_FIGURES = re.compile(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d\d")
_SMALL_WORD = re.compile(r"(?i)on|in|at|of|the|an?|by|from|to|and|until|since|about|around|during")
_CONJUNCTION = re.compile(r"(?i)\b(?:after|before|since|following|prior\s+to)\s$")
_OTHER_SIGN = str.maketrans("+-", "-+")
_EPOCH = datetime(1970, 1, 1)
_UNITS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")
_OFFSET = re.compile(
    r"([+-])P(?=.*\d)(?:(\d{1,4})Y)?(?:(\d{1,5})M)?(?:(\d{1,5})W)?(?:(\d{1,6})D)?"
    r"(?:T(?=\d)(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,6})S)?)?"
)


class Verdict(NamedTuple):
    """`time` is what goes into the reading, and `value` is what it comes to.

    `objection` says what is wrong with the model's claim. An `unchecked` time rests on it alone.
    A `withheld` one has no value, since neither the model's nor the tagger's can be trusted.
    """

    time: Reading.Time
    value: str | None
    objection: str | None = None
    unchecked: bool = False
    withheld: bool = False
    disputed: bool = False


class Values:
    """`verdicts` has one for each time of the reading, by id."""

    def __init__(self, document: Document, reading: Reading, tagger: tempre.TimeTagger) -> None:
        self.document, self.reading = document, reading
        self._times = {time.id: time for time in reading.times}
        self._places = {n.id: n.start for nodes in (reading.events, reading.times) for n in nodes}
        meanings = tagger.meanings(document, [(time.start, time.end) for time in reading.times])
        self._meanings = {
            time.id: _as_tagged(document, time, meaning)
            for time, meaning in zip(reading.times, meanings, strict=True)
        }
        self._tagged = bytearray(len(document.text))
        for time in document.times:
            self._tagged[time.start : time.end] = b"\1" * (time.end - time.start)
        firsts = reading.first_tellings()
        starts: dict[str, list[str]] = {first: [] for first in firsts.values()}
        for event in reading.events:
            found = (re.match(r"~?(t\d+|date)", pointer) for pointer in event.when)
            starts[firsts[event.id]] += [start[1] for start in found if start]
        # By event, the times in which any of its tellings has it start.
        self._starts = {name: starts[first] for name, first in firsts.items()}
        self._starting: dict[str, list[Reading.Event]] = defaultdict(list)
        tellings: dict[str, list[Reading.Event]] = defaultdict(list)
        for event in reading.events:
            tellings[firsts[event.id]].append(event)
            for pointer in event.when:
                self._starting[pointer.lstrip("~<>").partition("..")[0]].append(event)
        self._tellings = {name: tellings[first] for name, first in firsts.items()}
        self.verdicts: dict[str, Verdict] = {}
        for name in self._after_their_origins():
            self.verdicts[name] = self._verdict(self._times[name])

    def checked(self) -> Reading:
        def trust(pointer: str) -> float:
            named = [self.verdicts[name] for name in re.findall(r"t\d+", pointer)]
            return min(
                (0 if v.withheld else DISPUTED if v.disputed else 1 for v in named), default=1
            )

        withheld = {name for name, verdict in self.verdicts.items() if verdict.withheld}
        times = [self.verdicts[name].time for name in self._times if name not in withheld]
        return replace(
            self.reading,
            events=[
                replace(event, when={p: float(trust(p)) for p in event.when if trust(p)})
                for event in self.reading.events
            ],
            times=[replace(t, origin={}) if withheld & {*t.origin} else t for t in times],
        )

    def _meaning(self, time: Reading.Time) -> tempre.TimeTagger.Meaning:
        """As the calendar will take it, once the time has this origin."""
        if not (name := next(iter(time.origin), None)):
            return self._meanings[time.id]
        tellings = sorted(self._tellings.get(name, ()), key=lambda event: event.id != name)
        origin = [self._times[name]] if name in self._times else tellings
        return self._meanings[time.id].in_context(self._starting[time.id], origin)

    def _sources(self, time: Reading.Time) -> list[str]:
        return [source for name in time.origin for source in self._starts.get(name, [name])]

    def _after_their_origins(self) -> Iterable[str]:
        """Of times that are counted from each other in a circle, one gets no reference."""
        done: dict[str, None] = {}
        for name in self._times:
            path = {} if name in done else {name: None}
            while path:
                sources = self._sources(self._times[next(reversed(path))])
                waiting = [
                    s for s in sources if s in self._times and s not in done and s not in path
                ]
                if waiting:
                    path[waiting[0]] = None
                else:
                    done[path.popitem()[0]] = None
        return done

    def _value_of(self, name: str, seen_from: Reading.Time) -> str | None:
        if name == DAY_OF_WRITING:
            return day_of_writing(self.document, seen_from.start)
        return self.verdicts[name].value if name in self.verdicts else None

    def _verdict(self, time: Reading.Time) -> Verdict:
        # TIMEX3 would take a bare 14 for a century.
        if time.value and not (
            re.match(r"(BC)?[\dX]{4}|T\d|\.\./", time.value) and _period(time.value)
        ):
            mended = self._verdict(replace(time, value=None))
            return mended._replace(objection="its value is no date of the calendar")
        if time.offset and not _OFFSET.fullmatch(time.offset):
            return self._verdict(replace(time, offset=None))
        known = [v for name in self._sources(time) if _period(v := self._value_of(name, time))]
        reference = min(known, key=lambda v: (not _dated(v), _length(v)), default=None)
        # Words that the tagger knows are left to it, also where it sees no date in this context.
        meaning = self._meanings[time.id]
        if self._dates_its_clause(time):
            return self._by_the_model(time, reference)._replace(unchecked=False)
        if meaning.offset or _period(meaning.value(reference) or meaning.value(_SOME_DAY)):
            return self._by_the_tagger(time, reference)
        return self._by_the_model(time, reference)

    def _dates_its_clause(self, time: Reading.Time) -> bool:
        """In "it shut, two days after a barge hit it", the hit lies two days before.

        This is for such a sentence where the tagger, in context too, counts forward.
        """
        offset, places = self._meanings[time.id].offset, self._places
        return bool(
            time.offset
            and offset
            and offset == self._meaning(time).offset
            and _same_distance(time.offset.translate(_OTHER_SIGN), offset)
            and not _same_distance(time.offset, offset)
            and _CONJUNCTION.search(self.document.text, time.start, time.end + 1)
            and any(places.get(name, time.end) < time.start for name in time.origin)
            and any(
                time.id in self._starts[e.id] and e.start >= time.end for e in self.reading.events
            )
        )

    def _by_the_tagger(self, time: Reading.Time, reference: str | None) -> Verdict:
        meaning, claimed = self._meaning(time), time.value
        worked, bare = meaning.value(reference), replace(time, offset=None, value=None)
        if time.offset and meaning.offset and not _same_distance(time.offset, meaning.offset):
            # With the other sign, the two do not even count from the same thing.
            return _disputed(
                bare, time.offset, meaning.offset, worked, time.offset[0] == meaning.offset[0]
            )
        ours, theirs = _period(worked), _period(claimed)
        if not claimed or not ours or ours.frame != theirs.frame:
            guessed = _dated(claimed) and not _dated(worked)
            return self._without_reference(time, worked) if guessed else Verdict(bare, worked)
        whole = bool(meaning.offset) or self._all_tagged(time)
        if not _mostly_alike(ours, theirs):
            return _disputed(bare, claimed, worked, worked, whole)
        if _length(claimed) < _length(worked) and _length(worked) > _DAY:
            if figures := _FIGURES.search(self.document.text, time.start, time.end):
                # Which of 03/04 is the month may depend on the language, which the model knows.
                if sorted(map(int, figures.groups())) == sorted(
                    map(int, re.findall(r"-(\d\d)", claimed[:10]))
                ):
                    return Verdict(replace(bare, value=claimed), claimed, unchecked=True)
                return Verdict(bare, worked, f"the model has {claimed}, but {_OTHER_FIGURES}")
            if not whole:  # The tagger knows the year of "14. Mai 2021", but not the rest.
                return self._by_the_model(time, reference)
        return Verdict(bare, worked)

    def _without_reference(self, time: Reading.Time, worked: str | None) -> Verdict:
        """The claim stands if the date, or a time before it, is a reference that leads to it."""
        claimed = _period(time.value)
        bare = replace(time, offset=None, value=None)
        earlier = [name for name in self.verdicts if self._times[name].start < time.start]
        for name in () if time.origin else (DAY_OF_WRITING, *reversed(earlier)):
            counted = replace(bare, origin={name: 1.0})
            found = _period(value := self._meaning(counted).value(self._value_of(name, time)))
            if found and _within(found, claimed) and _within(claimed, found):
                return Verdict(counted, value)
        objection = f"the model has {time.value}, but counts it from nothing that has such a date"
        return Verdict(bare, worked, objection)

    def _by_the_model(self, time: Reading.Time, reference: str | None) -> Verdict:
        """The tagger does not know the words. The sum, the figures and the year can be checked."""
        claimed, bare = time.value, replace(time, value=None)
        if time.offset and time.origin:
            worked = _shifted(reference, time.offset)
            objection = None
            if _dated(claimed) and not worked:
                objection = f"the model has {claimed}, but counts it from nothing that has a date"
            elif _dated(claimed) and not _meet(_period(claimed), _period(worked)):
                objection = f"the model has {claimed}, but {reference} {time.offset} is {worked}"
            # The calendar counts whole days, where the words may also name the hour.
            if claimed and worked and not objection and "T" in claimed and "T" not in time.offset:
                return Verdict(time, claimed, unchecked=True)
            return Verdict(bare, worked, objection, unchecked=True, disputed=bool(objection))
        if claimed and (objection := self._against_the_text(time, claimed, reference)):
            return Verdict(replace(bare, offset=None), None, objection, withheld=True)
        return Verdict(replace(time, offset=None), claimed, unchecked=bool(claimed))

    def _against_the_text(
        self, time: Reading.Time, claimed: str, reference: str | None
    ) -> str | None:
        words = self.document.text[time.start : time.end]
        numbers = {int(figures) for figures in re.findall(r"\d{1,9}", words)}
        years = {number for number in numbers if 1000 <= number < 2200}
        days = {number for number in numbers if 0 < number <= 31}
        year = int(claimed[:4]) if re.match(r"\d{4}", claimed) else None
        if "/" in claimed and (numbers or re.search(r"\b[IVX]{2}", words)):
            return None  # A century, a decade or a week.
        wrong_day = (
            days and re.fullmatch(r".{4}-\d\d-\d\d", claimed) and int(claimed[8:]) not in days
        )
        if wrong_day or (years and year and year not in years and "T" not in claimed):
            return f"the model has {claimed}, but {_OTHER_FIGURES}"
        if year and claimed[:4] not in self.document.text and year % 100 not in numbers:
            anchors = re.findall(r"\d{4}", f"{reference} {self.document.date}")
            if all(abs(year - int(anchor)) > 1 for anchor in anchors):
                return f"the model has {claimed}, but the text does not give that year"
        return None

    def _all_tagged(self, time: Reading.Time) -> bool:
        """Whether the tagger took in all of the words, but for such as "on" and "the"."""
        words = re.compile(r"\d+|[^\W\d]+").finditer(self.document.text, time.start, time.end)
        return all(self._tagged[word.start()] or _SMALL_WORD.fullmatch(word[0]) for word in words)


def _as_tagged(
    document: Document, time: Reading.Time, meaning: tempre.TimeTagger.Meaning
) -> tempre.TimeTagger.Meaning:
    """The job's own tagger may know more of a complete date, as by tagger.day_first."""
    plain = meaning.value(None)
    inside = (t for t in document.times if time.start <= t.start < t.end <= time.end)
    values = (
        t.attributes.get("value") for t in inside if _FIGURES.search(document.text, t.start, t.end)
    )
    value = next(values, None)
    if _dated(value) and _dated(plain) and _length(value) < _length(plain):
        return tempre.TimeTagger.Meaning(lambda _reference: value)
    return meaning


def _disputed(
    time: Reading.Time, claimed: str, found: str | None, value: str | None, trusted: bool
) -> Verdict:
    objection = f"the model has {claimed}, but the words give {found}"
    return Verdict(time, value if trusted else None, objection, withheld=not trusted, disputed=True)


def _period(value: str | None) -> Any:
    """Its `start` and `end` in seconds, and its `frame`, or None without a place in time."""
    time = tempre.Mention("t", 0, 0, {"value": value or ""})
    return tempre.time_periods(Document("", "", times=[time])).get("t")


def _dated(value: str | None) -> bool:
    return bool((period := _period(value)) and period.frame == "calendar")


def _length(value: str | None) -> int:
    return int(_period(value).end - _period(value).start)


def _within(inner: Any, outer: Any) -> bool:
    return bool(outer.start <= inner.start and inner.end <= outer.end)


def _meet(first: Any, second: Any) -> bool:
    return bool(first.start < second.end and second.start < first.end)


def _mostly_alike(first: Any, second: Any) -> bool:
    """As a month and its day are, or two notions of "late summer"."""
    shared = min(first.end, second.end) - max(first.start, second.start)
    return bool(2 * shared >= min(first.end - first.start, second.end - second.start))


def _distance(offset: str) -> relativedelta | None:
    if not (found := _OFFSET.fullmatch(offset)):
        return None
    amounts: dict[str, Any] = dict(zip(_UNITS, map(int, found.groups("0")[1:]), strict=True))
    return relativedelta(**amounts) * int(f"{found[1]}1")


def _same_distance(first: str, second: str) -> bool:
    ends = [_shifted(f"{_SOME_DAY}T12:00", offset) for offset in (first, second)]
    return None in ends or _meet(*map(_period, ends))


def _shifted(value: str | None, offset: str) -> str | None:
    """An offset of days or more leads to whole days."""
    with suppress(OverflowError, ValueError):
        if _dated(value) and (distance := _distance(offset)) is not None:
            period = _period(value)
            ends = (
                _EPOCH + timedelta(seconds=s) + distance for s in (period.start, period.end - 1)
            )
            size = len("2001-06-13T12:00" if "T" in offset and "T" in str(value) else _SOME_DAY)
            return "/".join(dict.fromkeys(end.isoformat()[:size] for end in ends))
    return None


def notices_of(document: Document, verdicts: Sequence[Verdict]) -> list[str]:
    """Each disagreement, and the values that rest on the model alone."""

    def words(verdict: Verdict) -> str:
        return repr(shown(document.text, (verdict.time.start, verdict.time.end))[:60])

    notices = []
    for verdict in verdicts:
        if verdict.objection:
            outcome = (
                f"{verdict.value} is used" if verdict.value else "The model's value is not used"
            )
            notices.append(f"For {words(verdict)}, {verdict.objection}. {outcome}.")
    if unchecked := [verdict for verdict in verdicts if verdict.unchecked]:
        listed = (f"{words(v)} as {v.time.value or v.time.offset}" for v in unchecked)
        notices.append(
            f"The tagger cannot check these, so they rest on the model alone: {', '.join(listed)}."
        )
    return notices
