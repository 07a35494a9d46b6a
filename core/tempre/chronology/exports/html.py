"""A chronology as the page."""

from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from tempre.chronology import phrasing
from tempre.chronology.contents import Contents
from tempre.chronology.exports import Export
from tempre.chronology.rows import Row, Source
from tempre.errors import TempreError
from tempre.output.formats import html
from tempre.output.formats.html.views import correction_rows, document_data, source_data
from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.output.lookup import Lookup
from tempre.output.ordering import drawable

# A file holds the relations of its first documents, up to so many in all.
MOST_RELATIONS = 50_000

# After a correction, most documents are as they were.
_sources: WeakKeyDictionary[Lookup, dict[str, dict[str, Any]]] = WeakKeyDictionary()


def view_of(chronology: Contents, most_relations: int = MOST_RELATIONS) -> dict[str, Any]:
    if not chronology.predictions:
        raise TempreError("A page shows the documents' texts. Name them, and not a chronology.")
    numbers = {name: number for number, name in enumerate(chronology.predictions)}
    docs, room = [], most_relations
    for name, prediction in chronology.predictions.items():
        room -= len(prediction.relations) + 1
        docs.append(document_data(name, prediction, room >= 0 and drawable(prediction)))
    about = [phrasing.counted(len(docs), "document") if len(docs) > 1 else docs[0]["about"]]
    if chronology.filters:
        about.append(f"only rows {', '.join(chronology.filters)}")
    return {
        "title": phrasing.TITLE if len(docs) > 1 else docs[0]["name"],
        "about": " · ".join(filter(None, about)),
        "docs": docs,
        "rows": [_row(row, chronology, numbers) for row in chronology.rows],
        "unread": [vars(file) for file in chronology.unread],
        "corrections": correction_rows(chronology.corrections),
    }


def _row(row: Row, chronology: Contents, numbers: dict[str, int]) -> dict[str, Any]:
    sources = [_source(s, chronology.predictions[s.doc], numbers) for s in row.sources]
    dating = [s for s in sources if s["when"] and s["basis"] == row.basis]
    dating.sort(key=lambda source: source["when"] != row.when)
    disputed = any(conflict.about == "date" for conflict in row.conflicts)
    bounds = row.earliest and row.latest and not row.when and sources[0]["why"]
    why = dating[0]["why"] if dating else f"by the order, {bounds}" if bounds else ""
    # A second source bears an event out, and leaves only its date in doubt.
    doubted = sources[:1] if len(sources) == 1 else dating
    return {
        "who": row.who,
        "says": row.statement,
        "basis": row.basis if row.when else None,
        **{key: getattr(row, key) for key in ("when", "status", "earliest", "latest", "until")},
        "why": "" if disputed else why,
        "placed": row.placed,
        "sources": sources,
        "conflicts": [
            {"about": conflict.about, "versions": [*map(vars, conflict.versions)]}
            for conflict in row.conflicts
        ],
        "unsure": min((source["unsure"] for source in doubted), key=len, default=[]),
    }


def _source(source: Source, prediction: LabelledText, numbers: dict[str, int]) -> dict[str, Any]:
    known = _sources.setdefault(lookup_of(prediction), {})
    if source.event not in known:
        known[source.event] = source_data(prediction, source.event, 0)
    copies = [
        {"doc": numbers[doc], "start": start, "end": end} for doc, start, end in source.copies
    ]
    told = {"doc": numbers[source.doc], "who": source.who, "says": source.statement}
    return known[source.event] | told | {"copies": copies}


def _page(chronology: Contents, command: str | None = None) -> str:
    return html.head(command) + html.article(view_of(chronology)) + html.FOOT


EXPORT = Export([".html", ".htm"], _page)


def for_job(command: str | None) -> Export:
    return EXPORT._replace(content=partial(_page, command=command))
