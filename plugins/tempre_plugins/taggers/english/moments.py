"""Places in the calendar, at any grain, and their TIMEX3 values."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from dateutil.relativedelta import relativedelta

# Coarsest first, each with its length.
GRAINS: dict[str, dict[str, Any]] = {
    "century": {"years": 100},
    "decade": {"years": 10},
    "year": {"years": 1},
    "half": {"months": 6},
    "season": {"months": 3},
    "quarter": {"months": 3},
    "month": {"months": 1},
    "week": {"days": 7},
    "weekend": {"days": 7},
    "day": {"days": 1},
    "part": {"days": 1},
    "hour": {"hours": 1},
    "minute": {"minutes": 1},
    "second": {"seconds": 1},
}
SEASONS = {"SP": 3, "SU": 6, "FA": 9, "WI": 12}
PARTS = {"MO": 8, "AF": 14, "EV": 19, "NI": 22}
# Stands in for a year that is not known, and has a 29 February.
SOME_YEAR = 2000


@dataclass(frozen=True)
class Moment:
    """`when` lies within it. What is `unknown` is made up, so that steps can still be counted."""

    when: datetime
    grain: str
    unknown: Literal["", "year", "day"] = ""
    zone: str = ""

    def reaches(self, grain: str) -> bool:
        """Whether it is known at least this finely."""
        return list(GRAINS).index(self.grain) >= list(GRAINS).index(grain)

    def stepped(self, count: float, unit: str) -> "Moment":
        [(name, size)] = GRAINS[unit].items()
        if name in ("years", "months"):
            step = relativedelta(months=round(count * size * (12 if name == "years" else 1)))
        else:
            step = relativedelta(**{name: count * size})
        return replace(self, when=self.when + step)

    def value(self) -> str:
        when, grain = self.when, self.grain
        year, week, _ = when.isocalendar()
        if grain not in ("week", "weekend"):
            year = when.year - (grain == "season" and when.month < 3)
        head = "XXXX" if self.unknown else f"{year:04}"
        day = "XXXX-XX-XX" if self.unknown == "day" else f"{head}-{when:%m-%d}"
        weeks = f"{head}-W{'XX' if self.unknown else f'{week:02}'}"
        values = {
            "century": head[:2],
            "decade": head[:3],
            "year": head,
            "half": f"{head}-H{(when.month + 5) // 6}",
            "season": f"{head}-{list(SEASONS)[(when.month - 3) % 12 // 3]}",
            "quarter": f"{head}-Q{(when.month + 2) // 3}",
            "month": day[:7],
            "week": weeks,
            "weekend": f"{weeks}-WE",
            "day": day,
            "part": f"{day}T{min(PARTS, key=lambda part: abs(PARTS[part] - when.hour))}",
            "second": f"{day}T{when:%H:%M:%S}{self.zone}",
        }
        return values.get(grain, f"{day}T{when:%H:%M}{self.zone}")
