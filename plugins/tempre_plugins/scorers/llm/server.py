"""Asking an OpenAI-compatible server, and keeping its answers."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import tempre

KEY_VARIABLE = "TEMPRE_LLM_KEY"
_TOO_LONG = ("context length", "context_length", "context size", "context window", "too long")


class Answer(NamedTuple):
    """`fault` says why there is no usable `content`."""

    content: str
    fault: str | None = None


def client_library() -> Any:
    try:
        import openai
    except ImportError:
        raise tempre.TempreError(
            "The scorer llm needs the package openai. Install tempre's extra llm."
        ) from None
    return openai


class Server:
    def __init__(self, options: Any) -> None:
        self.options, self.library, self.structured = options, client_library(), options.structured
        self._key = os.environ.get(KEY_VARIABLE, "")
        # The client's own variables would send one provider's key and account to any address.
        self._client = self.library.OpenAI(
            base_url=options.address,
            api_key=self._key or "none",
            organization="",
            project="",
            timeout=options.timeout,
            max_retries=options.retries,
            http_client=self.library.DefaultHttpxClient(follow_redirects=False),
        )

    def answer(self, request: Mapping[str, Any], shape: Mapping[str, Any], document: str) -> Answer:
        if (kept := kept_answer(self.options.answers, request)) is not None:
            return kept
        try:
            choice = self._completion(request, shape, document).choices[0]
            content = str(choice.message.content or "")
        except (
            self.library.APITimeoutError,
            self.library.RateLimitError,
            self.library.InternalServerError,
        ):
            return Answer("", "requests that failed after all retries")
        except self.library.APIConnectionError:
            raise tempre.TempreError(
                f"Cannot reach {self.options.address}. Start the server, or correct scorer.address."
            ) from None
        except (AttributeError, IndexError, TypeError, ValueError):
            return Answer("", "replies that are no chat completion")
        found = Answer(
            self._hidden(content),
            "answers cut off at scorer.max_tokens" if choice.finish_reason == "length" else None,
        )
        if self.options.answers:
            with tempre.written_whole(_place(self.options.answers, request)) as draft:
                draft.write_text(json.dumps({"format": 1, **found._asdict()}), encoding="utf-8")
        return found

    def _completion(
        self, request: Mapping[str, Any], shape: Mapping[str, Any], document: str
    ) -> Any:
        structured, create = self.structured, self._client.chat.completions.create
        try:
            return create(**request, **({"response_format": shape} if structured else {}))
        except (self.library.RateLimitError, self.library.InternalServerError):
            raise
        except self.library.APIStatusError as error:
            said = self._hidden(" ".join(error.message.split()))[:300]
            if error.status_code in (401, 403):
                raise tempre.TempreError(
                    f"{self.options.address} refuses the key. Set {KEY_VARIABLE} to a valid one."
                ) from None
            if error.status_code == 413 or any(sign in said.lower() for sign in _TOO_LONG):
                raise tempre.TempreError(
                    f"The text of {document} is too long for the model {self.options.model}. Split "
                    "it, or lower scorer.pairs or scorer.max_tokens."
                ) from None
            if not (structured and error.status_code in (400, 422)):
                raise tempre.TempreError(
                    f"{self.options.address} refuses the request ({said}). "
                    "Check scorer.address and scorer.model."
                ) from None
        # Not every server has structured output.
        self.structured = False
        return self._completion(request, shape, document)

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) > 7 else text


def _place(folder: Path, request: Mapping[str, Any]) -> Path:
    return (
        folder / f"{hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()}.json"
    )


def kept_answer(folder: Path | None, request: Mapping[str, Any]) -> Answer | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        if folder:
            kept = json.loads(_place(folder, request).read_text(encoding="utf-8"))
            return Answer(str(kept["content"]), kept["fault"])
    return None
