"""Limits on the size and nesting of users' files, and linear time below them."""

import gzip
import json
import time
from contextlib import suppress
from pathlib import Path

import pytest

from harness.core import Example, HarnessError
from harness.predictions import align, folders, formats, read_outputs, resemblance
from harness.support import rows
from harness_baselines.external.settings import PromptSettings
from harness_tasks.catalog import find_task


def test_a_large_file_is_refused_unread():
    with Path("a.txt").open("wb") as file:
        file.truncate(formats.LARGEST_FILE + 1)
    with pytest.raises(HarnessError, match="past the limit of 536,870,912 bytes"):
        read_outputs(Path("a.txt"))


@pytest.mark.parametrize("line", [b"\n", b"a" * 999 + b"\n"], ids=["lines", "characters"])
@pytest.mark.parametrize("read", [read_outputs, lambda path: find_task(str(path))], ids=["outputs", "task"])
def test_a_bomb_is_refused_early(monkeypatch, line, read):
    monkeypatch.setattr(rows, "LONGEST_LINE", 2**20)
    Path("a.jsonl.gz").write_bytes(gzip.compress(line * (2**21 // len(line)))[:-20])
    with pytest.raises(HarnessError, match="1,048,576 characters or 4,096 lines for an archive of its size"):
        read(Path("a.jsonl.gz"))


@pytest.mark.parametrize(
    ("limit", "value", "message"), [("MOST_FILES", 3, "3 files"), ("LARGEST_FILE", 999, "together")]
)
def test_a_folder_is_limited_as_a_whole(monkeypatch, limit, value, message):
    monkeypatch.setattr(folders if limit == "MOST_FILES" else formats, limit, value)
    Path("outputs").mkdir()
    for id in range(4):
        Path(f"outputs/{id}.txt").write_text("a" * 300)
    with pytest.raises(HarnessError, match=message):
        read_outputs(Path("outputs"))


@pytest.mark.parametrize(("limit", "message"), [("MOST_ITEMS", "9 items"), ("LONGEST_LINE", "9 characters for one")])
def test_an_array_is_limited_as_lines_are(monkeypatch, limit, message):
    monkeypatch.setattr(rows, limit, 9)
    Path("a.json").write_text(json.dumps(["a"] * 10, indent=1))
    with pytest.raises(HarnessError, match=message):
        read_outputs(Path("a.json"))


def test_nesting_is_limited_exactly():
    def nested(depth):
        Path("a.jsonl").write_text(f'{{"id": 0, "prediction": "[[", "x": {"[" * (depth - 1)}{"]" * (depth - 1)}}}')
        return align(read_outputs(Path("a.jsonl")), ["0"])

    assert nested(200) == [["[["]]
    with pytest.raises(HarnessError, match="past the limit of 200 levels"):
        nested(201)


@pytest.mark.parametrize("start", ["", "H-0\t", "0\t", '{"', "[", "id,prediction\n0,\"['"])
def test_long_lines_take_linear_time(start):
    began = time.process_time()
    for unit in [" ", "1", '"', "a ", "\\", "',", "def ", ") "]:
        text = start + unit * 50_000
        Path("a.txt").write_text(text + '"\n')
        with suppress(HarnessError):
            align(read_outputs(Path("a.txt")), ["0"])
        resemblance.code_language([text])
        resemblance.is_same(text, text)
        resemblance.are_unrelated([text], [Example("0", text, text)])
    assert time.process_time() - began < 3


def test_a_summary_is_looked_for_in_linear_time():
    Path("lua.jsonl").write_text(json.dumps({"code": "b " + "a " * 100_000, "summary": "a " * 50_000 + "b"}))
    began = time.process_time()
    assert not find_task("lua.jsonl")[1].notes
    assert time.process_time() - began < 3


def test_a_template_file_as_people_save_it_and_its_limit():
    Path("prompt.txt").write_bytes("\ufeffRésumé:\r\n\r\n{source} \r\n  \r\n\r\n".encode())
    assert PromptSettings(model="m", template="prompt.txt").template == "Résumé:\n\n{source} "
    with pytest.raises(ValueError, match="must have"):
        PromptSettings(model="m", template="Summarize this. " * 100)
    Path("prompt.txt").write_text("{source}" + " " * 2**22)
    with pytest.raises(HarnessError, match="past the limit"):
        PromptSettings(model="m", template="prompt.txt")
