"""Any server with OpenAI's chat completions API."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from harness.cache.results import CachedResult
from harness.core import Conversation, Plan, Prediction, StageContext, fingerprint
from harness_baselines.external.chat_client import USUAL_LIMIT, ChatClient
from harness_baselines.external.concurrent import concurrently
from harness_baselines.external.prompts import Prompts, Reply
from harness_baselines.external.settings import EndpointSettings
from harness_baselines.system import Setup


def endpoint(setup: Setup[EndpointSettings]) -> Plan:
    settings, prompts = setup.settings, Prompts(setup)
    count = settings.samples or 1

    def answer(context: StageContext, conversations: Sequence[Conversation]) -> Iterator[tuple[int, Prediction]]:
        client, replies = ChatClient(settings), defaultdict[int, dict[int, Reply]](dict)
        asked = (prompts.messages(source, prompts.shots(source), turns) for source, turns in conversations)
        # Few servers give several choices at once, so each sample is a request.
        requests = (
            (row, n, _request(settings, messages, setup.seed, n))
            for row, messages in enumerate(asked)
            for n in range(count)
        )

        def ask(item: tuple[int, int, dict[str, Any]]) -> Reply:
            return _stored_reply(client, context, item[2], [setup.seed, item[1]] if settings.samples else [])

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
        lambda context, sources: answer(context, list(map(Conversation, sources))),
        prompts.identity | {"endpoint": 1},
        sampled=settings.samples > 0,
        on_device=False,
        opaque=True,
        prompt=prompts.template,
        repairs=settings.repairs,
        repair=answer,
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


def _stored_reply(client: ChatClient, context: StageContext, request: dict[str, Any], draw: Sequence[int]) -> Reply:
    """`draw` keeps samples apart, even for a server that takes no seed. Earlier runs' replies serve only `--reuse`."""
    key = [client.settings.base_url, request, draw]
    own, shared = (
        CachedResult.of(folder, key) for folder in (context.folder / ".replies", context.cache / "responses")
    )
    if stored := own.read() or (context.reuse and shared.read()):
        return Reply(*stored)
    shared.write(reply := client.reply(request))
    if draw:  # A single reply is stored as a prediction at once.
        own.write(reply)
    return reply
