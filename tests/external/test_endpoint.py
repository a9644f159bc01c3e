"""The endpoint system on loopback: against a stand-in that misbehaves on request, and against a real server."""

import json
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

import harness
from harness_tasks.benchmarks.sample import problems, summaries
from harness_tasks.sources import Sample
from tests.external import models
from tests.external.endpoints import KEY, SUMMARIES, completion, right, run

FAULTS = {
    "rate limit": lambda: (429, {"error": {"message": "slow down"}}),
    "server fault": lambda: (500, {"error": {"message": f"oops, for {KEY}"}}),
    "time-out": lambda: time.sleep(1.5) or completion("late"),
    "no choices": lambda: (200, {"choices": []}),
    "no body": lambda: (200, b""),
    "unfinished": lambda: completion(None, None),
    "aborted": lambda: completion("Half a", "abort"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_retried_then_left_for_the_next_run_and_never_scored(server, fault, capsys):
    first, second = list(SUMMARIES)[:2]

    def flaky(prompt, attempt):
        return FAULTS[fault]() if first in prompt or (second in prompt and attempt == 1) else right(prompt, attempt)

    server.answer = flaky
    with pytest.raises(harness.HarnessError, match="1 failed") as raised:
        run(retries=1, timeout=1)
    assert not harness.load_runs()
    server.answer, server.requests = right, []
    result = run()
    assert (result.scores, len(server.requests)) == ({"smoothed_bleu": 100}, 1)
    assert result.tokens == {"prompt_tokens": 28, "completion_tokens": 12}
    stored = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert KEY.encode() not in b"".join([*stored, str(raised.value).encode(), "".join(capsys.readouterr()).encode()])


def test_an_empty_reply_is_asked_for_again_and_a_cut_one_is_marked(server):
    first, second, third = list(SUMMARIES)[:3]
    replies = {first: ["", "Second try"], second: [""] * 3}
    server.answer = lambda prompt, attempt: (
        completion("Half", "length")
        if third in prompt
        else completion(next(own[attempt - 1] for code, own in replies.items() if code in prompt))
    )
    result = run(limit=3)
    assert [(row["prediction"], row["cut_off"]) for row in result.rows()] == [
        ("Second try", False),
        ("", False),
        ("Half", True),
    ]
    assert "replies cut at the length limit (1)" in result.notes


def test_a_refused_key_stops_at_once_and_is_not_repeated_in_the_message(server):
    server.answer = lambda *_: (401, {"error": {"message": f"Incorrect key {KEY}"}})
    with pytest.raises(harness.HarnessError, match=r"Incorrect key \[key\]"):
        run(limit=40, concurrency=2)
    assert len(server.requests) <= 2


@pytest.mark.parametrize("address", ["http://me:secret@127.0.0.1:9/v1", "http://127.0.0.1:9/v1?key=secret", "secret"])
def test_an_address_with_a_secret_is_refused_unseen(address):
    with pytest.raises(harness.HarnessError, match="OPENAI_API_KEY") as raised:
        run(base_url=address)
    assert "secret" not in str(raised.value)


def test_reuse_is_keyed_on_all_that_affects_a_reply(server):
    def sent(*arguments, **settings):
        before = len(server.requests)
        run(*arguments, reuse=True, **settings)
        return len(server.requests) - before

    assert [sent(), sent(concurrency=1), sent(limit=6)] == [4, 0, 2]
    assert [sent("other"), sent(max_new_tokens=9), sent(template="? {source}"), sent(shots=1)] == [4] * 4
    assert [sent(samples=2), sent(samples=3), sent(samples=2, temperature=1)] == [8, 4, 8]
    assert sent(extra='{"temperature": null, "top_k": 3}') == 4
    assert server.requests[-1].keys() == {"model", "messages", "max_tokens", "top_k"}


def test_a_finished_run_asks_again_and_records_who_answered(server):
    def served_by(model):
        server.answer = lambda *_: (200, completion(f"By {model}")[1] | {"model": model})
        return run()

    old, new = served_by("m-01"), served_by("m-02")
    assert (old.served_models, new.served_models, new.rows()[0]["prediction"]) == (["m-01"], ["m-02"], "By m-02")
    assert len(harness.load_runs()) == 2
    assert new.rows()[0]["prompt"] in [request["messages"] for request in server.requests]
    assert "{source}" in new.prompt


def test_fields_that_a_model_refuses_are_left_out(server):
    def strict(*given):
        refused = [name for name in ("max_tokens", "temperature") if name in server.requests[-1]]
        return (400, {"error": {"message": f"Unsupported parameter: '{refused[0]}'"}}) if refused else right(*given)

    server.answer = strict
    result = run(concurrency=1)
    assert (result.scores, len(server.requests)) == ({"smoothed_bleu": 100}, 6)
    assert "max_completion_tokens" in server.requests[-1]
    assert "the server's own temperature" in " ".join(result.notes)
    with pytest.raises(harness.HarnessError, match="does not take your temperature"):
        run(samples=1, temperature=0.3, concurrency=1)


def test_a_setting_that_would_not_be_sent_is_refused(server):
    with pytest.raises(harness.HarnessError, match="samples=1"):
        run(temperature=0.3)
    assert run().settings["temperature"] == server.requests[-1]["temperature"] == 0


def test_a_rejected_prompt_is_a_wrong_answer_unless_all_are(server):
    first, rejection = next(iter(SUMMARIES)), (400, {"error": {"message": "The prompt was filtered."}})
    server.answer = lambda prompt, _: rejection if first in prompt else completion("Fine")
    result = run(concurrency=1)
    assert [row["prediction"] for row in result.rows()] == ["", "Fine", "Fine", "Fine"]
    assert "prompts that the server rejects, counted as wrong (1)" in result.notes
    server.answer = lambda *_: rejection
    with pytest.raises(harness.HarnessError, match="rejects every request"):
        run()


def test_content_may_be_a_list_of_parts(server):
    parts = [{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "Does "}, {"type": "text", "text": "it"}]
    server.answer = lambda *_: completion(parts)
    assert run().rows()[0]["prediction"] == "Does it"


def test_a_model_that_reasons_gets_room_to_finish(server):
    server.answer = lambda *given: (
        right(*given) if server.requests[-1]["max_tokens"] > 5000 else completion("<think>So", "length")
    )
    assert (run(concurrency=1).scores, len(server.requests)) == ({"smoothed_bleu": 100}, 5)


def test_a_template_may_start_with_a_fence(server):
    server.answer = lambda *_: completion("Sure.\n```\ndef f(n):\n    return sum(map(int, str(n)))\n```")
    assert run(task="java-to-python", limit=1, template="```\n{source}\n```\nIn {target}?").scores["ca"] == 100


def test_apply_says_that_a_translation_was_cut_off(server):
    Path("A.java").write_text("class A { static int f(int n) { return n + 1; } }")
    server.answer = lambda *_: completion("def f(n):\n    return n", "length")
    assert "cut off" in harness.apply("openai:m", "A.java", to="python")[0].problem


def test_concurrency_is_bounded_and_used(server):
    inside, most = [], []

    def slow(prompt, attempt):
        inside.append(1)
        most.append(len(inside))
        time.sleep(0.1)
        inside.pop()
        return right(prompt, attempt)

    server.answer = slow
    run(limit=12, concurrency=3)
    assert max(most) == 3


@pytest.mark.parametrize("choice", ["bm25", "random"])
def test_shots_are_solved_examples_and_never_the_function_itself(server, choice):
    server.answer = lambda *_: completion("Here is a summary:\n\n**Summary:** Does it.\nMore.")
    result = run(split="valid", limit=None, shots=2, shot_choice=choice, shot_split="valid")
    solved = dict(summaries.pairs("ruby", "valid"))
    for request in server.requests:
        *shots, asked = (message["content"] for message in request["messages"])
        assert len(shots) == 4
        assert all(
            solved[prompt.split("\n")[2]] == answer and prompt != asked
            for prompt, answer in zip(shots[::2], shots[1::2], strict=True)
        )
    assert {row["prediction"] for row in result.rows()} == {"Does it."}
    assert [data.split for data in result.training_data] == ["valid"]


def test_pass_at_k_runs_every_sample(server):
    good = problems.outputs("careful")["DIGIT_SUM"]
    server.answer = lambda prompt, attempt: completion(good if attempt in (1, 7) else "def f(n): return 0")
    scores = run(task="java-to-python", limit=1, samples=10, concurrency=1).scores
    assert [scores[f"pass@{k}"] for k in (1, 5, 10)] == pytest.approx([20, 100 * (1 - 56 / 252), 100])


def test_a_killed_run_repeats_no_finished_example(server, sample_dir):
    line = [sys.executable, "-m", "harness", "run", "--system", "openai:m", "--task", "ruby-summ", "--json"]
    line += ["--set", "concurrency=1", "--data-dir", sample_dir]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
        server.answer = lambda *given: (len(server.requests) == 20 and process.kill()) or right(*given)
    result = subprocess.run(line, capture_output=True, check=True)
    assert json.loads(result.stdout)["scores"] == {"smoothed_bleu": 100}
    assert Counter(server.counts.values()) == {1: 39, 2: 1}


def test_a_real_server_gives_what_the_model_gives_here(tmp_path, monkeypatch):
    folder = models.save("chat", tmp_path / "model")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [Path(sys.executable).with_name("transformers"), "serve", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*line, "--device", "cpu"], stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            served = run(
                folder, base_url=f"http://127.0.0.1:{port}/v1", max_new_tokens=5, concurrency=1, retries=0, timeout=30
            )
        finally:
            process.kill()
    settings = {"max_new_tokens": 5, "precision": "fp32"}
    local = harness.run(f"hf:{folder}", "ruby-summ", settings=settings, limit=4, data_dir=Sample())
    assert [row["prediction"] for row in served.rows()] == [row["prediction"] for row in local.rows()]
