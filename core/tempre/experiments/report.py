"""Writing results as CSV, Markdown, LaTeX and one HTML page."""

import base64
import re
from collections.abc import Sequence
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2

from tempre.experiments.tables import Section, TextTable, explained
from tempre.files import csv_text, written_whole

LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{bracket: f"{{{bracket}}}" for bracket in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "\n": " ",
    }
)


def write(
    folder: Path,
    sections: Sequence[Section],
    rows: Sequence[dict[str, Any]],
    notices: list[str],
    command: str,
) -> None:
    tables = [table for section in sections for table in section.tables]
    contents = {
        "results.csv": _csv(rows),
        "tables.md": "\n".join(map(markdown, tables)),
        "tables.tex": "\n".join(map(latex, tables)),
        "report.html": _page(sections, rows, notices=notices, command=command),
    }
    for name, content in contents.items():
        with written_whole(folder / name) as draft:
            draft.write_text(content, encoding="utf-8", newline="")


def _csv(rows: Sequence[dict[str, Any]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return csv_text([columns, *(map(row.get, columns) for row in rows)])


def markdown(table: TextTable) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))

    lines = [[*map(plain, table.header)], ["---"] * len(table.header)]
    lines += [[*map(plain, row)] for row in table.rows]
    return f"### {plain(table.title)}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(table: TextTable) -> str:
    """It needs the booktabs package."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cell.translate(LATEX_ESCAPES) for cell in cells) + r" \\"

    lines = [
        r"\begin{table*}\centering\small",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}\toprule",
        line(table.header) + r" \midrule",
        *map(line, table.rows),
        r"\bottomrule\end{tabular}",
        rf"\caption{{{table.title.translate(LATEX_ESCAPES)}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _page(sections: Sequence[Section], rows: Sequence[dict[str, Any]], **shown: object) -> str:
    from tempre.experiments.plots import chart

    charts = [svg and base64.b64encode(svg.encode()).decode() for svg in map(chart, sections)]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    return templates.get_template("report.html").render(
        sections=list(zip(sections, charts, strict=True)),
        failed=[row for row in rows if row["status"] == "failed"],
        corpora=dict.fromkeys(row["data"] for row in rows),
        seeds=sorted({row["seed"] for row in rows}),
        version=metadata.version("tempre"),
        date=date.today().isoformat(),
        explained=explained,
        **shown,
    )
