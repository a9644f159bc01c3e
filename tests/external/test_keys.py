"""A key reaches no file, no file's name and no message."""

from pathlib import Path

import pytest

import harness
from harness_tasks.sources import Sample
from tests.external.endpoints import run

SECRET = "Zq7hunter2x"


def assert_hidden(*shown):
    board = harness.leaderboard()
    board.html("site")
    paths = list(Path().rglob("*"))
    texts = [*map(str, [*shown, *paths]), *(board.format(name) for name in ("markdown", "latex", "csv", "json"))]
    assert SECRET not in "".join(texts)
    assert not [path for path in paths if path.is_file() and SECRET.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    "line",
    [
        "env KEY={} echo fine",
        "env MY_GATEWAY={} echo fine",
        "sh -c 'OPENAI_API_KEY={} echo fine'",
        "sh -c 'echo fine' --api-key {}",
        "sh -c 'echo fine' --token={}",
        "sh -c 'echo fine' -u me:{}",
        "sh -c 'echo fine' -H 'Authorization: Bearer {}'",
        "sh -c 'echo fine' http://me:{}@localhost/v1",
        "sh -c 'echo fine' 'http://localhost/v1?code={}'",
    ],
)
def test_in_a_command(line, capsys):
    result = harness.run(f"command:{line.format(SECRET)}", "ruby-summ", limit=2, data_dir=Sample())
    assert result.rows()[0]["prediction"] == "fine"
    assert_hidden(result, capsys.readouterr())


def test_in_what_a_failing_command_prints(capsys):
    with pytest.raises(harness.HarnessError) as raised:
        harness.run(f"command:env KEY={SECRET} sh -c 'echo $KEY >&2; false'", "ruby-summ", limit=2, data_dir=Sample())
    harness.run("name", "ruby-summ", data_dir=Sample())
    assert_hidden(raised.value, capsys.readouterr())


def test_in_a_sweep(sample_dir, capfd):
    harness.sweep(systems=[f"command:env KEY={SECRET} echo fine"], tasks=["ruby-summ"], limit=2, data_dir=sample_dir)
    assert_hidden(capfd.readouterr())


@pytest.mark.parametrize("extra", [{"api_key": SECRET}, {"user": SECRET}, {"gateway": {"headers": [SECRET]}}])
def test_in_extra(server, extra, capsys):
    assert_hidden(run(extra=extra), capsys.readouterr())
    assert server.requests[0].items() >= extra.items()


def test_in_the_address(server, capsys):
    address = f"http://127.0.0.1:{server.server_port}/{SECRET}/v1"
    result = run(base_url=address)
    server.answer = lambda *_: (404, {"error": {"message": f"No route /{SECRET}/v1"}})
    with pytest.raises(harness.HarnessError) as raised:
        run(base_url=address)
    assert_hidden(result, raised.value, capsys.readouterr())
