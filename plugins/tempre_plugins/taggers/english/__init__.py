"""The rule-based English time tagger."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import tempre
from tempre_plugins.taggers.english.adapting import Words
from tempre_plugins.taggers.english.cleaning import Cleaned
from tempre_plugins.taggers.english.matching import found_in
from tempre_plugins.taggers.english.resolving import Resolver
from tempre_plugins.taggers.english.rulebook import rulebook
from tempre_plugins.taggers.english.shifting import with_shifts
from tempre_plugins.taggers.english.spans import SpanReader


class EnglishRules(tempre.TimeTagger):
    """English dates, times, durations and sets, by rules that need no model."""

    class Options(tempre.Options):
        day_first: bool | None = None
        """Whether 03/08/2021 is in August, where no other date of the document shows it."""
        rules: Path | None = None
        """A TOML file of further words and rules, which win over the built-in ones."""

    options: Options

    def check(self) -> None:
        if self.options.rules:
            rulebook(self.options.rules)

    def tag(self, document: tempre.Document) -> Iterator[tuple[int, int, str, str | None]]:
        rules, cleaned = rulebook(self.options.rules), Cleaned(document)
        text = cleaned.document.text
        resolver = Resolver(cleaned.document, rules, self.options.day_first)
        for start, end, kind, value in resolver.resolved(with_shifts(found_in(text, rules), text)):
            yield cleaned.given_place(start), cleaned.given_place(end), kind, value

    def meanings(
        self, document: tempre.Document, spans: Sequence[tuple[int, int]]
    ) -> list[tempre.TimeTagger.Meaning]:
        rules, cleaned = rulebook(self.options.rules), Cleaned(document)
        spans = [(cleaned.place_of(start), cleaned.place_of(end)) for start, end in spans]
        reader = SpanReader(cleaned.document, spans, rules, self.options.day_first)
        return [Words(reader, cleaned, start, end).meaning() for start, end in spans]
