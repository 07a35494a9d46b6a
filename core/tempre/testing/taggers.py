"""Time taggers are held to valid spans, values and meanings, and to the document's date alone."""

import re
from datetime import date
from itertools import pairwise

from tempre.scoring.tagger import TimeTagger, tagged
from tempre.temporal.dating import dated
from tempre.temporal.periods import period_of
from tempre.testing.suite import Suite, require
from tempre.text.documents import Document
from tempre.text.readings import Reading

STORY = "The mill opened in 1987. It shut yesterday, and is to be sold today or next year."
AWKWARD = [
    "",
    " \n",
    "\U0001f327 Zo\u00eb left\r\nin 1987",
    "0000 99/99/9999 30 February 44 BC 25:61",
]
REFERENCES = [
    None,
    "2003-12-31",
    "2003",
    "2004-02-29T23:30",
    "1990/1994",
    "../1902-03",
    "XXXX-03-14",
]
_OFFSET = re.compile(r"[+-]P(?:T?\d+(?:\.\d+)?[YMWDHS])+")


class TaggerSuite(Suite):
    def check_gives_valid_times_for_any_text(self) -> None:
        for text in (*AWKWARD, STORY):
            for written in (None, "2003-12-31", "2003", "2003-02-28T09:30"):
                self._found(text, written)

    def check_tags_the_same_again(self) -> None:
        first = self._found(STORY, "2003-12-31")
        self._found("It rained on 1 May 1950.", "1950-05-02")
        require(first == self._found(STORY, "2003-12-31"), "An earlier text changes its answer.")

    def check_never_reads_the_clock(self) -> str | None:
        values = [value for _, _, value in self._found(STORY, None)]
        years = tuple(str(date.today().year + step) for step in (-1, 0, 1))
        require(
            not any(value.startswith(years) for value in values),
            f"Without a date, it gives the values {values}. Leave relative times unresolved.",
        )
        return None if values else "it finds no time in an English text"

    def check_gives_valid_meanings_for_any_words(self) -> None:
        for text in (*AWKWARD, STORY):
            words = [word.span() for word in re.finditer(r"\S+", text)]
            spans = [*words, *((first[0], second[1]) for first, second in pairwise(words))]
            meanings = self.plugin.meanings(dated(Document("check", text), "2003-12-31"), spans)
            require(len(meanings) == len(spans), "`meanings` must give one for each span.")
            for meaning, (start, end) in zip(meanings, spans, strict=True):
                place = f"For {text[start:end]!r}"
                _check_meaning(meaning, place)
                event = Reading.Event("e1", *words[-1], status="plan")
                for origin in (
                    [],
                    [Reading.Time("t1", *words[0])],
                    [Reading.Event("e2", *words[0])],
                ):
                    _check_meaning(meaning.in_context([event], origin), f"{place} in context")

    def _found(self, text: str, written: str | None) -> list[tuple[int, int, str]]:
        times = tagged(dated(Document("check", text), written), self.plugin).times
        return [(t.start, t.end, t.attributes.get("value", "")) for t in times if t.end]


def _check_meaning(meaning: TimeTagger.Meaning, place: str) -> None:
    require(isinstance(meaning, TimeTagger.Meaning), f"{place}, it gives no TimeTagger.Meaning.")
    require(meaning.side in (-1, 0, 1), f"{place}, the side is none of -1, 0 and 1.")
    require(
        meaning.offset is None or bool(_OFFSET.fullmatch(meaning.offset)),
        f"{place}, the offset {meaning.offset!r} is no signed duration, like -P2W.",
    )
    values = [*map(meaning.value, REFERENCES)]
    for value in filter(None, values):
        period_of(value)
    again = [*map(meaning.value, REFERENCES[::-1])][::-1]
    require(values == again, f"{place}, an earlier reference changes the value.")
