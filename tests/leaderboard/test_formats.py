import csv
import io
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

import harness
from harness.support.terminal import plain
from harness_leaderboard.ranking.matrix import compacted
from harness_tasks.benchmarks.sample.problems import example_outputs
from harness_tasks.sources import LANGUAGES, Sample


@pytest.fixture
def board(score, hostile):
    for language in LANGUAGES:
        for seed in (1, 2):
            score("seeded", 0.7, f"{language}-summ", draw=seed, seed=seed)
    score(hostile, 0.9)
    score("=1+1;@SUM(A1)", 0.2)
    score("[first] www.example.com", 0.1)
    for name, outputs in example_outputs().items():
        harness.score(
            outputs, "java-to-python", name=name, metrics=["bleu", "exact_match", "codebleu"], data_dir=Sample()
        )
    return harness.leaderboard(published=True)


def printed(thing, width=120):
    Console(file=(file := io.StringIO()), width=width, color_system=None).print(thing, crop=False)
    return file.getvalue()


@pytest.mark.parametrize("width", [40, 80, 120])
def test_the_terminal_shows_every_score_within_its_width(board, width):
    output = printed(board, width)
    assert max(map(cell_len, output.splitlines())) <= width
    assert all(f"{each['score']:.2f}" in output for each in board.records())
    assert output.count("Smoothed B") == output.count("Smoothed BLEU") > 0
    assert "\x1b" not in output
    assert "[bold]a[/x]:smile:\\x1b[2J" in "".join(output.split())


def test_markdown_renders_as_tables_of_text(board, hostile):
    tokens = MarkdownIt("js-default", {"html": True}).parse(board.format("markdown"))
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert plain(hostile) in [child.content for child in inline]
    assert sum(token.type == "table_open" for token in tokens) == len(compacted(board.tables))


def test_latex_compiles_and_keeps_names_as_text(board):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")
    preamble = (
        r"\documentclass{article}\usepackage[landscape,margin=1cm]{geometry}\usepackage{booktabs}\begin{document}"
    )
    Path("paper.tex").write_text(f"{preamble}\n{board.format('latex')}\\end{{document}}\n")
    result = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, errors="replace", input=""
    )
    assert result.returncode == 0, result.stdout[-2000:]
    shown = subprocess.run(
        ["pdftotext", "-layout", "paper.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    assert all(part in shown for part in ("<script>alert(1)</script>", "&#$", "[first]", "U+65E5", "24.09"))


def test_csv_has_no_formula_and_json_is_exact(board, command, hostile):
    rows = list(csv.DictReader(io.StringIO(command("leaderboard", "--format", "csv", "--published").stdout)))
    records = json.loads(command("leaderboard", "--format", "json", "--published").stdout)
    assert records == board.records()
    assert [float(row["score"]) for row in rows] == [each["score"] for each in records]
    assert {"'=1+1;'@SUM(A1)", plain(hostile)} <= {row["system"] for row in rows}
    assert hostile in {each["system"] for each in records}


def test_names_and_predictions_stay_text_in_the_other_reports(score, sample_dir, hostile):
    run = harness.score([hostile] * 40, "ruby-summ", name=hostile, data_dir=sample_dir)
    for report in (harness.compare(score("good"), run), harness.errors(run)):
        output = printed(report, 400)
        assert "[bold]a[/x] :smile: \\x1b[2J" in output
        assert "\x1b" not in output
