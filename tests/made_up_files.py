"""Mails, Outlook files, archives and bare PDFs, written for a test."""

import io
import struct
import zipfile
from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

from tempre.data.folders import read_documents
from tempre.text.parts import SILENT_KINDS

SAVED = Path(__file__).parent / "core" / "saved"
_END, _FREE, _SECTOR, _SMALL = 0xFFFFFFFE, 0xFFFFFFFF, 4096, 64


def found_in(folder, name, content):
    """The documents by name, and the reasons of what is unread."""
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else bytes(content))
    filed, unread = read_documents(path)
    return {file.name: file.document for file in filed}, {gap.name: gap.reason for gap in unread}


def document_in(folder, name, content):
    documents, unread = found_in(folder, name, content)
    assert (list(documents), unread) == ([name], {})
    return documents[name]


def day_of(document, words):
    return document.date_at(document.text.index(words))


def is_silent(document, words):
    return any(part.kind in SILENT_KINDS for part in document.parts_at(document.text.index(words)))


def mail(body="The pipe burst yesterday.", subtype="plain", **options):
    message = EmailMessage()
    message["From"] = "Zoë Okafor <zoe@example.org>"
    message["To"] = "tomas@example.com"
    message["Date"] = "Wed, 03 Mar 2021 23:30:00 -0800"
    message["Subject"] = "Flooded kitchen"
    message.set_content(body, subtype=subtype, **options)
    return message


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, inside in files.items():
            archive.writestr(name, inside)
    return content.getvalue()


def pdf(*pages, catalog=""):
    """A page is its drawing commands, or lines as (x, y, words) with y from the foot."""
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", ""]
    fonts = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for page in pages:
        if not isinstance(page, str):
            page = "\n".join(f"BT /F 12 Tf {x} {y} Td ({words}) Tj ET" for x, y, words in page)
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
        objects.append(f"<</Type/Page/MediaBox[0 0 612 792]{fonts}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{number} 0 R" for number in range(4, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    content, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Root 1 0 R/Size {size}>>\nstartxref\n{len(content)}\n%%EOF\n"
    return f"{content}xref\n0 {size}\n{table}{trailer}".encode("latin-1")


def outlook_storage(properties, header=32, **children):
    """By MS-OXMSG. `properties` maps ids to strings, bytes, numbers or times."""
    table, streams = bytes(header), {}
    for key, value in properties.items():
        if isinstance(value, datetime):
            ticks = int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
            table += struct.pack("<HHIQ", 0x40, key, 6, ticks)
            continue
        kind, content = (
            (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        )
        streams[f"__substg1.0_{key:04X}{kind:04X}"] = content
        table += struct.pack("<HHIQ", kind, key, 6, len(content))
    return {"__properties_version1.0": table, **streams, **children}


def compound_file(tree):
    """By MS-CFB, version 4, for nested dicts of streams that are each under 4,096 bytes."""
    entries, small, small_chain = [], bytearray(), []

    def add(name, node, kind=None):
        entry = {"name": name, "next": _FREE, "child": _FREE, "start": 0, "size": 0}
        entries.append(entry)
        entry["kind"] = kind or (1 if isinstance(node, dict) else 2)
        if isinstance(node, dict):
            before, link = entry, "child"
            for child in sorted(node, key=lambda child: (len(child), child.upper())):
                before[link] = len(entries)
                before, link = add(child, node[child]), "next"
        else:
            count, first = -(-len(node) // _SMALL), len(small_chain)
            entry.update(start=first if node else _END, size=len(node))
            small_chain.extend([*range(first + 1, first + count), _END][:count])
            small.extend(node.ljust(count * _SMALL, b"\0"))
        return entry

    root = add("Root Entry", tree, kind=5)
    chain, sectors = [0xFFFFFFFD], bytearray()

    def place(content, filling=b"\0"):
        count, first = -(-len(content) // _SECTOR), len(chain)
        chain.extend([*range(first + 1, first + count), _END])
        sectors.extend(content.ljust(count * _SECTOR, filling))
        return first

    root.update(start=place(small), size=len(small))
    small_table = place(struct.pack(f"<{len(small_chain)}I", *small_chain), b"\xff")
    directory = place(
        b"".join(
            struct.pack(
                "<64sHBB3I36xIQ",
                *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["kind"], 1),
                *(_FREE, e["next"], e["child"], e["start"], e["size"]),
            )
            for e in entries
        )
    )
    header = struct.pack(
        "<8s16x5H6x10I",
        *(bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 4, 0xFFFE, 12, 6),
        *(len(chain) - directory, 1, directory, 0, 4096, small_table, 1, _END, 0, 0),
    )
    table = struct.pack(f"<{len(chain)}I", *chain).ljust(_SECTOR, b"\xff")
    return header.ljust(512, b"\xff").ljust(_SECTOR, b"\0") + table + sectors
