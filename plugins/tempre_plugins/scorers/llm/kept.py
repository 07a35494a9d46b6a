"""Answers that are kept in a folder, so that none is paid for twice."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import tempre

FORMAT = 1


class Answer(NamedTuple):
    """`fault` says what is wrong with it. If there is no `content`, `reason` is the server's."""

    content: str
    fault: str | None = None
    reason: str = ""


def key_of(request: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


def without_reasoning(content: str) -> str:
    return content.rpartition("</think>")[2].partition("<think>")[0]


def keep(folder: Path, request: Mapping[str, Any], answer: Answer) -> None:
    kept = {"format": FORMAT, "content": answer.content, "fault": answer.fault}
    with tempre.written_whole(folder / f"{key_of(request)}.json") as draft:
        draft.write_text(json.dumps(kept), encoding="utf-8")


def kept_answer(folder: Path, request: Mapping[str, Any]) -> Answer | None:
    # The second release left `structured` out of the key, and kept empty answers too.
    released = {name: value for name, value in request.items() if name != "structured"}
    for key in dict.fromkeys([key_of(request), key_of(released)]):
        with suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads((file := folder / f"{key}.json").read_text(encoding="utf-8"))
            if kept["format"] > FORMAT:
                # Asking again would pay twice, and replace the later release's answer.
                raise tempre.JobFailed(
                    f"{file} has format {kept['format']}, and this tempre reads up to {FORMAT}. "
                    "Upgrade tempre."
                )
            if without_reasoning(content := str(kept["content"])).strip():
                return Answer(content, kept["fault"])
    return None
