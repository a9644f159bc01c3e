"""The examples in the manual, as they are printed."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import harness

DOCS = Path(__file__).parents[2] / "docs"


def fenced(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def blocks(page, language="python"):
    return fenced((DOCS / page).read_text(), language)


def test_the_python_page(sample_dir, monkeypatch, capsys):
    monkeypatch.setenv("HARNESS_DATA_DIR", str(sample_dir))
    for block in blocks("python.md"):
        exec(block, {})
    output = capsys.readouterr().out
    assert all(part in output for part in (r"\toprule", "'generic': 40", "'codebleu':"))


def test_the_check_page(built_toolchains, capsys):
    for block in blocks("check.md"):
        exec(block, {})
    assert re.search(r"half differs negative .*\n\[1\.0, 0\.0\]", capsys.readouterr().out)


def write_plugins():
    for block in [*blocks("plugins.md"), *blocks("plugins.md", "toml")]:
        assert len(block.splitlines()) < 20
        Path(block.split()[1]).write_text(block)


def test_the_plugins_page(sample_dir, command):
    write_plugins()
    for block in blocks("plugins.md", "sh"):
        result = command(*shlex.split(block)[1:], "--data-dir", sample_dir)
        assert result.returncode == 0, result.stderr
    runs = {run.system: run for run in harness.load_runs()}
    assert runs["first_words"].notes == ["count=3"]
    assert all(len(row["prediction"].split()) == 3 for row in runs["first_words"].rows())
    assert 0 < runs["name"].scores["recall"] < 100
    assert (runs["retrieval"].task, runs["retrieval"].examples) == ("lua", 2)
    assert runs["command:python3 shout.py"].rows()[0]["prediction"].isupper()


def test_an_installed_package_of_plugins_is_listed_and_runs(command, tmp_path, monkeypatch):
    write_plugins()
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation", "--target", "site", "."]
    subprocess.run(pip, check=True, capture_output=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert re.findall(r"(\S+) +A plug-in from my-plugins", command("list").stdout) == ["lua", "first-words", "recall"]
    assert "count" in command("list", "first-words").stdout
    result = command("run", "--system", "first-words", "--task", "lua", "--metrics", "recall", "--json")
    assert list(json.loads(result.stdout)["scores"]) == ["recall"]
