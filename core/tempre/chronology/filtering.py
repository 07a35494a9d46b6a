"""Choosing rows by date, words and source."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from tempre.chronology.days import day_number, has_date, meet, span_of
from tempre.chronology.lexicon import stem
from tempre.chronology.rows import Row
from tempre.errors import TempreError, some_of
from tempre.output.date_words import value_words
from tempre.temporal.dating import given_date
from tempre.temporal.periods import DAY, day_of, period_of

_WORD = re.compile(r"\w+")


class Filter:
    """A row must pass all that are given. `Chronology.filtered` says what each means."""

    def __init__(
        self,
        since: object = None,
        until: object = None,
        words: str | None = None,
        source: str | Iterable[str] = (),
    ) -> None:
        self.since, self.until, self.words = given_date(since), given_date(until), words or ""
        self.sources = [source] if isinstance(source, str) else [*source]
        self.days = _days(self.since)[0], _days(self.until)[1]
        if self.days[0] > self.days[1]:
            raise TempreError(f"The range from {since} until {until} has no day. Swap the two.")

    def described(self) -> Iterator[str]:
        yield from [f"from {value_words(self.since)} on"] * bool(self.since)
        yield from [f"up to {value_words(self.until)}"] * bool(self.until)
        yield from [f'with the words "{self.words}"'] * bool(self.words)
        yield from [f"told in {' or '.join(self.sources)}"] * bool(self.sources)

    def check_sources(self, names: Sequence[str]) -> None:
        for pattern in self.sources:
            if not any(_fits(name, pattern) for name in names):
                raise TempreError(f"No document is named like {pattern!r}. Try {some_of(names)}.")

    def passes(self, row: Row) -> bool:
        return self._in_range(row) and self._has_words(row) and self._has_source(row)

    def _in_range(self, row: Row) -> bool:
        if not (self.since or self.until):
            return True
        return (has_date(row) or bool(row.earliest and row.latest)) and meet(
            span_of(row), self.days
        )

    def _has_words(self, row: Row) -> bool:
        if not self.words:
            return True
        told = [row.statement, *(text for s in row.sources for text in (s.statement, s.quote))]
        text = " ".join(told).casefold()
        stems = set(map(stem, _WORD.findall(text)))
        return all(
            stem(word) in stems or re.search(rf"(?<!\w){re.escape(word)}", text)
            for word in self.words.casefold().split()
        )

    def _has_source(self, row: Row) -> bool:
        names = {
            location.doc for source in row.sources for location in (source.location, *source.copies)
        }
        return not self.sources or any(_fits(name, p) for name in names for p in self.sources)


def _fits(name: str, pattern: str) -> bool:
    name, pattern = name.casefold(), pattern.casefold()
    return pattern in name or fnmatchcase(name, pattern)


def _days(date: str | None) -> tuple[float, float]:
    period = period_of(date.partition("T")[0]) if date else None
    if not period:
        return -math.inf, math.inf
    return day_number(day_of(period.start)), day_number(day_of(period.end - DAY))
