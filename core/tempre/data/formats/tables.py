"""Rows with named columns, from CSV as spreadsheets save it or from JSON."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import zip_longest

from tempre.errors import TempreError
from tempre.files import PathLike, read_text
from tempre.json_rows import Row, parse_rows

SEPARATORS = ",;\t|"
_JSON = re.compile(r"^\s*(?:\[\s*)?\{|\A\s*\[?\s*\]?\s*\Z", re.MULTILINE)


def read_table(path: PathLike, columns: Collection[str]) -> Iterator[Row]:
    """The header is the first line with all the `columns`. An empty cell is left out of its row."""
    text = read_text(path)
    if _JSON.search(text):
        for row in parse_rows(io.StringIO(text, newline=""), str(path)):
            if isinstance(row, TempreError):
                raise row
            yield row
        return
    try:
        yield from _csv_rows(text, str(path), columns)
    except csv.Error as error:
        raise TempreError(f"{path} is not valid CSV: {error}. Check its quotes.") from None


def _csv_rows(text: str, file: str, columns: Collection[str]) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    for skipped, line in enumerate(lines, start=1):
        for separator in SEPARATORS:
            header = [
                name.strip().lower()
                for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            ]
            if set(columns) <= set(header):
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise TempreError(
                        f"{file}, line {skipped}: two columns are named {twice[0]}. Rename one."
                    )
                reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
                for cells in reader:
                    number = skipped + reader.line_num
                    if [cell.strip() for cell in cells] == ["```"]:
                        continue
                    named = zip_longest(header, (cell.strip() for cell in cells), fillvalue="")
                    content = {name: _as_typed(cell) for name, cell in named if cell}
                    if "" in content:
                        raise TempreError(
                            f"{file}, line {number}: {content['']!r:.40} is in no named column. "
                            f"Put a cell that holds a {separator!r} in quotes, or name the column."
                        )
                    if content and [*map(str.lower, content.values())] != list(content):
                        yield Row(content, f"{file}, line {number}", number, number)
                return
    raise TempreError(
        f"{file}, line 1: not a JSON object, and no line names the columns {', '.join(columns)}. "
        "Write one object a line, or give the table a header."
    )


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell
