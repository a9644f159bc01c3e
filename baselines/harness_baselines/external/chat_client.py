"""Gets one finished reply from a chat completions server, in whichever form of request that server takes."""

import json
import os
import re
import time
from typing import Any, NamedTuple

from harness.predictions.replies.markup import final_answer
from harness.predictions.values import text_of
from harness.support.redaction import answer_scrubber, scrubber, shown_address
from harness.support.text import one_line
from harness_baselines.external.concurrent import Failed
from harness_baselines.external.prompts import Reply
from harness_baselines.external.settings import EndpointSettings

USUAL_LIMIT = 2048
_LIMITS_FOR_REASONING = (32_768, 16_384, 8192, 4096)
"""The first that the server allows."""
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_OPTIONAL = ("temperature", "top_p", "seed")
_HOPELESS, _REJECTED = (401, 403, 404), (400, 413, 422)
_FINISHED = ("stop", "length", "content_filter")
_UNSUPPORTED = re.compile(
    r"support|unrecognized|unknown|not (?:allowed|permitted)|invalid|deprecated|only|instead", re.I
)


class _Response(NamedTuple):
    text: str
    finish: str | None
    usage: dict[str, Any]
    model: str | None
    reasoned: bool


class _Rejected(Exception):
    """The server will not take this request."""


class ChatClient:
    """What it learns of the server from one request, it applies to all later ones."""

    def __init__(self, settings: EndpointSettings) -> None:
        import openai

        self.settings, self._address = settings, shown_address(settings.base_url)
        self._scrubbed, self._scrubbed_answer = (each("", dict(settings)) for each in (scrubber, answer_scrubber))
        self._client = openai.OpenAI(
            api_key=os.environ.get("OPENAI_API_KEY", "").strip() or "none",
            base_url=settings.base_url,
            max_retries=settings.retries,
            timeout=settings.timeout,
        )
        self._refused: set[str] = set()
        self._limit: int | None = None
        self._has_answered = False

    def reply(self, request: dict[str, Any]) -> Reply:
        own_limit = self.settings.max_new_tokens or not self.settings.extra.keys().isdisjoint(_LIMIT_NAMES)
        limit = self._limit
        try:
            response = self._finished(request, limit)
        except _Rejected as rejection:
            try:  # A long prompt may leave no room for a raised limit, and a rejection may not recur.
                response, limit = self._finished(request, None), None
            except _Rejected:
                return self._wrong_answer(request, rejection)
        if response.finish == "length" and response.reasoned and not own_limit and not limit:
            response = self._with_room_to_reason(request) or response
        details: dict[str, Any] = {"served_model": self._scrubbed(response.model)} if response.model else {}
        if left_out := [name for name in _OPTIONAL[:2] if name in self._refused and name in request]:
            details["notes"] = [f"the server's own {' and '.join(left_out)}, as it takes no other"]
        counts = response.usage.get("prompt_tokens"), response.usage.get("completion_tokens")
        return Reply(self._scrubbed_answer(response.text), response.finish == "length", *counts, details)

    def _with_room_to_reason(self, request: dict[str, Any]) -> _Response | None:
        for limit in _LIMITS_FOR_REASONING:
            try:
                response = self._finished(request, limit)
            except _Rejected:
                continue
            self._limit = max(limit, self._limit or 0)
            return response
        return None

    def _wrong_answer(self, request: dict[str, Any], rejection: _Rejected) -> Reply:
        """Returns an empty reply if the fault is the prompt's, and fails if the server rejects every request."""
        if not self._has_answered:
            try:
                self._finished(request | {"messages": [{"role": "user", "content": "Say OK."}]}, None)
            except _Rejected:
                raise Failed(f"{self._address} rejects every request: {rejection}", hopeless=True) from None
        return Reply("", False, 0, 0, {"rejected": str(rejection)})

    def _finished(self, request: dict[str, Any], limit: int | None) -> _Response:
        """The client retries what HTTP calls a fault. A finished reply that stays empty is the model's answer."""
        response = None
        for attempt in range(min(self.settings.retries, 2) + 1):
            time.sleep(attempt / 2)
            if (response := self._accepted(request, limit)) and (response.text.strip() or response.finish == "length"):
                break
        if response is None:
            raise Failed(f"{self._address} gave a response with no finished reply in it.")
        self._has_answered = True
        return response

    def _accepted(self, request: dict[str, Any], limit: int | None) -> _Response | None:
        """Sends it again without each field that the server says it does not take."""
        while True:
            sent = self._adapted(request, limit)
            try:
                return self._send(sent)
            except _Rejected as rejection:
                named = [
                    name for name in (*_LIMIT_NAMES, *_OPTIONAL) if name in sent and self._refuses(name, str(rejection))
                ]
                if not named:
                    raise
                if named[0] in self.settings.extra or named[0] in self.settings.model_fields_set:
                    raise Failed(f"{self._address} does not take your {named[0]}: {rejection}", hopeless=True) from None
                self._refused.add(named[0])

    @staticmethod
    def _refuses(name: str, message: str) -> bool:
        """A limit that is only too large for this prompt is another matter."""
        if name in _LIMIT_NAMES and re.search(r"\b\d{4,}\b|too large|context", message):
            return False
        return bool(
            re.search(rf"\b{name}\b", message) and _UNSUPPORTED.search(message.replace("invalid_request_error", ""))
        )

    def _adapted(self, request: dict[str, Any], limit: int | None) -> dict[str, Any]:
        sent = {name: value for name, value in request.items() if name not in (*self._refused, *_LIMIT_NAMES)}
        if given := [name for name in _LIMIT_NAMES if name in request]:
            for name in [name for name in (*given, *_LIMIT_NAMES) if name not in self._refused][:1]:
                sent[name] = limit or request[given[-1]]
        return sent

    def _send(self, request: dict[str, Any]) -> _Response | None:
        import openai

        try:
            create = self._client.chat.completions.with_raw_response.create
            response = _read(create(model=request["model"], messages=request["messages"], extra_body=request).text)
        except openai.APIError as error:
            status = getattr(error, "status_code", None)
            cause = self._scrubbed(one_line(error).replace(self.settings.base_url, self._address))[:300]
            if status in _REJECTED:
                raise _Rejected(cause) from None
            raise Failed(f"{self._address}: {cause}", status in _HOPELESS) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            return None
        is_finished = response.finish not in ("error", "abort") and (
            response.text.strip() or response.finish in _FINISHED
        )
        return response if is_finished else None


def _read(body: str) -> _Response:
    """`transformers serve` streams even when it is not asked to."""
    if body.startswith("data:"):
        lines = (line[5:] for line in body.split("\n") if line.startswith("data:"))
        events, part = [json.loads(line) for line in lines if line.strip() != "[DONE]"], "delta"
    else:
        events, part = [json.loads(body)], "message"
    choices = [choice for event in events for choice in event["choices"][:1]]
    text = "".join(text_of({"content": choice[part].get("content")}) for choice in choices)
    usage = dict(events[-1].get("usage") or {})
    apart = any(choice[part].get(name) for choice in choices for name in ("reasoning_content", "reasoning"))
    counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    reasoned = bool(apart or counted or not final_answer(text).strip() or "</think>" in text)
    return _Response(text, choices[-1].get("finish_reason"), usage, events[-1].get("model"), reasoned)
