"""Every command in the manual, on the bundled sample, with each preset cut to a few steps of `tiny`."""

import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import harness
from harness.api import folders, run
from harness.cli import app
from harness_baselines.entries import Entry
from harness_tasks.benchmarks.sample import problems, summaries
from harness_tasks.sources import Sample
from tests.commands.test_manual import DOCS, fenced

BRIEF = dict.fromkeys(
    ["steps", "mlm_steps", "multilingual_steps", "sumgen_steps", "denoising_steps", "valid_examples"], 1
)
BRIEF |= dict.fromkeys(["target_length", "output_length", "generated_length", "summary_length"], 8)
PAGES = ["../README.md", *sorted(path.name for path in DOCS.glob("*.md") if path.name != "plugins.md")]
EARLIER_RUNS = {"export.md": ["lora"], "leaderboard.md": ["fusion", "advfusion"], "runs.md": ["name"]}
OUTSIDE = ("hf:", "openai:", "command:j2py", "transcoder", "dobf")
"""These need a model, a server or a program from elsewhere, so only their options are checked."""
JAVA = "class Example { static int twice(int n) { return 2 * n; } }"


class Checked(Exception):
    pass


@pytest.fixture
def reader(monkeypatch, built_toolchains):
    def preset(self, name, changes=None, original=Entry.preset):
        brief = {key: value for key, value in BRIEF.items() if key in self.setting_names and self.trains}
        return original(
            self, "tiny", brief | {key: value for key, value in (changes or {}).items() if key != "backbone"}
        )

    def plan(self, request, *processes, original=run.RunPlanner.plan):
        if request.system.startswith(OUTSIDE):
            raise Checked(request.checked())
        return original(self, request, *processes)

    monkeypatch.setattr(Entry, "preset", preset)
    monkeypatch.setattr(run.RunPlanner, "plan", plan)
    monkeypatch.setattr(folders, "Hub", Sample)
    Path("example.rb").write_text("def twice(n)\n  2 * n\nend\n")
    Path("Example.java").write_text(JAVA)
    Path("Project_CodeNet").mkdir()
    Path("Project_CodeNet/a.java").write_text(JAVA)
    Path("Project_CodeNet/a.py").write_text("def thrice(n):\n    return 3 * n\n")


def write_outputs(task):
    if task == "ruby-summ":
        outputs = {row: summary for row, (_, summary) in enumerate(summaries.pairs("ruby", "test"))}
    else:
        outputs = problems.outputs("hasty")
    Path("outputs.jsonl").write_text(
        "".join(json.dumps({"id": id, "prediction": text}) + "\n" for id, text in outputs.items())
    )


def commands(text):
    lines = (
        line.replace("DIVISIBILITY_BY_7", "DIGIT_SUM") for block in fenced(text, "sh") for line in block.splitlines()
    )
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("harness ") and " demo" not in line
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if commands((DOCS / page).read_text())])
def test_a_pages_commands_work_in_order(reader, page):
    run_commands(page, (DOCS / page).read_text())


def run_commands(page, text):
    for system in EARLIER_RUNS.get(page, []):
        harness.run(system, "ruby-summ")
    if page == "translators.md":
        harness.import_corpus(["Project_CodeNet"], name="codenet")
    for words in commands(text):
        if words[0] == "score":
            write_outputs(words[words.index("--task") + 1])
        if words[0] == "sweep":  # Its jobs' processes would not have the shortened presets.
            words.append("--dry-run")
        result = CliRunner().invoke(app, words)
        assert result.exit_code == 0 or isinstance(result.exception, Checked), (words, result.exception, result.output)
