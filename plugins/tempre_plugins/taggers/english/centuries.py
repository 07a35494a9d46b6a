"""Which century the year of 25.9.15 is in, where the document has no date."""

from collections.abc import Sequence
from typing import Any

from tempre_plugins.taggers.english.matching import Expression
from tempre_plugins.taggers.english.tense import is_of_a_life

# A short year belongs with a full one that is within this many years.
NEAR = 15
MODERN = 1700


class Centuries:
    """The years that a text writes in full show the century of those that it shortens.

    A birth or a death may be far from all else, so it shows nothing.
    """

    def __init__(self, text: str, found: Sequence[Expression]) -> None:
        self.years = {
            time.slots["year"]
            for time in found
            if time.slots.get("year", 0) >= 1000
            and "no_date" not in time.slots
            and not is_of_a_life(text, time.start)
        }

    def settle(self, slots: dict[str, Any]) -> None:
        """Writes a short year or decade in full, if just one century has it near a full year."""
        for slot in slots.keys() & {"year", "decade"}:
            if slots[slot] < 100 and "era" not in slots:
                near = {
                    full
                    for year in self.years
                    for full in [year + (slots[slot] - year + 50) % 100 - 50]
                    if abs(full - year) <= NEAR
                }
                if len(near) == 1:
                    slots[slot] = near.pop()

    def drop_stray_year(self, slots: dict[str, Any]) -> None:
        """In a text of modern years, the 146 of "23 May 146" is a page or a sum."""
        three_figures = 100 <= slots.get("year", 0) < 1000 and "era" not in slots
        if three_figures and "day" in slots and min(self.years, default=0) >= MODERN:
            del slots["year"]
