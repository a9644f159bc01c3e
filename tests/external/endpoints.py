"""What the stand-in for a chat completions server answers, and a run against it."""

import harness
from harness_tasks.benchmarks.sample import summaries
from harness_tasks.sources import Sample

KEY = "sk-not-a-real-key-0123456789"
SUMMARIES = dict(summaries.pairs("ruby", "test"))


def completion(text, finish="stop"):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}


def right(prompt, attempt):
    return completion(next(summary for code, summary in SUMMARIES.items() if code in prompt))


def run(model="m", task="ruby-summ", limit=4, split="test", reuse=False, **settings):
    options = {"split": split, "settings": settings, "limit": limit, "reuse": reuse}
    return harness.run(f"openai:{model}", task, **options, data_dir=Sample())
