"""JSON objects as people and language models save them.

They may stand one a line, in an array, pretty-printed, in Markdown fences, or in joined files.
"""

import io
import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tempre.errors import TempreError, some_of
from tempre.files import PathLike, read_text

log = logging.getLogger(__name__)

LONGEST_ROW = 50_000_000
# What a stream opened with `surrogateescape` gives for bytes that are not UTF-8.
UNDECODED = re.compile("[\udc80-\udcff]")
_GAP = re.compile(r"[\s,\ufeff]*")
_ARRAY = re.compile(r"\[\s*(?:[{\]]|\Z)")


class Row(NamedTuple):
    """`number` is the line in JSON Lines proper, and otherwise counts the objects."""

    content: dict[str, Any]
    place: str
    line: int
    number: int


def read_rows(path: PathLike) -> Iterator[Row | TempreError]:
    return parse_rows(io.StringIO(read_text(path), newline=""), str(path))


def read_sound_rows(path: PathLike) -> Iterator[Row]:
    """Raises at the first fault."""
    for row in read_rows(path):
        if isinstance(row, TempreError):
            raise row
        yield row


def parse_rows(lines: Iterable[str], file: str) -> Iterator[Row | TempreError]:
    """Each object, or what is wrong where it stands. It reads on after a fault."""
    return iter(_Parser(lines, file))


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(items)
    if len(found) < len(items):
        [(key, _)] = Counter(key for key, _ in items).most_common(1)
        raise ValueError(f"the key {key!r} is given twice")
    return found


class _Parser:
    """`text` holds whole lines, and `line` is the number of the one that `at` points into.

    `open_array` is the line of a [ that awaits its ], or -1 if a fault may have hidden the ].
    """

    def __init__(self, lines: Iterable[str], file: str) -> None:
        self.lines, self.file = iter(lines), file
        self.decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
        self.text, self.at, self.line = "", 0, 1
        self.number = self.last_line = self.open_array = self.fences = 0
        self.one_a_line, self.any_sound = True, False

    def __iter__(self) -> Iterator[Row | TempreError]:
        # Until a fence shows that they are prose, lines without an object are faults.
        strays: list[int] = []
        prose: list[int] = []
        while self._skip_gap():
            text, at = self.text, self.at
            if text[at] == "{":
                yield from map(self._stray, strays)
                strays.clear()
                yield self._row()
            elif _ARRAY.match(text, at) and self.open_array <= 0:
                self.open_array, self.one_a_line = self.line, False
                self.at += 1
            elif text[at] == "]" and self.open_array:
                self.open_array = 0
                self.at += 1
            else:
                if text.startswith(("```", "~~~"), at):
                    self.fences, self.one_a_line = self.fences + 1, False
                    if self.fences == 1:
                        prose, strays = strays, []
                else:
                    (prose if self.fences and not self.fences % 2 else strays).append(self.line)
                self._skip_line()
        yield from map(self._stray, strays)
        if self.open_array > 0:
            yield TempreError(
                f"{self.file}, line {self.open_array}: the array is never closed, so the file may "
                "be cut short. Restore its end, or add the ]."
            )
        if prose:
            lines = some_of(map(str, prose))
            log.warning("%s: skipped the text outside code fences, on lines %s.", self.file, lines)

    def _stray(self, line: int) -> TempreError:
        return TempreError(f"{self.file}, line {line}: not a JSON object. Write one object a line.")

    def _read_more(self, characters: int) -> bool:
        more = []
        for line in self.lines:
            more.append(line.rstrip("\r\n") + "\n")
            if (characters := characters - len(line)) <= 0:
                break
        if more:
            done = self.text.rfind("\n", 0, self.at) + 1
            self.text, self.at = self.text[done:] + "".join(more), self.at - done
        return bool(more)

    def _move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _skip_line(self) -> None:
        self._move(self.text.index("\n", self.at) + 1)

    def _fill(self) -> bool:
        return self.at < len(self.text) or self._read_more(1)

    def _skip_gap(self) -> bool:
        while self._fill():
            self._move(_GAP.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text):
                return True
        return False

    def _row(self) -> Row | TempreError:
        line, shares_line = self.line, self.line == self.last_line
        content, end = self._object()
        self.one_a_line &= not shares_line and self.text.find("\n", self.at, end) < 0
        self.number, self.last_line = line if self.one_a_line else self.number + 1, line
        place = f"{self.file}, line {line}" + f", object {self.number}" * shares_line
        if isinstance(content, str):
            self._skip_broken()
            return TempreError(f"{place}: not valid JSON ({content}). Correct it.")
        undecoded = UNDECODED.search(self.text, self.at, end)
        self._move(end)
        self.any_sound = True
        if undecoded:
            return TempreError(f"{place}: not UTF-8. Save the file as UTF-8.")
        return Row(content, place, line, self.number)

    def _object(self) -> tuple[dict[str, Any] | str, int]:
        """The object at `at` and where it ends, or why it is none."""
        while True:
            try:
                return self.decoder.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                size, unfinished = len(self.text) - self.at, error.pos == len(self.text)
                if unfinished and size <= LONGEST_ROW and self._read_more(size):
                    continue
                line = self.line + self.text.count("\n", self.at, error.pos)
                place = f"line {line}, " * (line != self.line) + f"column {error.colno}"
                cause = f"{error.msg.removesuffix(' at')} at {place}"
                return "it never ends" if unfinished else cause, self.at
            except (ValueError, RecursionError) as error:
                return str(error), self.at

    def _skip_broken(self) -> None:
        """On to the next line that starts an object no deeper than the broken one."""
        column = self.at - self.text.rfind("\n", 0, self.at) - 1
        onward = re.compile(rf"\ufeff?[ \t]{{0,{min(column, 80)}}}(?:\{{|```|~~~)")
        self.open_array = -1 if self.open_array else 0
        self._skip_line()
        if not (self.one_a_line and self.any_sound):
            while self._fill() and not onward.match(self.text, self.at):
                self._skip_line()
