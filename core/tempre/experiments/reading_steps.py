"""A timeline made by only the first steps that follow a reading, to tell what each step adds."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from tempre.data.gold import DayRange, pointed_days
from tempre.errors import TempreError
from tempre.prediction.by_reader import ByReader
from tempre.prediction.kept_reading import KeptReading
from tempre.runs.measuring import rows_of
from tempre.scoring.reading_measures import ListedRow
from tempre.scoring.tagger import tagged
from tempre.text.documents import Document
from tempre.text.readings import Reading, When

Step: TypeAlias = Literal["heads", "order", "calendar", "pointers"]
LAST_STEP: Step = "pointers"


@dataclass(frozen=True)
class Steps:
    """`reading` is what the pipeline's reader made of the `document`."""

    pipeline: ByReader
    document: Document
    reading: Reading

    def rows(self, up_to: Step) -> list[ListedRow]:
        if up_to == "pointers":
            return self._predicted(self.reading)
        best = _with_best_pointers(self.reading)
        if up_to == "calendar":
            return self._predicted(best)
        undated = replace(best, events=[replace(event, when={}) for event in best.events])
        rows = self._predicted(undated) if up_to == "order" else _by_votes(best)
        days = self._tagged_days(best)
        return [ListedRow(row.id, row.start, row.end, *days[row.id]) for row in rows]

    def _predicted(self, reading: Reading) -> list[ListedRow]:
        kept, reader = KeptReading(reading, self.document.text), self.pipeline.reader
        kept.date_threshold, kept.order_threshold = reader.date_threshold, reader.order_threshold
        pipeline = replace(self.pipeline, reader=kept)
        try:
            [scored] = pipeline.scored([self.document])
            return rows_of(pipeline.finished(self.document, scored, tells=False))
        except TempreError as error:
            raise TempreError(f"Document {self.document.id}: {error}") from error

    def _tagged_days(self, reading: Reading) -> dict[str, list[str | None]]:
        """With no calendar, a time has the value that the tagger finds for it unaided."""
        found = tagged(self.document, self.pipeline.tagger).times
        times = []
        for time in reading.times:
            same = (other for other in found if other.start < time.end and time.start < other.end)
            value = next((other.attributes.get("value") for other in same), None)
            times.append(replace(time, value=time.value or value))
        least = self.pipeline.reader.date_threshold
        events = [
            replace(event, when={max(event.when, key=event.when.__getitem__): 1.0})
            if event.when and sum(event.when.values()) >= least
            else replace(event, when={})
            for event in reading.events
        ]
        days, _ = pointed_days(Reading(events, times), self.document.date)
        return {
            name: [
                None if day == far else str(np.datetime64(day, "D"))
                for day, far in zip(ends, DayRange(), strict=True)
            ]
            for name, ends in days.items()
        }


def _with_best_pointers(reading: Reading) -> Reading:
    """No pointer has a runner-up. `t1` and `~t1` name one time, so they count together."""
    events = []
    for event in reading.events:
        targets = {pointer: When.of(pointer).start for pointer in event.when}
        chances: dict[str | None, float] = dict.fromkeys(targets.values(), 0.0)
        for pointer, target in targets.items():
            chances[target] += event.when[pointer]
        best = max(chances, key=chances.__getitem__, default=None)
        when = {pointer: event.when[pointer] for pointer in targets if targets[pointer] == best}
        events.append(replace(event, when=when))
    times = [
        replace(time, origin=dict(Counter(time.origin).most_common(1))) for time in reading.times
    ]
    return replace(reading, events=events, times=times)


def _by_votes(reading: Reading) -> list[ListedRow]:
    """With no decoder, events are sorted by how many are expected before them, less those after."""
    firsts = reading.first_tellings()
    lateness = dict.fromkeys(firsts.values(), 0.0)
    for (earlier, later), chance in reading.order.items():
        lateness[firsts[earlier]] -= chance
        lateness[firsts[later]] += chance
    listed = [event for event in reading.events if event.id in lateness]
    listed.sort(key=lambda event: (lateness[event.id], event.start))
    return [ListedRow(event.id, event.start, event.end) for event in listed]
