"""Any server with OpenAI's chat completions API."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from harness.core import Plan, Prediction, Workspace, fingerprint
from harness.files import replacing
from harness_baselines.configured import Job
from harness_baselines.external.chat_client import USUAL_LIMIT, ChatClient
from harness_baselines.external.concurrent import concurrently
from harness_baselines.external.prompts import Prompts, Reply
from harness_baselines.settings.external import EndpointSettings


def endpoint(job: Job[EndpointSettings]) -> Plan:
    settings, prompts = job.settings, Prompts(job)
    count = settings.samples or 1

    def predict(work: Workspace, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        client, replies = ChatClient(settings), defaultdict[int, dict[int, Reply]](dict)
        asked = (prompts.messages(source, prompts.shots(source)) for source in sources)
        # Few servers give several choices at once, so each sample is a request.
        requests = (
            (row, n, _request(settings, messages, job.seed, n))
            for row, messages in enumerate(asked)
            for n in range(count)
        )

        def ask(item: tuple[int, int, dict[str, Any]]) -> Reply:
            return _stored_reply(client, work, item[2], [job.seed, item[1]] if settings.samples else [])

        for (row, number, request), reply in concurrently(ask, requests, settings.concurrency):
            replies[row][number] = reply
            if len(replies[row]) == count:
                yield (
                    row,
                    prompts.prediction(
                        [own for _, own in sorted(replies.pop(row).items())], prompt=request["messages"]
                    ),
                )

    return Plan(
        None,
        predict,
        prompts.identity | {"endpoint": 1},
        sampled=settings.samples > 0,
        on_device=False,
        opaque=True,
        prompt=prompts.template,
    )


def _request(settings: EndpointSettings, messages: list[dict[str, str]], seed: int, sample: int) -> dict[str, Any]:
    # OpenAI's reasoning models take only the newer name, and some other servers only the older.
    limit = "max_completion_tokens" if urlsplit(settings.base_url).hostname == "api.openai.com" else "max_tokens"
    request = {
        "model": settings.model,
        "messages": messages,
        limit: settings.max_new_tokens or USUAL_LIMIT,
        "temperature": 0,
    }
    if settings.samples:
        request |= {"temperature": settings.temperature, "top_p": settings.top_p}
        request["seed"] = int(fingerprint([seed, sample, messages])[:7], 16)
    return {name: value for name, value in (request | settings.extra).items() if value is not None}


def _stored_reply(client: ChatClient, work: Workspace, request: dict[str, Any], draw: Sequence[int]) -> Reply:
    """`draw` keeps samples apart, even for a server that takes no seed. Earlier runs' replies serve only `--reuse`."""
    key = fingerprint([client.settings.base_url, request, draw])
    own, shared = work.folder / f".{key}.json", work.cache / "responses" / key[:2] / f"{key}.json"
    for path in [own, shared] if work.reuse else [own]:
        with suppress(FileNotFoundError, ValueError):  # A damaged entry is a miss.
            return Reply(*json.loads(path.read_bytes()))
    reply = client.reply(request)
    shared.parent.mkdir(parents=True, exist_ok=True)
    for path in [own, shared] if draw else [shared]:  # A single reply is stored as a prediction at once.
        with replacing(path) as file:
            file.write(json.dumps(reply).encode())
    return reply
