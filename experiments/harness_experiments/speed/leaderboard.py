"""The leaderboard of many runs, and the site of many large ones, from building it to opening its pages."""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness
from harness import Run
from harness_experiments.speed import data
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import command, fastest, timed
from harness_experiments.speed.report import Line, growth


def table(bench: Bench) -> Iterator[Line]:
    task, usual, sides = "java-to-python", bench.size(50, 3), []
    folders: dict[str, Any] = {"data_dir": bench.data_dir, "runs_dir": bench.folder(), "cache_dir": bench.folder()}
    metrics = ["ca", "ca_without_retry", "bleu", "exact_match", "codebleu"]
    run = harness.score(bench.translations(task)[1], task, metrics=metrics, limit=bench.size(100, 4), **folders)
    for count in (usual, 10 * usual):
        runs = copies(run, count, bench.folder())
        sides.append(fastest(command("leaderboard", "--runs-dir", runs) for _ in range(bench.size(3, 1))))
        note = growth(*sides) if count > usual else ""
        yield Line(f"`harness leaderboard`, {count} runs of five metrics", sides[-1], note=note)


def site(bench: Bench) -> Iterator[Line]:
    count, size = bench.size((100, 15_000), (3, 300))
    runs, folder = copies(large_run(bench, size), count, bench.folder()), bench.folder()
    first = command("leaderboard", "--runs-dir", runs, "--html", folder)
    written = sum(path.stat().st_size for path in folder.rglob("*"))
    yield Line(f"The site of {count} runs of {size:,} examples", first, note=f"{written / 2**20:,.0f} MiB")
    yield Line("The same again", command("leaderboard", "--runs-dir", runs, "--html", folder))
    yield from browsed(folder) if shutil.which("chromium") else [Line("Opening its pages", note="Needs Chromium")]


def browsed(folder: Path) -> Iterator[Line]:
    from playwright.sync_api import sync_playwright

    pages = {"leaderboard": folder / "index.html", "errors": folder / "errors.html", "run": min(folder.glob("run-*"))}
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page()
        for name, path in pages.items():
            yield Line(f"Opening the {name} page in Chromium", timed(page.goto, path.as_uri()))
        yield Line("Searching that run's examples", timed(page.get_by_label("Search").fill, "list"))


def copies(run: Run, count: int, folder: Path) -> Path:
    """Under other names, with other scores."""
    rng = random.Random(0)
    for number in range(count):
        path = shutil.copytree(run.path, folder / f"run-{number}")
        changes = {
            "system": f"system-{number}",
            "scores": {name: rng.gauss(score, 1) for name, score in run.scores.items()},
        }
        (path / "run.json").write_text(run.model_copy(update=changes | {"notes": [f"m={number}"]}).model_dump_json())
    return folder


def large_run(bench: Bench, size: int) -> Run:
    """Real functions and summaries, repeated up to this size; each is predicted by the next one's summary."""
    pairs = [pair for language in ("java", "javascript", "go") for pair in data.pairs(bench, language)]
    pairs, folder = [pairs[row % len(pairs)] for row in range(size + 1)], bench.folder()
    (folder / "java").mkdir()
    rows = (json.dumps({"code_tokens": [code], "docstring_tokens": [summary]}) for code, summary in pairs[:size])
    (folder / "java/test.jsonl").write_text("\n".join(rows))
    folders: dict[str, Any] = {"data_dir": folder, "runs_dir": folder, "cache_dir": folder}
    return harness.score([text for _, text in pairs[1:]], "java-summ", **folders)
