"""Time taggers are held to valid spans and values, and to the document's date alone."""

from datetime import date

from tempre.scoring.tagger import tagged
from tempre.temporal.dating import dated
from tempre.testing.suite import Suite, require
from tempre.text.documents import Document

STORY = "The mill opened in 1987. It shut yesterday, and is to be sold today or next year."
AWKWARD = [
    "",
    " \n",
    "\U0001f327 Zo\u00eb left\r\nin 1987",
    "0000 99/99/9999 30 February 44 BC 25:61",
]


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

    def _found(self, text: str, written: str | None) -> list[tuple[int, int, str]]:
        times = tagged(dated(Document("check", text), written), self.plugin).times
        return [(own.start, own.end, own.attributes.get("value", "")) for own in times if own.end]
